/* Mapping, and keeping a buffer and its mirror in step. buffer.h explains mirrors. */
#ifndef DRV_AMDGPU_STAGING_H
#define DRV_AMDGPU_STAGING_H

#include "buffer.h"

/* Gives a buffer in VRAM its mirror. */
int gpu_staging_attach(struct gpu *gpu, struct drv_buffer *buffer);
/* For work about to be queued: `*side` is the buffer, brought up to date, or its mapped mirror. */
int gpu_staging_prepare(struct gpu *gpu, struct drv_buffer *buffer, uint32_t access,
                        struct drv_buffer **side);
/* Says that work about to be queued replaces every byte, so that none need be uploaded. */
void gpu_staging_overwrite(struct drv_buffer *buffer);
/* These two go around work that can only use the buffer itself, even while it is mapped. */
int gpu_staging_enter_vram(struct gpu *gpu, struct drv_buffer *buffer, uint32_t access);
int gpu_staging_leave_vram(struct gpu *gpu, struct drv_buffer *buffer, uint32_t access);

/* Operations of drv.h. */
int gpu_buffer_map(struct drv_device *device, struct drv_buffer *buffer, void **memory);
int gpu_buffer_unmap(struct drv_device *device, struct drv_buffer *buffer);

#endif
