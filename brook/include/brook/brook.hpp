/* The main header of Brook+ 1.2 and earlier. */
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

#include "Device.h"
#include "KernelInterface.h"

namespace brook
{

/* "cpu" selects the CPU for this thread, and any other name the default device. */
inline void initialize(const char *runtime, void * /* context */ = 0)
{
    const bool wantsCpu = runtime && strcmp(runtime, "cpu") == 0;
    brook_device_use(wantsCpu ? *brook_device_list("cpu", 0) : 0);
}

} // namespace brook

#endif
