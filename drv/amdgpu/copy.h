/*
 * Copies are launches of a small kernel. Unlike the command processor's DMA it exists on every
 * chip, takes a rectangle at once, and goes through the same caches as any other launch.
 */
#ifndef DRV_AMDGPU_COPY_H
#define DRV_AMDGPU_COPY_H

#include "buffer.h"

/* Takes each of the launches that make up a copy. */
typedef int gpu_launch_sink(struct gpu *gpu, const struct drv_launch *launch, void *context);

int gpu_copy_load_program(struct gpu *gpu);
/* Refuses a copy that leaves its buffers. */
int gpu_copy_check(struct gpu *gpu, const struct drv_copy *copy);
int gpu_copy_as_launches(struct gpu *gpu, const struct drv_copy *copy, gpu_launch_sink *sink,
                         void *context);
/* Queues a copy between the buffers themselves, with no staging and no ticket. */
int gpu_copy_queue(struct gpu *gpu, const struct drv_copy *copy);

/* The operation of drv.h. */
int gpu_copy(struct drv_device *device, const struct drv_copy *copy);

#endif
