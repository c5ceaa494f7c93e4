/*
 * The CAL runtime (libaticalrt), binary compatible with AMD's. docs/api.md is the manual.
 *
 * Every function is thread-safe. On failure, output handles, counts and pointers are zeroed, and
 * calGetErrorString() says what was wrong.
 */
#ifndef __CAL_H__
#define __CAL_H__

#ifdef __cplusplus
extern "C" {
#define CALAPI
#else
#define CALAPI extern
#endif

#define CALAPIENTRY
#ifndef CALAPIENTRYP
#define CALAPIENTRYP CALAPIENTRY *
#endif

typedef void CALvoid;
typedef char CALchar;
typedef signed char CALbyte;
typedef unsigned char CALubyte;
typedef short CALshort;
typedef unsigned short CALushort;
typedef int CALint;
typedef unsigned int CALuint;
typedef long CALlong;
typedef unsigned long CALulong;
typedef float CALfloat;
typedef double CALdouble;

/* C89 and C++98 have no long long, but their compilers do. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
typedef long long CALint64;
typedef unsigned long long CALuint64;
#pragma GCC diagnostic pop

/* Handles. 0 is never a valid one. */
typedef CALuint CALdevice;
typedef CALuint CALcontext;
typedef CALuint CALresource;
typedef CALuint CALmem;
typedef CALuint CALmodule;
typedef CALuint CALfunc;
typedef CALuint CALname;
typedef CALuint CALevent;
typedef struct CALobjectRec *CALobject;
typedef struct CALimageRec *CALimage;

#define CAL_EVENT_INVALID 0
#define CAL_ASIC_INFO_MAX_LEN 128
#define CAL_MAX_ATOMIC_COUNTER 11

typedef enum CALbooleanEnum {
    CAL_FALSE = 0,
    CAL_TRUE = 1
} CALboolean;

typedef enum CALresultEnum {
    CAL_RESULT_OK = 0,
    CAL_RESULT_ERROR = 1,
    CAL_RESULT_INVALID_PARAMETER = 2,
    CAL_RESULT_NOT_SUPPORTED = 3,
    CAL_RESULT_ALREADY = 4,
    CAL_RESULT_NOT_INITIALIZED = 5,
    CAL_RESULT_BAD_HANDLE = 6,
    CAL_RESULT_BAD_NAME_TYPE = 7,
    CAL_RESULT_PENDING = 8,
    CAL_RESULT_BUSY = 9,
    CAL_RESULT_WARNING = 10
} CALresult;

/* The suffix counts the channels. 32-bit channels pass bit for bit, whatever their name says. */
typedef enum CALformatEnum {
    CAL_FORMAT_UNORM_INT8_1 = 0,
    CAL_FORMAT_UNORM_INT8_2 = 1,
    CAL_FORMAT_UNORM_INT8_4 = 2,
    CAL_FORMAT_SNORM_INT8_1 = 18,
    CAL_FORMAT_SNORM_INT8_2 = 19,
    CAL_FORMAT_SNORM_INT8_4 = 7,
    CAL_FORMAT_UNSIGNED_INT8_1 = 23,
    CAL_FORMAT_UNSIGNED_INT8_2 = 24,
    CAL_FORMAT_UNSIGNED_INT8_4 = 25,
    CAL_FORMAT_SIGNED_INT8_1 = 26,
    CAL_FORMAT_SIGNED_INT8_2 = 27,
    CAL_FORMAT_SIGNED_INT8_4 = 28,

    CAL_FORMAT_UNORM_INT16_1 = 3,
    CAL_FORMAT_UNORM_INT16_2 = 4,
    CAL_FORMAT_UNORM_INT16_4 = 5,
    CAL_FORMAT_SNORM_INT16_1 = 8,
    CAL_FORMAT_SNORM_INT16_2 = 9,
    CAL_FORMAT_SNORM_INT16_4 = 10,
    CAL_FORMAT_UNSIGNED_INT16_1 = 29,
    CAL_FORMAT_UNSIGNED_INT16_2 = 30,
    CAL_FORMAT_UNSIGNED_INT16_4 = 31,
    CAL_FORMAT_SIGNED_INT16_1 = 32,
    CAL_FORMAT_SIGNED_INT16_2 = 33,
    CAL_FORMAT_SIGNED_INT16_4 = 34,

    CAL_FORMAT_UNORM_INT32_1 = 16,
    CAL_FORMAT_UNORM_INT32_2 = 17,
    CAL_FORMAT_UNORM_INT32_4 = 6,
    CAL_FORMAT_SNORM_INT32_1 = 20,
    CAL_FORMAT_SNORM_INT32_2 = 21,
    CAL_FORMAT_SNORM_INT32_4 = 22,
    CAL_FORMAT_UNSIGNED_INT32_1 = 35,
    CAL_FORMAT_UNSIGNED_INT32_2 = 36,
    CAL_FORMAT_UNSIGNED_INT32_4 = 37,
    CAL_FORMAT_SIGNED_INT32_1 = 38,
    CAL_FORMAT_SIGNED_INT32_2 = 39,
    CAL_FORMAT_SIGNED_INT32_4 = 40,

    CAL_FORMAT_FLOAT16_1 = 44,
    CAL_FORMAT_FLOAT16_2 = 45,
    CAL_FORMAT_FLOAT16_4 = 46,
    CAL_FORMAT_FLOAT32_1 = 11,
    CAL_FORMAT_FLOAT32_2 = 12,
    CAL_FORMAT_FLOAT32_4 = 13,
    CAL_FORMAT_FLOAT64_1 = 14,
    CAL_FORMAT_FLOAT64_2 = 15,

    CAL_FORMAT_UNORM_SHORT_565 = 41,
    CAL_FORMAT_UNORM_SHORT_555 = 42,
    CAL_FORMAT_UNORM_INT10_3 = 43,

    /* The names of the first SDKs. */
    CAL_FORMAT_UBYTE_1 = CAL_FORMAT_UNORM_INT8_1,
    CAL_FORMAT_UBYTE_2 = CAL_FORMAT_UNORM_INT8_2,
    CAL_FORMAT_UBYTE_4 = CAL_FORMAT_UNORM_INT8_4,
    CAL_FORMAT_BYTE_1 = CAL_FORMAT_SNORM_INT8_1,
    CAL_FORMAT_BYTE_2 = CAL_FORMAT_SNORM_INT8_2,
    CAL_FORMAT_BYTE_4 = CAL_FORMAT_SNORM_INT8_4,
    CAL_FORMAT_USHORT_1 = CAL_FORMAT_UNORM_INT16_1,
    CAL_FORMAT_USHORT_2 = CAL_FORMAT_UNORM_INT16_2,
    CAL_FORMAT_USHORT_4 = CAL_FORMAT_UNORM_INT16_4,
    CAL_FORMAT_SHORT_1 = CAL_FORMAT_SNORM_INT16_1,
    CAL_FORMAT_SHORT_2 = CAL_FORMAT_SNORM_INT16_2,
    CAL_FORMAT_SHORT_4 = CAL_FORMAT_SNORM_INT16_4,
    CAL_FORMAT_UINT_1 = CAL_FORMAT_UNORM_INT32_1,
    CAL_FORMAT_UINT_2 = CAL_FORMAT_UNORM_INT32_2,
    CAL_FORMAT_UINT_4 = CAL_FORMAT_UNORM_INT32_4,
    CAL_FORMAT_INT_1 = CAL_FORMAT_SNORM_INT32_1,
    CAL_FORMAT_INT_2 = CAL_FORMAT_SNORM_INT32_2,
    CAL_FORMAT_INT_4 = CAL_FORMAT_SNORM_INT32_4,
    CAL_FORMAT_FLOAT_1 = CAL_FORMAT_FLOAT32_1,
    CAL_FORMAT_FLOAT_2 = CAL_FORMAT_FLOAT32_2,
    CAL_FORMAT_FLOAT_4 = CAL_FORMAT_FLOAT32_4,
    CAL_FORMAT_DOUBLE_1 = CAL_FORMAT_FLOAT64_1,
    CAL_FORMAT_DOUBLE_2 = CAL_FORMAT_FLOAT64_2,

    CAL_FORMAT_32BIT_TYPELESS = CAL_FORMAT_UNSIGNED_INT32_1,
    CAL_FORMAT_LAST = CAL_FORMAT_FLOAT16_4
} CALformat;

typedef enum CALdimensionEnum {
    CAL_DIM_BUFFER = 0,
    CAL_DIM_1D = 1,
    CAL_DIM_2D = 2,
    CAL_DIM_3D = 3,
    CAL_DIM_CUBEMAP = 4,
    CAL_DIM_1D_BUFFER = 5,
    CAL_DIM_1D_ARRAY = 6,
    CAL_DIM_2D_ARRAY = 7,
    CAL_DIM_FIRST = CAL_DIM_BUFFER,
    CAL_DIM_LAST = CAL_DIM_2D_ARRAY
} CALdimension;

/* Devices report Cypress. The compiler accepts any target; recal.h gives the true chip. */
typedef enum CALtargetEnum {
    CAL_TARGET_600 = 0,
    CAL_TARGET_610 = 1,
    CAL_TARGET_630 = 2,
    CAL_TARGET_670 = 3,
    CAL_TARGET_7XX = 4,
    CAL_TARGET_770 = 5,
    CAL_TARGET_710 = 6,
    CAL_TARGET_730 = 7,
    CAL_TARGET_CYPRESS = 8,
    CAL_TARGET_JUNIPER = 9,
    CAL_TARGET_REDWOOD = 10,
    CAL_TARGET_CEDAR = 11,
    CAL_TARGET_SUMO = 12,
    CAL_TARGET_SUPERSUMO = 13,
    CAL_TARGET_WRESTLER = 14,
    CAL_TARGET_CAYMAN = 15,
    CAL_TARGET_KAUAI = 16,
    CAL_TARGET_BARTS = 17,
    CAL_TARGET_TURKS = 18,
    CAL_TARGET_CAICOS = 19,
    CAL_TARGET_TAHITI = 20,
    CAL_TARGET_PITCAIRN = 21,
    CAL_TARGET_CAPEVERDE = 22,
    CAL_TARGET_DEVASTATOR = 23,
    CAL_TARGET_SCRAPPER = 24,
    CAL_TARGET_TIRAN = 25,
    CAL_TARGET_BONAIRE = 26,
    CAL_TARGET_RESERVED0 = CAL_TARGET_SUMO,
    CAL_TARGET_RESERVED1 = CAL_TARGET_SUPERSUMO,
    CAL_TARGET_RESERVED2 = CAL_TARGET_KAUAI,
    CAL_TARGET_OLAND = CAL_TARGET_TIRAN,
    CAL_TARGET_LAST = CAL_TARGET_BONAIRE
} CALtarget;

/* Hints: any resource can be bound to any name. */
typedef enum CALresallocflagsEnum {
    CAL_RESALLOC_GLOBAL_BUFFER = 1,
    CAL_RESALLOC_CACHEABLE = 2 /* Remote memory that the CPU reads quickly. */
} CALresallocflags;

/* An origin and a size, in elements. */
typedef struct CALdomainRec {
    CALuint x;
    CALuint y;
    CALuint width;
    CALuint height;
} CALdomain;

typedef struct CALdomain3DRec {
    CALuint width;
    CALuint height;
    CALuint depth;
} CALdomain3D;

typedef struct CALprogramGridRec {
    CALfunc func;
    CALdomain3D gridBlock; /* Threads in a group. */
    CALdomain3D gridSize;  /* Groups. */
    CALuint flags;
} CALprogramGrid;

typedef struct CALprogramGridArrayRec {
    CALprogramGrid *gridArray;
    CALuint num;
    CALuint flags;
} CALprogramGridArray;

typedef struct CALdeviceinfoRec {
    CALtarget target;
    CALuint maxResource1DWidth;
    CALuint maxResource2DWidth;
    CALuint maxResource2DHeight;
} CALdeviceinfo;

/* The caller sets struct_size, and no more than that is written. Memory is in MiB. */
typedef struct CALdeviceattribsRec {
    CALuint struct_size;
    CALtarget target;
    CALuint localRAM;
    CALuint uncachedRemoteRAM;
    CALuint cachedRemoteRAM;
    CALuint engineClock; /* MHz */
    CALuint memoryClock; /* MHz */
    CALuint wavefrontSize;
    CALuint numberOfSIMD;
    CALboolean doublePrecision;
    CALboolean localDataShare;
    CALboolean globalDataShare;
    CALboolean globalGPR;
    CALboolean computeShader;
    CALboolean memExport;
    CALuint pitch_alignment;   /* Elements */
    CALuint surface_alignment; /* Bytes */
    CALuint numberOfUAVs;
    CALboolean bUAVMemExport;
    CALboolean b3dProgramGrid;
    CALuint numberOfShaderEngines;
    CALuint targetRevision;
    CALuint totalVisibleHeap;
    CALuint totalInvisibleHeap;
    CALuint totalDirectHeap;
    CALuint totalCoherentHeap;
    CALuint totalRemoteSharedHeap;
    CALuint totalCachedRemoteSharedHeap;
    CALuint pciTopologyInformation; /* bus << 8 | device << 3 | function */
    CALchar boardName[CAL_ASIC_INFO_MAX_LEN];
    CALboolean vectorBufferInstructionAddr64;
    CALboolean memRandomAccessTargetInstructions;
    CALboolean asyncDispatchSupported;
} CALdeviceattribs;

/* The caller sets struct_size, and no more than that is written. All in MiB. */
typedef struct CALdevicestatusRec {
    CALuint struct_size;
    CALuint availLocalRAM;
    CALuint availUncachedRemoteRAM;
    CALuint availCachedRemoteRAM;
    CALuint availVisibleHeap;
    CALuint availInvisibleHeap;
    CALuint availDirectHeap;
    CALuint availCoherentHeap;
    CALuint availRemoteSharedHeap;
    CALuint availCachedRemoteSharedHeap;
    CALuint largestBlockVisibleHeap;
    CALuint largestBlockInvisibleHeap;
    CALuint largestBlockRemoteHeap;
    CALuint largestBlockCachedRemoteHeap;
    CALuint largestBlockDirectHeap;
    CALuint largestBlockCoherentHeap;
    CALuint largestBlockRemoteSharedHeap;
    CALuint largestBlockCachedRemoteSharedHeap;
} CALdevicestatus;

/* It has no size field, so the last four fields of AMD's final header are never written. */
typedef struct CALfuncInfoRec {
    CALuint maxScratchRegsNeeded;
    CALuint numSharedGPRUser;
    CALuint numSharedGPRTotal;
    CALboolean eCsSetupMode;
    CALuint numThreadPerGroup;
    CALuint numThreadPerGroupX;
    CALuint numThreadPerGroupY;
    CALuint numThreadPerGroupZ;
    CALuint totalNumThreadGroup;
    CALuint numWavefrontPerSIMD;
    CALboolean isMaxNumWavePerSIMD;
    CALboolean setBufferForNumGroup;
    CALuint wavefrontSize;
    CALuint numGPRsAvailable;
    CALuint numGPRsUsed;
    CALuint LDSSizeAvailable;
    CALuint LDSSizeUsed;
    CALuint stackSizeAvailable;
    CALuint stackSizeUsed;
    CALuint numSGPRsAvailable;
    CALuint numSGPRsUsed;
    CALuint numVGPRsAvailable;
    CALuint numVGPRsUsed;
} CALfuncInfo;

/* ---- The library ---- */

CALAPI CALresult calInit(void);
/* Frees all that is still open. */
CALAPI CALresult calShutdown(void);
CALAPI CALresult calGetVersion(CALuint *major, CALuint *minor, CALuint *imp);
/* The calling thread's last error. Never NULL. */
CALAPI const CALchar *calGetErrorString(void);

/* ---- Devices ---- */

CALAPI CALresult calDeviceGetCount(CALuint *count);
CALAPI CALresult calDeviceGetInfo(CALdeviceinfo *info, CALuint ordinal);
CALAPI CALresult calDeviceGetAttribs(CALdeviceattribs *attribs, CALuint ordinal);
CALAPI CALresult calDeviceOpen(CALdevice *dev, CALuint ordinal);
CALAPI CALresult calDeviceGetStatus(CALdevicestatus *status, CALdevice dev);
/* Frees the device's contexts and resources too. */
CALAPI CALresult calDeviceClose(CALdevice dev);

/* ---- Resources: local ones lie in the device's memory, remote ones in the host's ---- */

CALAPI CALresult calResAllocLocal1D(CALresource *res, CALdevice dev, CALuint width,
                                    CALformat format, CALuint flags);
CALAPI CALresult calResAllocLocal2D(CALresource *res, CALdevice dev, CALuint width, CALuint height,
                                    CALformat format, CALuint flags);
CALAPI CALresult calResAllocRemote1D(CALresource *res, CALdevice *devs, CALuint deviceCount,
                                     CALuint width, CALformat format, CALuint flags);
CALAPI CALresult calResAllocRemote2D(CALresource *res, CALdevice *devs, CALuint deviceCount,
                                     CALuint width, CALuint height, CALformat format,
                                     CALuint flags);
/* CAL_RESULT_BUSY while a context holds a CALmem of it. */
CALAPI CALresult calResFree(CALresource res);
/* Waits for the work that uses the resource. The pitch is in elements. */
CALAPI CALresult calResMap(CALvoid **data, CALuint *pitch, CALresource res, CALuint flags);
CALAPI CALresult calResUnmap(CALresource res);

/* ---- Contexts ---- */

CALAPI CALresult calCtxCreate(CALcontext *ctx, CALdevice dev);
/* Unloads the context's modules and releases its CALmems. */
CALAPI CALresult calCtxDestroy(CALcontext ctx);
CALAPI CALresult calCtxGetMem(CALmem *mem, CALcontext ctx, CALresource res);
CALAPI CALresult calCtxReleaseMem(CALcontext ctx, CALmem mem);
/* A mem of 0 unbinds the name. */
CALAPI CALresult calCtxSetMem(CALcontext ctx, CALname name, CALmem mem);

/* ---- Images and modules ---- */

CALAPI CALresult calImageRead(CALimage *image, const CALvoid *buffer, CALuint size);
/* Frees calclLink's images as well. */
CALAPI CALresult calImageFree(CALimage image);
/* The image may be freed afterwards. */
CALAPI CALresult calModuleLoad(CALmodule *module, CALcontext ctx, CALimage image);
CALAPI CALresult calModuleUnload(CALcontext ctx, CALmodule module);
/* The entry is always "main". */
CALAPI CALresult calModuleGetEntry(CALfunc *func, CALcontext ctx, CALmodule module,
                                   const CALchar *procName);
/* Names are "i0", "o0", "cb0", "uav0", "s0" and their like, and "g[]". */
CALAPI CALresult calModuleGetName(CALname *name, CALcontext ctx, CALmodule module,
                                  const CALchar *varName);
CALAPI CALresult calModuleGetFuncInfo(CALfuncInfo *info, CALcontext ctx, CALmodule module,
                                      CALfunc func);

/* ---- Work: queued, and run in order ---- */

CALAPI CALresult calCtxRunProgram(CALevent *event, CALcontext ctx, CALfunc func,
                                  const CALdomain *domain);
CALAPI CALresult calCtxRunProgramGrid(CALevent *event, CALcontext ctx, CALprogramGrid *grid);
CALAPI CALresult calCtxRunProgramGridArray(CALevent *event, CALcontext ctx,
                                           CALprogramGridArray *grids);
CALAPI CALresult calMemCopy(CALevent *event, CALcontext ctx, CALmem srcMem, CALmem dstMem,
                            CALuint flags);
/* CAL_RESULT_OK or CAL_RESULT_PENDING. Asking also starts the work. */
CALAPI CALresult calCtxIsEventDone(CALcontext ctx, CALevent event);
CALAPI CALresult calCtxFlush(CALcontext ctx);

#ifdef __cplusplus
}
#endif

#endif
