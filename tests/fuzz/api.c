/*
 * Sequences of CAL calls on the CPU device. Each handle comes from a pool of all that have been
 * returned, so it may be live, stale, of another kind or of another context; pointers may be NULL.
 */
#include "extensions.h"
#include "util.h"

#include <stdlib.h>

#define PIXEL_HEAD                                                                  \
    "il_ps_2_0\ndcl_input_position_interp(linear) vWinCoord0.xy__\ndcl_cb cb0[2]\n" \
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"

enum {
    POOL_SIZE = 64,
    NULL_BYTE = 0xff,
    MAX_CALLS = 200,
};

static const char *const sources[] = {
    PIXEL_HEAD "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\nadd o0, r0, cb0[1]\nend\n",
    PIXEL_HEAD "dcl_input_generic v1\nmov o0, v1\nmov g[3], v1\nend\n",
    ("il_cs_2_0\ndcl_max_thread_per_group 2\ndcl_raw_uav_id(0)\nappend_buf_alloc_id(1) r0.x___\n"
     "uav_raw_store_id(0) mem, vAbsTidFlat.x, g[vAbsTidFlat.x]\nend\n"),
};
static const char *const names[] = { "i0", "o0", "cb0", "g[]", "uav0", "s0", "main", NULL };
static const CALuint numbers[] = { 0, 1, 2, 3, 8, 65, INT32_MAX + 1U, UINT32_MAX };

static CALimage images[ARRAY_LEN(sources) + 1];
static const uint8_t *input;
static const uint8_t *input_end;
static CALuint pool[POOL_SIZE];
static size_t pool_count;
static CALuint returned;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint8_t next_byte(void)
{
    return input < input_end ? *input++ : 0;
}

#define ONE_OF(array) (array)[next_byte() % ARRAY_LEN(array)]
#define MAYBE(pointer) (next_byte() == NULL_BYTE ? NULL : (pointer))

/* A call's arguments are drawn beforehand, since C evaluates them in no fixed order. */
struct arguments {
    CALuint handles[3];
    CALdomain rect;
    CALuint *out;
    const CALdomain *domain;
    const char *name;
    uint8_t choice;
};

static struct arguments draw_arguments(CALdomain *rect)
{
    struct arguments a;
    for (size_t i = 0; i < ARRAY_LEN(a.handles); i++)
        a.handles[i] = ONE_OF(pool);
    rect->x = ONE_OF(numbers);
    rect->y = ONE_OF(numbers);
    rect->width = ONE_OF(numbers);
    rect->height = ONE_OF(numbers);
    a.rect = *rect;
    a.out = MAYBE(&returned);
    a.domain = MAYBE(rect);
    a.name = ONE_OF(names);
    a.choice = next_byte();
    return a;
}

/* Widths of 2^31 elements and more are either refused or too slow to fuzz. */
static CALuint extent(CALuint number)
{
    return number == INT32_MAX + 1U ? UINT32_MAX : number;
}

static void map_and_fill(CALresource resource)
{
    void *data = NULL;
    CALuint pitch = 0;
    if (calResMap(&data, &pitch, resource, 0) == CAL_RESULT_OK)
        *(uint8_t *)data = 1;
}

static void call_on_objects(uint8_t which, struct arguments a)
{
    static uint32_t memory[1024];
    CALuint *h = a.handles;
    CALformat format = a.choice % (CAL_FORMAT_LAST + 2);
    CALuint width = extent(a.rect.width);
    CALfuncInfo info;

    switch (which) {
    case 0:
        calDeviceOpen(a.out, a.rect.x);
        break;
    case 1:
        calDeviceClose(h[0]);
        break;
    case 2:
        calCtxCreate(a.out, h[0]);
        break;
    case 3:
        calCtxDestroy(h[0]);
        break;
    case 4:
        calResAllocLocal2D(a.out, h[0], width, extent(a.rect.height), format, 0);
        break;
    case 5:
        calResAllocRemote1D(a.out, h, a.rect.x % 4, width, format, a.rect.y);
        break;
    case 6:
        calResCreate1D(a.out, h[0], memory, width, format, sizeof(memory), 0);
        break;
    case 7:
        recalCreateView(a.out, h[0], a.domain);
        break;
    case 8:
        calResFree(h[0]);
        break;
    case 9:
        map_and_fill(h[0]);
        break;
    case 10:
        calResUnmap(h[0]);
        break;
    case 11:
        calCtxGetMem(a.out, h[0], h[1]);
        break;
    case 12:
        calCtxReleaseMem(h[0], h[1]);
        break;
    case 13:
        calModuleLoad(a.out, h[0], images[a.choice % ARRAY_LEN(images)]);
        break;
    case 14:
        calModuleUnload(h[0], h[1]);
        break;
    case 15:
        calModuleGetEntry(a.out, h[0], h[1], a.name);
        break;
    case 16:
        calModuleGetName(a.out, h[0], h[1], a.name);
        break;
    case 17:
        calModuleGetFuncInfo(a.out ? &info : NULL, h[0], h[1], h[2]);
        break;
    case 18:
        calShutdown();
        break;
    default:
        calInit();
        break;
    }
}

static void call_for_work(uint8_t which, struct arguments a)
{
    static const CALdomainparam params;
    CALuint *h = a.handles;
    CALprogramGrid grid = { h[1], { a.rect.x, a.rect.y, 1 }, { extent(a.rect.width), 1, 1 }, 0 };
    CALuint values[4] = { a.rect.x };
    CALfloat reading;

    /* A grid of 2^32 - 1 threads is allowed, and slow. */
    if (grid.gridSize.width == UINT32_MAX)
        grid.gridSize.height = 2;

    switch (which) {
    case 0:
        calCtxSetMem(h[0], h[1], h[2]);
        break;
    case 1:
        calCtxRunProgram(a.out, h[0], h[1], a.domain);
        break;
    case 2:
        calCtxRunProgramParams(a.out, h[0], h[1], a.domain, &params);
        break;
    case 3:
        calCtxRunProgramGrid(a.out, h[0], a.domain ? &grid : NULL);
        break;
    case 4:
        calMemCopy(a.out, h[0], h[1], h[2], 0);
        break;
    case 5:
        recalCopyRect(a.out, h[0], h[1], a.domain, h[2], a.choice % 4, a.choice / 64);
        break;
    case 6:
        calCtxIsEventDone(h[0], h[1]);
        break;
    case 7:
        calCtxWaitForEvents(h[0], h + 1, 2, 0);
        break;
    case 8:
        calCtxFlush(h[0]);
        break;
    case 9:
        calCtxSetSamplerParams(
            h[0], h[1], a.choice % 2 ? CAL_SAMPLER_PARAM_WRAP_S : CAL_SAMPLER_PARAM_LAST, values);
        break;
    case 10:
        recalBeginRecording(h[0]);
        break;
    case 11:
        recalEndRecording(a.out, h[0]);
        break;
    case 12:
        recalReplay(a.out, h[0], h[1]);
        break;
    case 13:
        recalFreeRecording(h[0], h[1]);
        break;
    case 14:
        calCtxCreateCounter(a.out, h[0], a.choice % 4);
        break;
    case 15:
        calCtxBeginCounter(h[0], h[1]);
        break;
    case 16:
        calCtxEndCounter(h[0], h[1]);
        break;
    case 17:
        calCtxGetCounter(&reading, h[0], h[1]);
        break;
    default:
        calCtxDestroyCounter(h[0], h[1]);
        break;
    }
}

static CALuint keep_returned(void)
{
    CALuint handle = returned;
    if (handle)
        pool[pool_count++ % POOL_SIZE] = handle;
    returned = 0;
    return handle;
}

/* Starts with modules that are ready to launch. The context is the pool's first. */
static void furnish(void)
{
    CALdevice device = 0;
    calInit();
    calDeviceOpen(&device, 0);
    calCtxCreate(&returned, device);
    CALcontext context = keep_returned();
    pool[pool_count++] = device;
    calResAllocLocal2D(&returned, device, 8, 8, CAL_FORMAT_FLOAT_4, 0);
    CALresource resource = keep_returned();
    calCtxGetMem(&returned, context, resource);
    CALmem mem = keep_returned();

    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        if (calModuleLoad(&returned, context, images[i]))
            abort();
        CALmodule module = keep_returned();
        for (size_t k = 0; k < ARRAY_LEN(names); k++) {
            calModuleGetName(&returned, context, module, names[k]);
            calCtxSetMem(context, keep_returned(), mem);
        }
    }
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        CALobject object = NULL;
        if (calclCompile(&object, CAL_LANGUAGE_IL, sources[i], CAL_TARGET_CYPRESS) ||
            calclLink(&images[i], &object, 1) || calclFreeObject(object))
            abort();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum {
        CALLS_OF_A_KIND = 20
    };
    input = data;
    input_end = data + size;
    pool_count = 0;
    memset(pool, 0, sizeof(pool));
    furnish();

    for (size_t calls = 0; input < input_end && calls < MAX_CALLS; calls++) {
        uint8_t which = next_byte();
        CALdomain rect;
        struct arguments arguments = draw_arguments(&rect);
        (which % 2 ? call_for_work : call_on_objects)(which / 2 % CALLS_OF_A_KIND, arguments);
        keep_returned();
    }
    calShutdown();
    return 0;
}
