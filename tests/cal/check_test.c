/* What RECAL_CHECK says, and that it changes no result. */
#include "cases.h"
#include "rig.h"

static const char *notes_of_vector_copy(const char *source, CALformat format, int32_t got[10])
{
    static const int32_t values[10] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 0 };
    struct kernel kernel = rig_load(source);
    struct buffer input = rig_buffer(10, 1, format);
    struct buffer output = rig_buffer(10, 1, format);

    rig_write(input, values, sizeof(values));
    rig_bind(kernel, "i0", input);
    rig_bind(kernel, "g[]", output);
    rig_capture_stderr();
    rig_wait(rig_run_grid(kernel, 10, 1));
    rig_read(output, got, sizeof(values));
    return rig_captured_stderr();
}

static void test_the_surprising_vector_copy_is_explained(void **state)
{
    (void)state;
    int32_t got[10];

    assert_string_equal(
        notes_of_vector_copy(VECTOR_COPY_KERNEL("vAbsTidFlat.x"), CAL_FORMAT_SIGNED_INT32_1, got),
        "");
    rig_restart_with("RECAL_CHECK", "1");
    const char *notes =
        notes_of_vector_copy(VECTOR_COPY_KERNEL("vAbsTidFlat.x"), CAL_FORMAT_SIGNED_INT32_1, got);
    assert_memory_equal(got, ((int32_t[]){ 1, 0, 0, 1, 0, 0, 0, 1, 0, 0 }), sizeof(got));
    assert_contains(notes, "g[n] always has 16");
    assert_string_equal(notes_of_vector_copy(VECTOR_COPY_KERNEL("vAbsTidFlat.x000"),
                                             CAL_FORMAT_SIGNED_INT32_4, got),
                        "");
}

static void test_outputs_that_go_astray_are_named_once(void **state)
{
    (void)state;
    rig_restart_with("RECAL_CHECK", "1");
    struct kernel kernel =
        rig_load(PIXEL_KERNEL "dcl_output_generic o1\nmov o0, vWinCoord0.x\nend\n");

    rig_bind(kernel, "o0", rig_ramp(4, 4));
    rig_capture_stderr();
    rig_wait(rig_run(kernel, 4, 5));
    const char *notes = rig_captured_stderr();
    assert_contains(notes, "o1 is declared, but the kernel never writes it");
    assert_contains(notes, "4 x 5 at (0, 0) leaves o0");

    rig_capture_stderr();
    rig_wait(rig_run(kernel, 4, 5));
    assert_string_equal(rig_captured_stderr(), "");
}

int run_check_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_the_surprising_vector_copy_is_explained),
        RIG_TEST(test_outputs_that_go_astray_are_named_once),
    };
    return RUN_TESTS(tests);
}
