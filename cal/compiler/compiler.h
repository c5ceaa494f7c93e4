/* The functions of RECALcompiler. */
#ifndef CAL_COMPILER_H
#define CAL_COMPILER_H

#include "recal.h"

CALresult recalAddNativeCode(CALimage image, const CALchar *chip);
CALresult recalDisassemble(CALimage image, const CALchar *chip, CALLogFunction logfunc);

/* Refuses a name that is no Radeon's. */
CALresult compiler_check_chip(const char *chip);

#endif
