/*
 * Formats whose channels share a word have no buffer format on a Radeon. Around a launch, small
 * kernels widen such a resource to four floats and, if it was written, narrow it again.
 */
#ifndef CAL_PACKED_H
#define CAL_PACKED_H

#include "context.h"

/* Fills `mem->widened`. */
CALresult packed_widen(struct device *device, struct context *context, struct mem *mem);
CALresult packed_narrow(struct device *device, struct context *context, const struct mem *mem);

void packed_destroy(struct device *device);

#endif
