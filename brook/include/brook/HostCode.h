/* What the host code in a .br file can use without including anything. */
#ifndef BROOK_HOST_CODE_H
#define BROOK_HOST_CODE_H

#include "Device.h"
#include "KernelInterface.h"

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>

using namespace brook;

#endif
