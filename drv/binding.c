#include "binding.h"

/* Past 2^24 the nearest float can lie above the index, and so outside the surface. */
static uint32_t last_index_as_float(uint32_t extent)
{
    uint32_t last = extent ? extent - 1 : 0;
    float nearest = (float)last;

    return float_bits(nearest) - ((double)nearest > (double)last);
}

void drv_binding_describe(const struct drv_surface *surface, uint32_t range_bytes,
                          struct drv_binding *binding)
{
    *binding = (struct drv_binding){
        .buffer = surface->buffer,
        .offset = surface->offset,
        .words = {
            [ABI_BINDING_PITCH] = surface->pitch,
            [ABI_BINDING_LAST_COLUMN] = last_index_as_float(surface->width),
            [ABI_BINDING_LAST_ROW] = last_index_as_float(surface->height),
            [ABI_BINDING_WIDTH] = surface->width,
            [ABI_BINDING_HEIGHT] = surface->height,
            [ABI_BINDING_BYTES] = range_bytes,
        },
    };
}
