#include "rig.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct rig rig;

static int real_stderr = -1;

void rig_expect(CALresult got, CALresult want, const char *part, const char *file, int line)
{
    if (got != want) {
        rig_captured_stderr();
        print_error("result %u, not %u; runtime: %s; compiler: %s\n", got, want,
                    calGetErrorString(), calclGetErrorString());
        _fail(file, line);
    }
    testing_assert_contains(calGetErrorString(), part, file, line);
}

int rig_set_up(void **state)
{
    (void)state;
    rig.recal = recalGetRuntime();
    assert_cal(calInit());
    assert_cal(calDeviceOpen(&rig.device, 0));
    assert_cal(calCtxCreate(&rig.context, rig.device));
    return 0;
}

int rig_tear_down(void **state)
{
    (void)state;
    calShutdown();
    unsetenv("RECAL_CHECK");
    unsetenv("RECAL_CAL_TARGET");
    unsetenv("RECAL_VISIBLE_DEVICES");
    return 0;
}

void rig_restart_with(const char *variable, const char *value)
{
    assert_cal(calShutdown());
    if (value)
        setenv(variable, value, true);
    else
        unsetenv(variable);
    rig_set_up(NULL);
}

bool rig_is_on_cpu(void)
{
    RECALdeviceprops props = { .struct_size = sizeof(props) };
    assert_cal(rig.recal->getDeviceProps(&props, 0));
    return props.kind == RECAL_DEVICE_CPU;
}

CALextproc rig_proc(CALuint extension, const char *name)
{
    CALextproc proc = NULL;
    assert_cal(calExtGetProc(&proc, (CALextid)extension, name));
    return proc;
}

CALimage rig_compile(const char *source)
{
    CALobject object = NULL;
    CALimage image = NULL;

    assert_cal(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS));
    assert_cal(calclLink(&image, &object, 1));
    assert_cal(calclFreeObject(object));
    return image;
}

struct kernel rig_load_image(CALimage image)
{
    struct kernel kernel = { 0 };

    assert_cal(calModuleLoad(&kernel.module, rig.context, image));
    assert_cal(calImageFree(image));
    assert_cal(calModuleGetEntry(&kernel.func, rig.context, kernel.module, "main"));
    return kernel;
}

struct kernel rig_load(const char *source)
{
    return rig_load_image(rig_compile(source));
}

CALname rig_name(struct kernel kernel, const char *name)
{
    CALname handle = 0;
    assert_cal(calModuleGetName(&handle, rig.context, kernel.module, name));
    return handle;
}

void rig_bind(struct kernel kernel, const char *name, struct buffer buffer)
{
    assert_cal(calCtxSetMem(rig.context, rig_name(kernel, name), buffer.mem));
}

struct buffer rig_adopt(CALresource resource)
{
    struct buffer buffer = { .resource = resource };
    assert_cal(calCtxGetMem(&buffer.mem, rig.context, resource));
    return buffer;
}

struct buffer rig_buffer(CALuint width, CALuint height, CALformat format)
{
    CALresource resource = 0;
    assert_cal(calResAllocLocal2D(&resource, rig.device, width, height, format, 0));
    return rig_adopt(resource);
}

struct buffer rig_view(struct buffer whole, CALdomain rect)
{
    CALresource view = 0;
    assert_cal(rig.recal->createView(&view, whole.resource, &rect));
    return rig_adopt(view);
}

static void *map(struct buffer buffer, CALuint *pitch)
{
    void *memory = NULL;
    assert_cal(calResMap(&memory, pitch, buffer.resource, 0));
    return memory;
}

void rig_write(struct buffer buffer, const void *bytes, size_t size)
{
    CALuint pitch;
    memcpy(map(buffer, &pitch), bytes, size);
    assert_cal(calResUnmap(buffer.resource));
}

void rig_read(struct buffer buffer, void *bytes, size_t size)
{
    CALuint pitch;
    memcpy(bytes, map(buffer, &pitch), size);
    assert_cal(calResUnmap(buffer.resource));
}

struct buffer rig_ramp(CALuint width, CALuint height)
{
    struct buffer buffer = rig_buffer(width, height, CAL_FORMAT_FLOAT32_1);
    CALuint pitch;
    float *elements = map(buffer, &pitch);

    for (CALuint y = 0; y < height; y++) {
        for (CALuint x = 0; x < width; x++)
            elements[y * pitch + x] = (float)(100 * y + x);
    }
    assert_cal(calResUnmap(buffer.resource));
    return buffer;
}

float rig_float_at(struct buffer buffer, CALuint x, CALuint y)
{
    CALuint pitch;
    const float *elements = map(buffer, &pitch);
    float value = elements[y * pitch + x];

    assert_cal(calResUnmap(buffer.resource));
    return value;
}

void rig_set_constant(struct buffer buffer, float value)
{
    float vector[4] = { value, value, value, value };
    rig_write(buffer, vector, sizeof(vector));
}

struct buffer rig_constant(float value)
{
    CALresource resource = 0;
    assert_cal(calResAllocRemote1D(&resource, &rig.device, 1, 1, CAL_FORMAT_FLOAT32_4, 0));

    struct buffer buffer = rig_adopt(resource);
    rig_set_constant(buffer, value);
    return buffer;
}

CALevent rig_run(struct kernel kernel, CALuint width, CALuint height)
{
    CALevent event = 0;
    assert_cal(
        calCtxRunProgram(&event, rig.context, kernel.func, &(CALdomain){ 0, 0, width, height }));
    assert_int_not_equal(event, 0);
    return event;
}

CALevent rig_run_grid(struct kernel kernel, CALuint group_threads, CALuint groups)
{
    CALprogramGrid grid = { kernel.func, { group_threads, 1, 1 }, { groups, 1, 1 }, 0 };
    CALevent event = 0;

    assert_cal(calCtxRunProgramGrid(&event, rig.context, &grid));
    return event;
}

void rig_wait(CALevent event)
{
    CALresult result;
    while ((result = calCtxIsEventDone(rig.context, event)) == CAL_RESULT_PENDING)
        sched_yield();
    assert_cal(result);
}

void rig_capture_stderr(void)
{
    int file = memfd_create("stderr", 0);
    real_stderr = dup(STDERR_FILENO);
    assert_int_equal(dup2(file, STDERR_FILENO), STDERR_FILENO);
    close(file);
}

const char *rig_captured_stderr(void)
{
    static char text[8192];
    if (real_stderr < 0)
        return "";

    ssize_t length = pread(STDERR_FILENO, text, sizeof(text) - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    real_stderr = -1;
    return text;
}
