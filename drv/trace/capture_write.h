/* Writing captures. */
#ifndef DRV_TRACE_CAPTURE_WRITE_H
#define DRV_TRACE_CAPTURE_WRITE_H

#include "amdgpu/bringup.h"

/*
 * Adds an observed submission to a file, whole or not at all. Several devices and processes may
 * share the file. A file that is neither empty nor a capture of this version is left alone.
 */
int capture_append(const char *path, struct drv_device *device,
                   const struct drv_submission *submission, struct failure *failure);

#endif
