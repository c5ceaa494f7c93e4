#include "rig.h"

static RECALrecording end_recording(void)
{
    RECALrecording recording = 0;
    assert_cal(rig.recal->endRecording(&recording, rig.context));
    return recording;
}

static CALevent replay(RECALrecording recording)
{
    CALevent event = 0;
    assert_cal(rig.recal->replay(&event, rig.context, recording));
    return event;
}

static void test_a_recording_replays_with_new_constants(void **state)
{
    (void)state;
    struct kernel kernel = rig_load(ADD_KERNEL);
    struct buffer sum = rig_ramp(8, 2);
    struct buffer next = rig_ramp(8, 2);
    struct buffer constant = rig_constant(1);
    CALevent event = 0;

    rig_bind(kernel, "i0", sum);
    rig_bind(kernel, "o0", next);
    rig_bind(kernel, "cb0", constant);
    rig_run(kernel, 8, 2);
    assert_cal(rig.recal->beginRecording(rig.context));
    for (int i = 0; i < 3; i++) {
        rig_wait(rig_run(kernel, 8, 2));
        assert_cal(calMemCopy(&event, rig.context, next.mem, sum.mem, 0));
    }
    RECALrecording recording = end_recording();
    assert_float_equal(rig_float_at(sum, 7, 1), 107, 0);

    assert_cal(calModuleUnload(rig.context, kernel.module));
    assert_cal(calCtxReleaseMem(rig.context, next.mem));
    assert_cal(calResFree(next.resource));
    for (int value = 10; value <= 1000; value *= 10) {
        rig_set_constant(constant, (float)value);
        replay(recording);
    }
    assert_cal(rig.recal->freeRecording(rig.context, recording));
    assert_float_equal(rig_float_at(sum, 7, 1), 107 + 3330, 0);
    assert_refused(rig.recal->replay(&event, rig.context, recording), CAL_RESULT_BAD_HANDLE,
                   "RECALrecording");
}

static void test_recorded_launches_keep_their_own_interpolants(void **state)
{
    (void)state;
    PFNCALCTXRUNPROGRAMPARAMS run = rig_proc(CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams");
    struct kernel kernel =
        rig_load("il_ps_2_0\ndcl_input_generic v1\ndcl_output_generic o0\nmov o0, v1.x\nend\n");
    struct buffer output = rig_buffer(3, 1, CAL_FORMAT_FLOAT32_1);
    RECALrecording recording = 0;
    CALevent event = 0;

    rig_bind(kernel, "o0", output);
    assert_cal(rig.recal->beginRecording(rig.context));
    for (CALuint x = 0; x < 3; x++) {
        CALvec4f value = { .x = (float)(10 + x) };
        if (x == 2)
            recording = end_recording();
        assert_cal(run(&event, rig.context, kernel.func, &(CALdomain){ x, 0, 1, 1 },
                       &(CALdomainparam){ .param1 = { value, value, value } }));
    }
    replay(recording);
    for (CALuint x = 0; x < 3; x++)
        assert_float_equal(rig_float_at(output, x, 0), (float)(10 + x), 0);
}

static void test_a_recording_holds_the_programs_own_memory(void **state)
{
    (void)state;
    PFNCALRESCREATE1D create = rig_proc(CAL_EXT_RES_CREATE, "calResCreate1D");
    uint32_t memory[64][4] = { 0 };
    struct kernel kernel = rig_load(NUMBER_KERNEL);
    CALresource resource = 0;

    assert_cal(create(&resource, rig.device, memory, 64, CAL_FORMAT_UINT_4, sizeof(memory), 0));
    struct buffer buffer = rig_adopt(resource);
    rig_bind(kernel, "g[]", buffer);
    assert_cal(rig.recal->beginRecording(rig.context));
    rig_run_grid(kernel, 64, 1);
    RECALrecording recording = end_recording();
    assert_cal(calCtxReleaseMem(rig.context, buffer.mem));
    assert_refused(calResFree(resource), CAL_RESULT_BUSY, "recordings");

    rig_wait(replay(recording));
    assert_int_equal(memory[63][3], 63);
    assert_cal(rig.recal->freeRecording(rig.context, recording));
    assert_cal(calResFree(resource));
}

static void test_recordings_do_not_nest(void **state)
{
    (void)state;
    RECALrecording empty = 0;
    CALevent event = 0;

    assert_refused(rig.recal->endRecording(&empty, rig.context), CAL_RESULT_ERROR, "not recording");
    assert_cal(rig.recal->beginRecording(rig.context));
    empty = end_recording();
    rig_wait(replay(empty));
    assert_cal(rig.recal->beginRecording(rig.context));
    assert_refused(rig.recal->beginRecording(rig.context), CAL_RESULT_ALREADY, "already");
    assert_refused(rig.recal->replay(&event, rig.context, empty), CAL_RESULT_ERROR,
                   "cannot be recorded");
}

int run_recording_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_a_recording_replays_with_new_constants),
        RIG_TEST(test_recorded_launches_keep_their_own_interpolants),
        RIG_TEST(test_a_recording_holds_the_programs_own_memory),
        RIG_TEST(test_recordings_do_not_nest),
    };
    return RUN_TESTS(tests);
}
