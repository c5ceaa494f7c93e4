/* CAL_EXT_COUNTERS: calCtxCreateCounter and its kin measure the work between two points. */
#ifndef __CAL_EXT_COUNTER_H__
#define __CAL_EXT_COUNTER_H__

#include "cal_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALcountertypeEnum {
    CAL_COUNTER_IDLE = 0,                 /* The share of the time with no work running, 0 to 1. */
    CAL_COUNTER_INPUT_CACHE_HIT_RATE = 1, /* Cannot be measured, and reads as NaN. */
    RECAL_COUNTER_TIMER = 2               /* Milliseconds, by the device's own clock. */
} CALcountertype;

typedef CALuint CALcounter;

typedef CALresult (*PFNCALCTXCREATECOUNTER)(CALcounter *counter, CALcontext ctx,
                                            CALcountertype type);
typedef CALresult (*PFNCALCTXDESTROYCOUNTER)(CALcontext ctx, CALcounter counter);
typedef CALresult (*PFNCALCTXBEGINCOUNTER)(CALcontext ctx, CALcounter counter);
typedef CALresult (*PFNCALCTXENDCOUNTER)(CALcontext ctx, CALcounter counter);
/* Waits for the work that was measured. */
typedef CALresult (*PFNCALCTXGETCOUNTER)(CALfloat *result, CALcontext ctx, CALcounter counter);

#ifdef __cplusplus
}
#endif

#endif
