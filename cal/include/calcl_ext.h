/* Extensions of the CAL compiler. */
#ifndef __CALCL_EXT_H__
#define __CALCL_EXT_H__

#include "calcl.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALCLextidEnum {
    CALCL_EXT_XXXX = 0x1001, /* A placeholder, never supported. */
    CALCL_EXT_RECAL = 0xCA10 /* recal.h */
} CALCLextid;

typedef CALvoid *CALCLextproc;

CALAPI CALresult calclExtSupported(CALCLextid extid);
CALAPI CALresult calclExtGetProc(CALCLextproc *proc, CALCLextid extid, const CALchar *procname);

#ifdef __cplusplus
}
#endif

#endif
