/* What the host code in a .br file can use without including anything. */
#ifndef BROOK_HOST_CODE_H
#define BROOK_HOST_CODE_H

#include "Device.h"
#include "KernelInterface.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

using namespace brook;

#endif
