/* All of Brook+, with the namespace opened. */
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "CPUThread.h"
#include "HostCode.h"

#endif
