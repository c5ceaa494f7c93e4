/* Extensions of the CAL runtime. calExtGetProc finds their functions by name. */
#ifndef __CAL_EXT_H__
#define __CAL_EXT_H__

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 0x8009, with calCtxWaitForEvents, is supported too. Its clients declare it themselves. */
typedef enum CALextidEnum {
    CAL_EXT_D3D9 = 0x1001, /* Never supported. */
    CAL_EXT_RESERVED = 0x1002,
    CAL_EXT_D3D10 = 0x1003,    /* Never supported. */
    CAL_EXT_COUNTERS = 0x1004, /* cal_ext_counter.h */
    CAL_EXT_DOMAIN_PARAMS = 0x1005,
    CAL_EXT_RES_CREATE = 0x1006,
    CAL_EXT_COMPUTE_SHADER = 0x1007,
    CAL_EXT_SAMPLER_PARAM = 0x1008,
    CAL_EXT_RECAL = 0xCA10 /* recal.h */
} CALextid;

typedef CALvoid *CALextproc;

CALAPI CALresult calExtSupported(CALextid extid);
CALAPI CALresult calExtGetVersion(CALuint *major, CALuint *minor, CALextid extid);
CALAPI CALresult calExtGetProc(CALextproc *proc, CALextid extid, const CALchar *procname);

/* ---- CAL_EXT_DOMAIN_PARAMS: calCtxRunProgramParams ---- */

typedef struct CALvec4fRec {
    CALfloat x;
    CALfloat y;
    CALfloat z;
    CALfloat w;
} CALvec4f;

/* An interpolant's values at the upper left, lower left and lower right corner of the domain. */
typedef struct CALparamRec {
    CALvec4f ul;
    CALvec4f ll;
    CALvec4f lr;
} CALparam;

/* For the registers v0 to v7. */
typedef struct CALdomainparamRec {
    CALparam param0;
    CALparam param1;
    CALparam param2;
    CALparam param3;
    CALparam param4;
    CALparam param5;
    CALparam param6;
    CALparam param7;
} CALdomainparam;

typedef CALresult (*PFNCALCTXRUNPROGRAMPARAMS)(CALevent *event, CALcontext ctx, CALfunc func,
                                               const CALdomain *domain,
                                               const CALdomainparam *params);

/* ---- CAL_EXT_RES_CREATE: calResCreate1D and calResCreate2D ---- */

/* A resource on `size` bytes of the caller's memory, which must outlive it. */
typedef CALresult (*PFNCALRESCREATE1D)(CALresource *res, CALdevice dev, CALvoid *mem, CALuint width,
                                       CALformat format, CALuint size, CALuint flags);
typedef CALresult (*PFNCALRESCREATE2D)(CALresource *res, CALdevice dev, CALvoid *mem, CALuint width,
                                       CALuint height, CALformat format, CALuint size,
                                       CALuint flags);

/* ---- CAL_EXT_COMPUTE_SHADER: three functions of cal.h, under their own names ---- */

typedef CALresult (*PFNCALCTXRUNPROGRAMGRID)(CALevent *event, CALcontext ctx, CALprogramGrid *grid);
typedef CALresult (*PFNCALCTXRUNPROGRAMGRIDARRAY)(CALevent *event, CALcontext ctx,
                                                  CALprogramGridArray *grids);
typedef CALresult (*PFNCALMODULEGETFUNCINFO)(CALfuncInfo *info, CALcontext ctx, CALmodule module,
                                             CALfunc func);

/* ---- CAL_EXT_SAMPLER_PARAM: calCtxSetSamplerParams and calCtxGetSamplerParams ---- */

typedef enum calSamplerParameterEnum {
    CAL_SAMPLER_PARAM_FETCH4 = 0,
    CAL_SAMPLER_PARAM_DEFAULT = 0,
    CAL_SAMPLER_PARAM_MIN_FILTER = 1,
    CAL_SAMPLER_PARAM_MAG_FILTER = 2,
    CAL_SAMPLER_PARAM_WRAP_S = 3,
    CAL_SAMPLER_PARAM_WRAP_T = 4,
    CAL_SAMPLER_PARAM_WRAP_R = 5,
    CAL_SAMPLER_PARAM_BORDER_COLOR = 6,
    CAL_SAMPLER_PARAM_LAST = 7
} CALsamplerParameter;

typedef enum calSamplerParamMinFilter {
    CAL_SAMPLER_MIN_LINEAR = 0,
    CAL_SAMPLER_MIN_NEAREST = 1,
    CAL_SAMPLER_MIN_NEAREST_MIPMAP_NEAREST = 2,
    CAL_SAMPLER_MIN_NEAREST_MIPMAP_LINEAR = 3,
    CAL_SAMPLER_MIN_LINEAR_MIPMAP_NEAREST = 4,
    CAL_SAMPLER_MIN_LINEAR_MIPMAP_LINEAR = 5,
    CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE = 7,
    CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE_MIPMAP_NEAREST = 8
} CALsamplerParamMinFilter;

typedef enum calSamplerParamMagFilter {
    CAL_SAMPLER_MAG_NEAREST = 0,
    CAL_SAMPLER_MAG_LINEAR = 1,
    CAL_SAMPLER_MAG_LINEAR_FOUR_SAMPLE = 4
} CALsamplerParamMagFilter;

typedef enum calSamplerParamWrapMode {
    CAL_SAMPLER_WRAP_REPEAT = 0,
    CAL_SAMPLER_WRAP_MIRRORED_REPEAT = 1,
    CAL_SAMPLER_WRAP_CLAMP_TO_EDGE = 2,
    CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_EDGE_EXT = 3,
    CAL_SAMPLER_WRAP_CLAMP = 4,
    CAL_SAMPLER_WRAP_MIRROR_CLAMP_EXT = 5,
    CAL_SAMPLER_WRAP_CLAMP_TO_BORDER = 6,
    CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_BORDER_EXT = 7
} CALsamplerParamWrapMode;

/* `name` is a sampler's. `vals` holds four floats for the border, else one 32-bit value. */
typedef CALresult (*PFNCALSETSAMPLERPARAMS)(CALcontext ctx, CALname name, CALsamplerParameter param,
                                            CALvoid *vals);
typedef CALresult (*PFNCALGETSAMPLERPARAMS)(CALcontext ctx, CALname name, CALsamplerParameter param,
                                            CALvoid *vals);

#ifdef __cplusplus
}
#endif

#endif
