/* Programs whose results users of AMD's runtime reported. */
#include "cases.h"
#include "rig.h"

static void copy_vector(const char *source, CALformat format, const int32_t *in, int32_t *out,
                        size_t size)
{
    CALresource a = 0;
    CALresource b = 0;
    assert_cal(calResAllocLocal1D(&a, rig.device, 10, format, 0));
    assert_cal(calResAllocLocal1D(&b, rig.device, 10, format, 0));
    struct buffer input = rig_adopt(a);
    struct buffer output = rig_adopt(b);
    struct kernel kernel = rig_load(source);

    rig_write(input, in, size);
    rig_bind(kernel, "i0", input);
    rig_bind(kernel, "g[]", output);
    rig_wait(rig_run_grid(kernel, 10, 1));
    rig_read(output, out, size);
}

static void test_copying_a_vector_surprises_as_on_a_card(void **state)
{
    (void)state;
    int32_t in[40] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 0 };
    int32_t out[40];
    size_t size = 10 * sizeof(int32_t);

    copy_vector(VECTOR_COPY_KERNEL("vAbsTidFlat.x"), CAL_FORMAT_SIGNED_INT32_1, in, out, size);
    assert_memory_equal(out, ((int32_t[]){ 1, 0, 0, 1, 0, 0, 0, 1, 0, 0 }), size);
    copy_vector(VECTOR_COPY_KERNEL("vAbsTidFlat.x000"), CAL_FORMAT_SIGNED_INT32_1, in, out, size);
    assert_memory_equal(out, ((int32_t[]){ 1, 0, 0, 1, 2, 0, 0, 1, 3, 0 }), size);

    for (int32_t i = 0; i < 40; i++)
        in[i] = i + 1;
    copy_vector(VECTOR_COPY_KERNEL("vAbsTidFlat.x000"), CAL_FORMAT_SIGNED_INT32_4, in, out,
                sizeof(in));
    assert_memory_equal(out, in, sizeof(in));
}

static void test_a_product_of_two_inputs(void **state)
{
    (void)state;
    struct kernel kernel = rig_load(
        "il_ps_2_0\n"
        "dcl_input_position_interp(linear) vWinCoord0.x___\n"
        "dcl_output_generic o0\n"
        "dcl_resource_id(0)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
        "dcl_resource_id(1)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
        "dcl_literal l0, 1, 2, 2, 2\n"
        "sample_resource(0)_sampler(0) r0, vWinCoord0.x\n"
        "sample_resource(1)_sampler(0) r1, vWinCoord0.x\n"
        "mul r0, r0, r1\n"
        "utof r2, l0\n"
        "div o0, r0, r2\n"
        "ret_dyn\n"
        "end\n");
    static const char *const names[] = { "i0", "i1", "o0" };
    float values[3][4] = { { 1, 2, 3, 4 }, { 10, 20, 30, 40 } };
    struct buffer buffer;

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        buffer = rig_buffer(1, 1, CAL_FORMAT_FLOAT_4);
        rig_write(buffer, values[i], sizeof(values[i]));
        rig_bind(kernel, names[i], buffer);
    }
    rig_wait(rig_run(kernel, 1, 1));
    rig_read(buffer, values[2], sizeof(values[2]));
    assert_memory_equal(values[2], ((float[]){ 10, 20, 45, 80 }), sizeof(values[2]));
}

static void test_a_mem_of_zero_is_named(void **state)
{
    (void)state;
    struct kernel kernel = rig_load(COPY_KERNEL);
    CALdomain domain = { 0, 0, 4, 1 };
    CALevent event = 1;

    rig_bind(kernel, "o0", rig_ramp(4, 1));
    rig_bind(kernel, "i0", rig_ramp(4, 1));
    rig_run(kernel, 4, 1);
    rig_bind(kernel, "i0", (struct buffer){ 0 });
    assert_refused(calCtxRunProgram(&event, rig.context, kernel.func, &domain), CAL_RESULT_ERROR,
                   "i0");
    assert_int_equal(event, 0);
}

static void test_an_interpolant_needs_parameters(void **state)
{
    (void)state;
    PFNCALCTXRUNPROGRAMPARAMS run = rig_proc(CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams");
    struct kernel kernel = rig_load(
        "il_ps_2_0\ndcl_input_generic v1.x___\ndcl_output_generic o0\nmov o0, v1.x\nend\n");
    struct buffer first = rig_ramp(4, 2);
    struct buffer second = rig_ramp(4, 2);
    CALdomain domain = { 0, 0, 4, 2 };
    CALdomainparam params = { .param1 = {
                                  .ul = { .x = 0 }, .ll = { .x = 40 }, .lr = { .x = 48 } } };
    CALevent event = 0;

    rig_bind(kernel, "o0", first);
    assert_cal(run(&event, rig.context, kernel.func, &domain, &params));
    assert_refused(calCtxRunProgram(&event, rig.context, kernel.func, &domain), CAL_RESULT_ERROR,
                   "v1");
    assert_contains(calGetErrorString(), "calCtxRunProgramParams");
    rig_bind(kernel, "o0", second);
    params.param1.lr.x = 56;
    assert_cal(run(&event, rig.context, kernel.func, &domain, &params));

    assert_float_equal(rig_float_at(first, 0, 0), 11, 1e-4);
    assert_float_equal(rig_float_at(first, 3, 1), 37, 1e-4);
    assert_float_equal(rig_float_at(second, 3, 1), 44, 1e-4);
}

static void test_strings_joined_without_line_ends_compile(void **state)
{
    (void)state;
    struct kernel kernel = rig_load("il_ps_2_0"
                                    "dcl_input_position_interp(linear) vWinCoord0.xy__"
                                    "dcl_output_generic o0"
                                    "mov o0, vWinCoord0.xxxx"
                                    "end");
    struct buffer output = rig_ramp(4, 1);

    rig_bind(kernel, "o0", output);
    rig_run(kernel, 4, 1);
    assert_float_equal(rig_float_at(output, 3, 0), 3.5, 0);
}

static void expect_domain(const char *source, const char *name, CALdomain domain)
{
    enum {
        PITCH = 64,
        ROWS = 16
    };
    static float got[ROWS][PITCH][4];
    struct kernel kernel = rig_load(source);
    struct buffer output = rig_buffer(PITCH, ROWS, CAL_FORMAT_FLOAT_4);
    bool seen[ROWS * PITCH] = { false };
    CALevent event = 0;

    rig_bind(kernel, name, output);
    assert_cal(calCtxRunProgram(&event, rig.context, kernel.func, &domain));
    rig_read(output, got, sizeof(got));
    for (CALuint i = 0; i < ROWS * PITCH; i++) {
        CALuint x = i % PITCH;
        CALuint y = i / PITCH;
        bool inside = x - domain.x < domain.width && y - domain.y < domain.height;
        assert_float_equal(got[y][x][0], (inside ? (float)x + 0.5F : 0), 0);
        assert_float_equal(got[y][x][1], (inside ? (float)y + 0.5F : 0), 0);
        if (inside) {
            uint32_t index = float_bits(got[y][x][2]);
            assert_in_range(index, 0, domain.width * domain.height - 1);
            assert_false(seen[index]);
            seen[index] = true;
        }
    }
}

#define POSITION_IN_R0                                               \
    "il_ps_2_0\ndcl_input_position_interp(linear) vWinCoord0.xy__\n" \
    "dcl_input vObjIndex0\nmov r0.xy00, vWinCoord0.xy\nmov r0.__z_, vObjIndex0.x\n"

static void test_a_domain_is_an_origin_and_a_size(void **state)
{
    (void)state;
    static const CALdomain domains[] = { { 1, 2, 4, 10 }, { 3, 5, 37, 7 } };

    for (size_t i = 0; i < ARRAY_LEN(domains); i++) {
        expect_domain(POSITION_IN_R0 "dcl_output_generic o0\nmov o0, r0\nend\n", "o0", domains[i]);
        expect_domain(POSITION_IN_R0 "dcl_literal l0, 64, 0, 0, 0\nftou r1, r0.xy00\n"
                                     "umad r1.x___, r1.y, l0.x, r1.x\nmov g[r1.x], r0\nend\n",
                      "g[]", domains[i]);
    }
}

static void test_a_raw_uav_on_a_2d_global_buffer_is_flat(void **state)
{
    (void)state;
    CALresource resource = 0;
    assert_cal(calResAllocLocal2D(&resource, rig.device, 10, 2, CAL_FORMAT_UINT_1,
                                  CAL_RESALLOC_GLOBAL_BUFFER));
    struct buffer buffer = rig_adopt(resource);
    struct kernel kernel =
        rig_load("il_cs_2_0\ndcl_num_thread_per_group 64\ndcl_raw_uav_id(0)\n"
                 "dcl_literal l0, 2, 0, 0, 0\nishl r0.x___, vAbsTidFlat.x, l0.x\n"
                 "uav_raw_store_id(0) mem.x___, r0.x, vAbsTidFlat.x\nend\n");
    uint32_t got[128];

    rig_bind(kernel, "uav0", buffer);
    rig_run_grid(kernel, 64, 3);
    rig_read(buffer, got, sizeof(got));
    for (size_t i = 0; i < ARRAY_LEN(got); i++)
        assert_int_equal(got[i], i);
}

int run_case_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_copying_a_vector_surprises_as_on_a_card),
        RIG_TEST(test_a_product_of_two_inputs),
        RIG_TEST(test_a_mem_of_zero_is_named),
        RIG_TEST(test_an_interpolant_needs_parameters),
        RIG_TEST(test_strings_joined_without_line_ends_compile),
        RIG_TEST(test_a_domain_is_an_origin_and_a_size),
        RIG_TEST(test_a_raw_uav_on_a_2d_global_buffer_is_flat),
    };
    return RUN_TESTS(tests);
}
