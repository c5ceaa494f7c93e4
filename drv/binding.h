/* The part of a binding that is the same on every device. */
#ifndef DRV_BINDING_H
#define DRV_BINDING_H

#include "drv.h"

/* Fills all but the descriptors. `range_bytes` runs from the surface's corner to the buffer's end.
 */
void drv_binding_describe(const struct drv_surface *surface, uint32_t range_bytes,
                          struct drv_binding *binding);

#endif
