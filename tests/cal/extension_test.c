/* Finding extensions; samplers, counters and module information. */
#include "rig.h"

#include <math.h>
#include <unistd.h>

static void test_extensions_are_found_by_id_and_name(void **state)
{
    (void)state;
    CALextproc proc = &proc;
    CALuint major = 0;
    CALuint minor = 0;

    for (CALextid id = CAL_EXT_COUNTERS; id <= CAL_EXT_SAMPLER_PARAM; id++)
        assert_cal(calExtSupported(id));
    assert_cal(calExtGetVersion(&major, &minor, (CALextid)EXT_SYNC_OBJECT));
    assert_int_equal(major, 1);
    assert_refused(calExtSupported(CAL_EXT_D3D9), CAL_RESULT_NOT_SUPPORTED, "0x1001");
    assert_refused(calExtGetProc(&proc, CAL_EXT_COUNTERS, "calResCreate1D"),
                   CAL_RESULT_NOT_SUPPORTED, "calResCreate1D");
    assert_null(proc);
    assert_non_null(rig_proc(CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGrid"));
    assert_int_equal(calclExtSupported(CALCL_EXT_XXXX), CAL_RESULT_NOT_SUPPORTED);
    assert_int_equal(rig.recal->struct_size, sizeof(RECALruntime));
}

static void test_sampler_state_changes_the_next_launch(void **state)
{
    (void)state;
    PFNCALSETSAMPLERPARAMS set = rig_proc(CAL_EXT_SAMPLER_PARAM, "calCtxSetSamplerParams");
    PFNCALGETSAMPLERPARAMS get = rig_proc(CAL_EXT_SAMPLER_PARAM, "calCtxGetSamplerParameter");
    struct kernel kernel = rig_load(
        PIXEL_KERNEL INPUT_2D(0) "dcl_literal l0, 0.25, 0, 0, 0\nadd r0, vWinCoord0.xy, l0\n"
                                 "sample_resource(0)_sampler(2) o0, r0\nend\n");
    struct buffer output = rig_ramp(8, 1);
    CALname sampler = rig_name(kernel, "s2");
    CALuint value = CAL_SAMPLER_WRAP_REPEAT;
    float linear = CAL_SAMPLER_MAG_LINEAR;

    rig_bind(kernel, "i0", rig_ramp(4, 1));
    rig_bind(kernel, "o0", output);
    rig_run(kernel, 8, 1);
    assert_float_equal(rig_float_at(output, 5, 0), 3, 0);
    assert_cal(set(rig.context, sampler, CAL_SAMPLER_PARAM_WRAP_S, &value));
    rig_run(kernel, 8, 1);
    assert_float_equal(rig_float_at(output, 5, 0), 1, 0);
    assert_cal(set(rig.context, sampler, CAL_SAMPLER_PARAM_MAG_FILTER, &linear));
    rig_run(kernel, 8, 1);
    assert_float_equal(rig_float_at(output, 5, 0), 1.25, 1e-3);

    assert_cal(get(rig.context, sampler, CAL_SAMPLER_PARAM_WRAP_T, &value));
    assert_int_equal(value, CAL_SAMPLER_WRAP_CLAMP_TO_EDGE);
    value = 8;
    assert_refused(set(rig.context, sampler, CAL_SAMPLER_PARAM_WRAP_S, &value),
                   CAL_RESULT_INVALID_PARAMETER, "0x8");
    assert_refused(set(rig.context, rig_name(kernel, "i0"), CAL_SAMPLER_PARAM_WRAP_S, &value),
                   CAL_RESULT_BAD_NAME_TYPE, "sampler");
    assert_refused(calCtxSetMem(rig.context, sampler, output.mem), CAL_RESULT_BAD_NAME_TYPE,
                   "sampler");
}

static void test_counters_measure_the_work_between_begin_and_end(void **state)
{
    (void)state;
    PFNCALCTXCREATECOUNTER create = rig_proc(CAL_EXT_COUNTERS, "calCtxCreateCounter");
    PFNCALCTXBEGINCOUNTER begin = rig_proc(CAL_EXT_COUNTERS, "calCtxBeginCounter");
    PFNCALCTXENDCOUNTER end = rig_proc(CAL_EXT_COUNTERS, "calCtxEndCounter");
    PFNCALCTXGETCOUNTER get = rig_proc(CAL_EXT_COUNTERS, "calCtxGetCounter");
    PFNCALCTXDESTROYCOUNTER destroy = rig_proc(CAL_EXT_COUNTERS, "calCtxDestroyCounter");
    struct kernel kernel = rig_load(NUMBER_KERNEL);
    CALcounter counters[RECAL_COUNTER_TIMER + 1];
    float values[ARRAY_LEN(counters)];
    CALuint64 nanoseconds = 0;

    rig_run_grid(kernel, 64, 1);
    for (CALcountertype type = 0; type <= RECAL_COUNTER_TIMER; type++) {
        assert_cal(create(&counters[type], rig.context, type));
        assert_refused(end(rig.context, counters[type]), CAL_RESULT_ERROR, "not begun");
        assert_cal(begin(rig.context, counters[type]));
    }
    /* More launches than one page of timestamps serves, then a gap. */
    for (int i = 0; i < 300; i++)
        rig_run_grid(kernel, 64, 1);
    rig_wait(rig_run_grid(kernel, 64, 1));
    usleep(2000);
    for (size_t i = 0; i < ARRAY_LEN(counters); i++) {
        assert_cal(end(rig.context, counters[i]));
        assert_cal(get(&values[i], rig.context, counters[i]));
    }

    assert_true(values[CAL_COUNTER_IDLE] > 0 && values[CAL_COUNTER_IDLE] < 1);
    assert_true(isnan(values[CAL_COUNTER_INPUT_CACHE_HIT_RATE]));
    assert_cal(
        rig.recal->getCounterNanoseconds(&nanoseconds, rig.context, counters[RECAL_COUNTER_TIMER]));
    assert_true(nanoseconds > 0);
    assert_float_equal(values[RECAL_COUNTER_TIMER] * 1e6F / (float)nanoseconds, 1, 1e-3);
    assert_cal(destroy(rig.context, counters[0]));
    assert_refused(begin(rig.context, counters[0]), CAL_RESULT_BAD_HANDLE, "CALcounter");
}

static void test_a_module_describes_its_slots(void **state)
{
    (void)state;
    struct kernel kernel = rig_load(NUMBER_KERNEL);
    RECALmoduleinfo module = { .struct_size = sizeof(module) };
    RECALslotinfo slot = { .struct_size = sizeof(slot) };

    assert_cal(rig.recal->getModuleInfo(&module, rig.context, kernel.module));
    assert_int_equal(module.stage, CAL_PROGRAM_TYPE_CS);
    assert_int_equal(module.groupSize.width, 64);
    assert_int_equal(module.slotCount, 1);
    assert_cal(rig.recal->getSlotInfo(&slot, rig.context, kernel.module, 0));
    assert_string_equal(slot.name, "g[]");
    assert_true(slot.kind == RECAL_SLOT_GLOBAL && slot.written && !slot.read);
    assert_refused(rig.recal->getSlotInfo(&slot, rig.context, kernel.module, 1),
                   CAL_RESULT_INVALID_PARAMETER, "no slot 1");
}

int run_extension_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_extensions_are_found_by_id_and_name),
        RIG_TEST(test_sampler_state_changes_the_next_launch),
        RIG_TEST(test_counters_measure_the_work_between_begin_and_end),
        RIG_TEST(test_a_module_describes_its_slots),
    };
    return RUN_TESTS(tests);
}
