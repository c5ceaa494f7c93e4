#include "tour.h"

#include "rig.h"

#include <math.h>

#define TRY(call)                  \
    do {                           \
        CALresult result = (call); \
        if (result)                \
            return result;         \
    } while (0)

enum {
    WIDTH = 8
};

struct tourist {
    const RECALruntime *recal;
    CALdevice device;
    CALcontext context;
    CALobject object;
    CALimage images[2];
    CALmodule module;
    CALfunc func;
    CALresource output;
    float constants[4];
    float answer;
};

static CALresult load(struct tourist *t)
{
    static const char source[] =
        PIXEL_KERNEL "dcl_cb cb0[1]\n" FETCH_I0 "add o0, r0, cb0[0]\nmov g[0], r0\nend\n";
    static char stored[1 << 12];

    TRY(calclCompile(&t->object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS));
    TRY(calclLink(&t->images[0], &t->object, 1));
    TRY(recalGetCompiler()->addNativeCode(t->images[0], "gfx900"));
    TRY(calclImageWrite(stored, sizeof(stored), t->images[0]));
    TRY(calImageRead(&t->images[1], stored, sizeof(stored)));
    TRY(calModuleLoad(&t->module, t->context, t->images[1]));
    return calModuleGetEntry(&t->func, t->context, t->module, "main");
}

static CALresult bind(const struct tourist *t, const char *text, CALresource resource, CALmem *mem)
{
    CALname name = 0;

    TRY(calCtxGetMem(mem, t->context, resource));
    TRY(calModuleGetName(&name, t->context, t->module, text));
    return calCtxSetMem(t->context, name, *mem);
}

/* The input is packed and all ones, and the constants lie in the program's own memory. */
static CALresult bind_inputs(struct tourist *t)
{
    PFNCALRESCREATE1D create = NULL;
    CALresource resource = 0;
    CALmem mem = 0;
    void *data = NULL;
    CALuint pitch = 0;

    TRY(calExtGetProc((CALextproc *)&create, CAL_EXT_RES_CREATE, "calResCreate1D"));
    TRY(create(&resource, t->device, t->constants, 1, CAL_FORMAT_FLOAT_4, sizeof(t->constants), 0));
    TRY(bind(t, "cb0", resource, &mem));
    TRY(calResAllocLocal1D(&resource, t->device, WIDTH, CAL_FORMAT_UNORM_SHORT_565, 0));
    TRY(calResMap(&data, &pitch, resource, 0));
    memset(data, 0xff, WIDTH * sizeof(uint16_t));
    TRY(calResUnmap(resource));
    return bind(t, "i0", resource, &mem);
}

static CALresult record(struct tourist *t, RECALrecording *recording)
{
    CALdevice twice[] = { t->device, t->device };
    CALdomain domain = { 0, 0, WIDTH, 1 };
    CALresource whole = 0;
    CALresource view = 0;
    CALmem from = 0;
    CALmem to = 0;
    CALevent event = 0;

    TRY(calResAllocLocal2D(&whole, t->device, WIDTH, 2, CAL_FORMAT_FLOAT_1, 0));
    TRY(t->recal->createView(&view, whole, &(CALdomain){ 0, 1, WIDTH, 1 }));
    TRY(bind(t, "o0", view, &from));
    TRY(calResAllocRemote1D(&t->output, twice, ARRAY_LEN(twice), WIDTH, CAL_FORMAT_FLOAT_1, 0));
    TRY(calCtxGetMem(&to, t->context, t->output));
    TRY(calCtxRunProgram(&event, t->context, t->func, &domain));

    TRY(t->recal->beginRecording(t->context));
    TRY(calCtxRunProgram(&event, t->context, t->func, &domain));
    TRY(calMemCopy(&event, t->context, from, to, 0));
    return t->recal->endRecording(recording, t->context);
}

static CALresult travel(struct tourist *t)
{
    PFNCALCTXCREATECOUNTER create_counter = NULL;
    PFNCALCTXBEGINCOUNTER begin_counter = NULL;
    RECALrecording recording = 0;
    CALcounter counter = 0;
    CALevent event = 0;
    float *results = NULL;
    CALuint pitch = 0;

    TRY(calInit());
    TRY(calDeviceOpen(&t->device, 0));
    TRY(calCtxCreate(&t->context, t->device));
    TRY(load(t));
    TRY(bind_inputs(t));
    TRY(record(t, &recording));
    TRY(calExtGetProc((CALextproc *)&create_counter, CAL_EXT_COUNTERS, "calCtxCreateCounter"));
    TRY(calExtGetProc((CALextproc *)&begin_counter, CAL_EXT_COUNTERS, "calCtxBeginCounter"));
    TRY(create_counter(&counter, t->context, CAL_COUNTER_IDLE));
    TRY(begin_counter(t->context, counter));
    TRY(t->recal->replay(&event, t->context, recording));
    TRY(calResMap((void **)&results, &pitch, t->output, 0));
    t->answer = results[WIDTH - 1];
    return CAL_RESULT_OK;
}

/* Both libraries' strings are first set to a known text, so that a new one shows. */
enum tour_outcome tour(void)
{
    struct tourist t = { .recal = recalGetRuntime(), .constants = { 41 } };
    static const char known[] = "major is NULL";
    calGetVersion(NULL, NULL, NULL);
    calclGetVersion(NULL, NULL, NULL);

    CALresult result = travel(&t);
    bool explained =
        strcmp(calGetErrorString(), known) != 0 || strcmp(calclGetErrorString(), known) != 0;
    calclFreeObject(t.object);
    calImageFree(t.images[0]);
    calImageFree(t.images[1]);
    calShutdown();

    if (result)
        return explained ? TOUR_REFUSED : TOUR_WRONG;
    return fabsf(t.answer - 42) < 1e-4F ? TOUR_RIGHT : TOUR_WRONG;
}
