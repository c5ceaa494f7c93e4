/* Start-up, devices, handles and the shapes of structures. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

#define SIZE_IS(type, size) _Static_assert(sizeof(type) == (size), #type)
#define LIES_AT(type, field, offset) _Static_assert(offsetof(type, field) == (offset), #field)

/* Measured with AMD's last headers on x86-64. */
SIZE_IS(CALboolean, 4);
SIZE_IS(CALdomain, 16);
SIZE_IS(CALdeviceinfo, 16);
SIZE_IS(CALprogramGrid, 32);
SIZE_IS(CALprogramGridArray, 16);
SIZE_IS(CALdomainparam, 384);
SIZE_IS(CALdeviceattribs, 256);
SIZE_IS(CALdevicestatus, 72);
SIZE_IS(CALfuncInfo, 92);
LIES_AT(CALdeviceattribs, doublePrecision, 36);
LIES_AT(CALdeviceattribs, numberOfUAVs, 68);
LIES_AT(CALdeviceattribs, numberOfShaderEngines, 80);
LIES_AT(CALdeviceattribs, totalVisibleHeap, 88);
LIES_AT(CALdeviceattribs, boardName, 116);
LIES_AT(CALfuncInfo, wavefrontSize, 48);
/* Our own, as first released. They may only grow. */
LIES_AT(RECALdeviceprops, fixedOrdinal, 380);
LIES_AT(RECALmoduleinfo, slotCount, 32);
LIES_AT(RECALslotinfo, constantBytes, 48);
LIES_AT(RECALruntime, getCounterNanoseconds, 104);
LIES_AT(RECALcompiler, disassemble, 24);

static void test_calls_need_a_pair_of_init_and_shutdown(void **state)
{
    (void)state;
    CALuint count = 1;
    CALcontext context = 1;

    assert_refused(calInit(), CAL_RESULT_ALREADY, "already");
    assert_cal(calShutdown());
    assert_refused(calShutdown(), CAL_RESULT_NOT_INITIALIZED, "calInit");
    assert_refused(calDeviceGetCount(&count), CAL_RESULT_NOT_INITIALIZED, "calInit");
    assert_refused(calCtxCreate(&context, rig.device), CAL_RESULT_NOT_INITIALIZED, "calInit");
    assert_refused(calCtxFlush(rig.context), CAL_RESULT_NOT_INITIALIZED, "calInit");
    assert_int_equal(count | context, 0);
    assert_cal(calclFreeImage(rig_compile(COPY_KERNEL)));

    struct rig old = rig;
    rig_set_up(NULL);
    assert_refused(calCtxFlush(old.context), CAL_RESULT_BAD_HANDLE, "CALcontext");
    assert_refused(calDeviceClose(old.device), CAL_RESULT_BAD_HANDLE, "CALdevice");
}

static void test_both_libraries_report_the_version_that_clients_accept(void **state)
{
    (void)state;
    static const CALuint want[3] = { 1, 4, 1546 };
    CALuint got[3];

    assert_cal(calGetVersion(&got[0], &got[1], &got[2]));
    assert_memory_equal(got, want, sizeof(want));
    assert_cal(calclGetVersion(&got[0], &got[1], &got[2]));
    assert_memory_equal(got, want, sizeof(want));
}

static void test_every_counted_device_opens_once(void **state)
{
    (void)state;
    CALuint count = 0;
    CALdevice device = 1;

    assert_cal(calDeviceGetCount(&count));
    assert_refused(calDeviceOpen(&device, count), CAL_RESULT_ERROR, "the count is");
    assert_int_equal(device, 0);
    assert_refused(calDeviceOpen(&device, 0), CAL_RESULT_ALREADY, "open already");
    assert_cal(calDeviceClose(rig.device));
    assert_refused(calCtxFlush(rig.context), CAL_RESULT_BAD_HANDLE, "CALcontext");

    for (CALuint i = 0; i < count; i++) {
        CALdeviceinfo info;
        assert_cal(calDeviceGetInfo(&info, i));
        assert_int_equal(info.target, CAL_TARGET_CYPRESS);
        assert_int_equal(info.maxResource2DHeight, 16384);
        assert_cal(calDeviceOpen(&device, i));
    }
}

static void test_struct_size_limits_what_is_written(void **state)
{
    (void)state;
    static const CALuint sizes[] = { 68, 80, 88, 112, 256, 300 };
    union {
        CALdeviceattribs attribs;
        CALdevicestatus status;
        uint8_t bytes[304];
    } room;

    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        memset(&room, 0xee, sizeof(room));
        room.attribs.struct_size = sizes[i];
        assert_cal(calDeviceGetAttribs(&room.attribs, 0));
        assert_int_equal(room.attribs.struct_size, sizes[i]);
        assert_int_equal(room.bytes[min_u32(sizes[i], sizeof(room.attribs))], 0xee);
        assert_int_equal(room.attribs.wavefrontSize, 64);
        assert_true(room.attribs.engineClock && room.attribs.numberOfSIMD &&
                    room.attribs.cachedRemoteRAM);
        assert_true(room.attribs.doublePrecision && room.attribs.computeShader &&
                    room.attribs.memExport);
    }

    memset(&room, 0xee, sizeof(room));
    room.status.struct_size = 16;
    assert_cal(calDeviceGetStatus(&room.status, rig.device));
    assert_in_range(room.status.availLocalRAM, 1, 1 << 24);
    assert_int_equal(room.bytes[16], 0xee);
    room.status.struct_size = 0;
    assert_refused(calDeviceGetStatus(&room.status, rig.device), CAL_RESULT_INVALID_PARAMETER,
                   "struct_size");
}

static void test_the_reported_target_can_be_changed(void **state)
{
    (void)state;
    CALdeviceinfo info;

    rig_restart_with("RECAL_CAL_TARGET", "15");
    assert_cal(calDeviceGetInfo(&info, 0));
    assert_int_equal(info.target, CAL_TARGET_CAYMAN);
    rig_restart_with("RECAL_CAL_TARGET", "cayman");
    assert_refused(calDeviceGetInfo(&info, 0), CAL_RESULT_ERROR, "RECAL_CAL_TARGET");
}

static void test_stale_and_foreign_handles_are_refused(void **state)
{
    (void)state;
    struct kernel kernel = rig_load(COPY_KERNEL);
    struct buffer buffer = rig_ramp(4, 1);
    CALname name = rig_name(kernel, "i0");
    CALcontext other = 0;
    CALmem others_mem = 0;

    assert_cal(calCtxCreate(&other, rig.device));
    assert_cal(calCtxGetMem(&others_mem, other, buffer.resource));
    assert_refused(calCtxSetMem(rig.context, name, others_mem), CAL_RESULT_BAD_HANDLE, "CALmem");
    assert_refused(calCtxSetMem(other, name, others_mem), CAL_RESULT_BAD_HANDLE, "CALname");
    assert_refused(calCtxSetMem(rig.context, name, buffer.resource), CAL_RESULT_BAD_HANDLE,
                   "CALmem");
    assert_refused(calCtxSetMem(0, 0, 0), CAL_RESULT_BAD_HANDLE, "CALcontext");
    assert_refused(calResFree(UINT32_MAX), CAL_RESULT_BAD_HANDLE, "CALresource");

    assert_cal(calCtxReleaseMem(rig.context, buffer.mem));
    for (int i = 0; i < 1000; i++) {
        CALmem fresh = rig_adopt(buffer.resource).mem;
        assert_refused(calCtxSetMem(rig.context, name, buffer.mem), CAL_RESULT_BAD_HANDLE,
                       "CALmem");
        if (i % 4)
            assert_cal(calCtxReleaseMem(rig.context, fresh));
    }
    assert_cal(calModuleUnload(rig.context, kernel.module));
    assert_refused(calCtxSetMem(rig.context, name, 0), CAL_RESULT_BAD_HANDLE, "CALname");
}

static void test_the_error_string_outlasts_reading_and_success(void **state)
{
    (void)state;
    assert_refused(calCtxCreate(NULL, rig.device), CAL_RESULT_INVALID_PARAMETER, "ctx is NULL");
    assert_cal(calCtxFlush(rig.context));
    assert_string_equal(calGetErrorString(), "ctx is NULL");
}

static void test_the_cpu_opens_beside_the_radeons(void **state)
{
    (void)state;
    RECALdeviceprops props = { .struct_size = sizeof(props) };
    CALdevice cpu = 0;

    assert_cal(rig.recal->getDeviceProps(&props, RECAL_ORDINAL_CPU));
    assert_int_equal(props.kind, RECAL_DEVICE_CPU);
    assert_int_equal(calDeviceOpen(&cpu, RECAL_ORDINAL_CPU),
                     rig_is_on_cpu() ? CAL_RESULT_ALREADY : CAL_RESULT_OK);
}

static void expect_visible(const char *list, CALuint want_count, const char *first_chip)
{
    RECALdeviceprops props = { .struct_size = sizeof(props) };
    CALuint count = 0;

    rig_restart_with("RECAL_VISIBLE_DEVICES", list);
    assert_cal(calDeviceGetCount(&count));
    assert_int_equal(count, want_count);
    assert_cal(rig.recal->getDeviceProps(&props, 0));
    assert_string_equal(props.chip, first_chip);
}

static void test_visible_devices_are_chosen_by_index_or_address(void **state)
{
    (void)state;
    RECALdeviceprops second = { .struct_size = sizeof(second) };
    char address[RECAL_NAME_SIZE];
    CALuint count = 0;

    if (rig.recal->getDeviceProps(&second, 1))
        skip();
    snprintf(address, sizeof(address), "%02x:%02x.%x", second.pciBus, second.pciDevice,
             second.pciFunction);
    expect_visible("1", 1, second.chip);
    expect_visible("1,0,1", 2, second.chip);
    expect_visible(address, 1, second.chip);

    assert_cal(calShutdown());
    setenv("RECAL_VISIBLE_DEVICES", "0,99", true);
    assert_cal(calInit());
    assert_refused(calDeviceGetCount(&count), CAL_RESULT_ERROR, "'99'");
}

int run_device_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_calls_need_a_pair_of_init_and_shutdown),
        RIG_TEST(test_both_libraries_report_the_version_that_clients_accept),
        RIG_TEST(test_every_counted_device_opens_once),
        RIG_TEST(test_struct_size_limits_what_is_written),
        RIG_TEST(test_the_reported_target_can_be_changed),
        RIG_TEST(test_stale_and_foreign_handles_are_refused),
        RIG_TEST(test_the_error_string_outlasts_reading_and_success),
        RIG_TEST(test_the_cpu_opens_beside_the_radeons),
        RIG_TEST(test_visible_devices_are_chosen_by_index_or_address),
    };
    return RUN_TESTS(tests);
}
