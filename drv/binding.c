#include "binding.h"

void drv_binding_describe(const struct drv_surface *surface, uint32_t range_bytes,
                          struct drv_binding *binding)
{
    *binding = (struct drv_binding){
        .buffer = surface->buffer,
        .offset = surface->offset,
        .words = {
            [ABI_BINDING_PITCH] = surface->pitch,
            [ABI_BINDING_LAST_COLUMN] = max_u32(surface->width, 1) - 1,
            [ABI_BINDING_LAST_ROW] = max_u32(surface->height, 1) - 1,
            [ABI_BINDING_WIDTH] = surface->width,
            [ABI_BINDING_HEIGHT] = surface->height,
            [ABI_BINDING_BYTES] = range_bytes,
        },
    };
}
