#include "runner.h"

#include <cal.h>
#include <calcl.h>
#include <err.h>
#include <recal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_SIZE = 16,
    RESOURCES = BENCH_MAX_BUFFERS + 1, /* The constants follow the buffers. */
};

static struct {
    CALdevice device;
    CALcontext context;
    CALmodule module;
    CALresource resources[RESOURCES];
    CALmem memories[RESOURCES];
    uint32_t resource_count;
    CALprogramGrid grid;
    struct bench_launch launch;
} state;

static void check(CALresult result)
{
    if (result != CAL_RESULT_OK)
        errx(EXIT_FAILURE, "CAL: %s %s", calGetErrorString(), calclGetErrorString());
}

static void load_module(const struct bench_kernel *kernel)
{
    char *text = bench_read_source(kernel, "il");
    CALobject object;
    CALimage image;

    if (!text)
        err(EXIT_FAILURE, "%s.il", kernel->name);
    check(calclCompile(&object, CAL_LANGUAGE_IL, text, CAL_TARGET_CYPRESS));
    check(calclLink(&image, &object, 1));
    check(calModuleLoad(&state.module, state.context, image));
    check(calclFreeImage(image));
    check(calclFreeObject(object));
    free(text);
}

/* Leaves the resource mapped. */
static void *bind_new_resource(const char *name, size_t bytes)
{
    uint32_t index = state.resource_count++;
    CALname slot;
    CALuint pitch;
    void *memory;

    check(calResAllocLocal1D(&state.resources[index], state.device,
                             (CALuint)(bytes / sizeof(float)), CAL_FORMAT_FLOAT32_1,
                             CAL_RESALLOC_GLOBAL_BUFFER));
    check(calCtxGetMem(&state.memories[index], state.context, state.resources[index]));
    check(calModuleGetName(&slot, state.context, state.module, name));
    check(calCtxSetMem(state.context, slot, state.memories[index]));
    check(calResMap(&memory, &pitch, state.resources[index], 0));
    return memory;
}

static void open_kernel(const struct bench_kernel *kernel, const struct bench_launch *launch)
{
    check(calInit());
    check(calDeviceOpen(&state.device, RECAL_ORDINAL_CPU));
    check(calCtxCreate(&state.context, state.device));
    load_module(kernel);

    state.launch = *launch;
    state.resource_count = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof(name), "uav%u", i);
        bench_fill(kernel, i, bind_new_resource(name, launch->buffer_bytes[i]),
                   launch->buffer_bytes[i]);
    }
    if (launch->constant_count)
        memcpy(bind_new_resource("cb0", sizeof(launch->constants)), launch->constants,
               sizeof(launch->constants));
    for (uint32_t i = 0; i < state.resource_count; i++)
        check(calResUnmap(state.resources[i]));

    state.grid = (CALprogramGrid){
        .gridBlock = { kernel->group_size[0], kernel->group_size[1], 1 },
        .gridSize = { launch->groups[0], launch->groups[1], 1 },
    };
    check(calModuleGetEntry(&state.grid.func, state.context, state.module, "main"));
}

/* It waits as CAL programs do. */
static void run(void)
{
    CALevent event;
    CALresult result;

    check(calCtxRunProgramGrid(&event, state.context, &state.grid));
    do
        result = calCtxIsEventDone(state.context, event);
    while (result == CAL_RESULT_PENDING);
    check(result);
}

static void read_result(void *result)
{
    uint32_t last = state.launch.buffer_count - 1;
    CALuint pitch;
    void *memory;

    check(calResMap(&memory, &pitch, state.resources[last], 0));
    memcpy(result, memory, state.launch.buffer_bytes[last]);
    check(calResUnmap(state.resources[last]));
}

static void close_kernel(void)
{
    check(calModuleUnload(state.context, state.module));
    for (uint32_t i = 0; i < state.resource_count; i++) {
        check(calCtxReleaseMem(state.context, state.memories[i]));
        check(calResFree(state.resources[i]));
    }
    check(calCtxDestroy(state.context));
    check(calDeviceClose(state.device));
    check(calShutdown());
}

const struct runner cal_runner = { open_kernel, run, read_result, close_kernel };
