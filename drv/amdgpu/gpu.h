/* An open Radeon. */
#ifndef DRV_AMDGPU_GPU_H
#define DRV_AMDGPU_GPU_H

#include "queue.h"

struct gpu {
    struct drv_device base;
    struct gpu_queue queue;
    struct gpu_card card;
    struct gpu_allocator allocator;
    struct gpu_buffers buffers;
    struct gpu_layouts layouts;
    bool has_small_bar;
    struct gpu_scratch scratch; /* The widest that a program holds. */
    struct drv_program *copy_program;
    struct drv_observer observer;

    /* A launch's bindings, by slot, when some must point at mirrors. */
    const struct drv_binding *staged_bindings[ABI_MAX_SLOTS];
    struct drv_binding mirror_bindings[ABI_MAX_SLOTS];
};

static inline struct gpu *gpu_of(struct drv_device *device)
{
    return CONTAINER_OF(device, struct gpu, base);
}

/* Makes room in the open batch for one step. Its work is at least 1. */
static inline int gpu_queue_reserve(struct gpu *gpu, uint64_t work, uint32_t data_bytes)
{
    return gpu_stream_has_room(&gpu->queue.stream, work, data_bytes) ? 0 : gpu_queue_open(gpu);
}

int gpu_open(const struct drv_adapter *adapter, struct lock *lock, bool low_addresses,
             struct drv_device **device, struct failure *failure);

#endif
