/*
 * What recal adds to CAL. Each library offers one table of functions:
 *
 *     const RECALruntime *recal = recalGetRuntime();
 *     recal->beginRecording(ctx);
 *
 * Tables and structures only ever grow at the end. A table gives its size in struct_size; for a
 * structure the caller sets struct_size, and no more than that is written.
 */
#ifndef RECAL_H
#define RECAL_H

#include "cal_ext_counter.h"
#include "calcl_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RECAL_NAME_SIZE 32
#define RECAL_TEXT_SIZE 128
#define RECAL_WAIT_FOREVER (~(CALuint64)0)

/*
 * Ordinals that name a device whatever RECAL_DEVICE says. They work wherever an ordinal does.
 * `index` lies below getRadeonCount.
 */
#define RECAL_ORDINAL_CPU 0x10000u
#define RECAL_ORDINAL_RADEON(index) (0x20000u + (index))

typedef CALuint RECALrecording;

typedef enum RECALdevicekindEnum {
    RECAL_DEVICE_RADEON = 0,
    RECAL_DEVICE_CPU = 1
} RECALdevicekind;

typedef struct RECALdevicepropsRec {
    CALuint struct_size;
    RECALdevicekind kind;
    CALchar chip[RECAL_NAME_SIZE]; /* Such as "gfx1030". */
    CALchar boardName[RECAL_TEXT_SIZE];
    CALchar node[RECAL_TEXT_SIZE]; /* The render node; empty for the CPU. */
    CALuint64 localBytes;
    CALuint64 visibleLocalBytes; /* The part that the CPU reaches directly. */
    CALuint64 remoteBytes;
    CALuint64 timestampHz;
    CALuint computeUnits;
    CALuint shaderEngines;
    CALuint engineMHz;
    CALuint memoryMHz;
    CALuint pciDomain;
    CALuint pciBus;
    CALuint pciDevice;
    CALuint pciFunction;
    CALuint pciId;
    CALuint drmMajor;
    CALuint drmMinor;
    CALuint meFirmware;
    CALuint mecFirmware;
    CALuint fixedOrdinal; /* RECAL_ORDINAL_CPU or RECAL_ORDINAL_RADEON(index) */
} RECALdeviceprops;

typedef struct RECALmoduleinfoRec {
    CALuint struct_size;
    CALCLprogramType stage;
    CALdomain3D groupSize; /* Compute kernels; zeros when each launch chooses. */
    CALuint maxGroupThreads;
    CALuint ldsBytes;
    CALuint interpolants; /* A bit for each v# that needs calCtxRunProgramParams. */
    CALuint slotCount;    /* Names that calCtxSetMem can bind. */
} RECALmoduleinfo;

typedef enum RECALslotkindEnum {
    RECAL_SLOT_INPUT = 0,     /* i# */
    RECAL_SLOT_OUTPUT = 1,    /* o# */
    RECAL_SLOT_CONSTANTS = 2, /* cb# */
    RECAL_SLOT_GLOBAL = 3,    /* g[] */
    RECAL_SLOT_UAV = 4        /* uav# */
} RECALslotkind;

typedef struct RECALslotinfoRec {
    CALuint struct_size;
    RECALslotkind kind;
    CALchar name[RECAL_NAME_SIZE]; /* For calModuleGetName. */
    CALboolean read;
    CALboolean written;
    CALuint constantBytes; /* Constants: the kernel reads no further than this. */
} RECALslotinfo;

typedef struct RECALruntimeRec {
    CALuint struct_size;
    const CALchar *version; /* recal's own, such as "0.1.0". */

    /* Counts the Radeons that RECAL_VISIBLE_DEVICES leaves. Having none is no error. */
    CALresult (*getRadeonCount)(CALuint *count);
    CALresult (*getDeviceProps)(RECALdeviceprops *props, CALuint ordinal);

    CALresult (*getModuleInfo)(RECALmoduleinfo *info, CALcontext ctx, CALmodule module);
    CALresult (*getSlotInfo)(RECALslotinfo *info, CALcontext ctx, CALmodule module, CALuint index);

    /*
     * A resource that is a rectangle of another and shares its memory: its element (0, 0) is the
     * rectangle's corner. calResFree frees it, and the memory lives until all its views are freed.
     */
    CALresult (*createView)(CALresource *view, CALresource res, const CALdomain *rect);
    /* Copies `rect` of src to (x, y) of dst. Elements are of one size, and do not overlap. */
    CALresult (*copyRect)(CALevent *event, CALcontext ctx, CALmem src, const CALdomain *rect,
                          CALmem dst, CALuint x, CALuint y);

    /* Sleeps until the event is done. CAL_RESULT_PENDING if the time runs out first. */
    CALresult (*waitForEvent)(CALcontext ctx, CALevent event, CALuint64 timeoutNanoseconds);

    /*
     * Between these two calls the context's launches and copies are recorded, with the bindings
     * that they have, and not run. The events that they return stand for earlier work only.
     */
    CALresult (*beginRecording)(CALcontext ctx);
    CALresult (*endRecording)(RECALrecording *recording, CALcontext ctx);
    /* Queues the whole recording at a fixed cost. Constants are read as they stand now. */
    CALresult (*replay)(CALevent *event, CALcontext ctx, RECALrecording recording);
    CALresult (*freeRecording)(CALcontext ctx, RECALrecording recording);

    /* The device's time between a counter's begin and end. Waits for that work. */
    CALresult (*getCounterNanoseconds)(CALuint64 *nanoseconds, CALcontext ctx, CALcounter counter);
} RECALruntime;

typedef struct RECALcompilerRec {
    CALuint struct_size;
    const CALchar *version;

    /*
     * Stores machine code for a chip, such as "gfx1030", in the image, so that loading it there
     * needs no LLVM. No other thread may use the image meanwhile.
     */
    CALresult (*addNativeCode)(CALimage image, const CALchar *chip);
    /* Prints the assembly that the image becomes on a chip. */
    CALresult (*disassemble)(CALimage image, const CALchar *chip, CALLogFunction logfunc);
} RECALcompiler;

/* NULL where the runtime is not recal. Needs no calInit. */
static __inline__ const RECALruntime *recalGetRuntime(void)
{
    CALextproc table = 0;
    calExtGetProc(&table, CAL_EXT_RECAL, "RECALruntime");
    return (const RECALruntime *)table;
}

/* NULL where the compiler is not recal. */
static __inline__ const RECALcompiler *recalGetCompiler(void)
{
    CALCLextproc table = 0;
    calclExtGetProc(&table, CALCL_EXT_RECAL, "RECALcompiler");
    return (const RECALcompiler *)table;
}

#ifdef __cplusplus
}
#endif

#endif
