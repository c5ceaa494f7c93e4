/* Putting launches and timestamps in the queue. */
#ifndef DRV_AMDGPU_LAUNCH_H
#define DRV_AMDGPU_LAUNCH_H

#include "program.h"

/* Queues a launch on its buffers themselves, with no staging and no ticket. */
int gpu_dispatch(struct gpu *gpu, const struct drv_launch *launch);

/* The whole operation, with no short cut. */
int gpu_launch_afresh(struct gpu *gpu, const struct drv_launch *launch);

/* Operations of drv.h. relaunch.c has the first. */
int gpu_launch(struct drv_device *device, const struct drv_launch *launch);
int gpu_timestamp(struct drv_device *device, struct drv_buffer *buffer, uint64_t offset);

#endif
