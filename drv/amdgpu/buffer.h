/*
 * Buffers: the caller's, and the driver's own for code, scratch and commands.
 *
 * A buffer in VRAM may have a *mirror* in cached system memory, which is what the CPU maps. Only
 * one of the two need be current; the other catches up, by a copy in the queue, when it is needed.
 * While such a buffer is mapped, kernels use the mirror, so both processors see the same bytes.
 */
#ifndef DRV_AMDGPU_BUFFER_H
#define DRV_AMDGPU_BUFFER_H

#include "memory.h"

struct gpu;

/* The last steps of the queue that read and wrote some memory; 0 if there were none. */
struct gpu_usage {
    uint64_t last_read;
    uint64_t last_write;
};

enum gpu_current_side {
    GPU_BOTH_CURRENT,
    GPU_VRAM_CURRENT,
    GPU_MIRROR_CURRENT,
};

/* Where a launch last copied the buffer's constants to. */
struct gpu_capture {
    uint64_t serial;     /* The copy is out of date unless this is above the stream's epoch. */
    uint64_t last_write; /* The buffer's, at the time. */
    uint64_t offset;
    uint64_t address;
    uint32_t bytes;
};

struct drv_buffer {
    /* `own_usage`, unless other buffers cover the same user memory. */
    struct gpu_usage *usage;
    /* The accesses (enum abi_access) that a launch cannot simply go ahead with. */
    uint8_t needs_care;
    /* The buffer, or its mirror, if the CPU can copy constants from there; else NULL. */
    const struct drv_buffer *readable;
    struct gpu_capture capture;
    struct gpu_usage own_usage;

    struct gpu_memory memory;
    uint64_t bytes;
    enum gpu_heap heap;
    struct drv_buffer *mirror;
    enum gpu_current_side current;
    bool mapped;
    bool wrapped;
    bool listed;     /* Wrapped, and in the open batch's list of objects. */
    bool past_cache; /* The command processor wrote it, which not every L2 notices. */
    uint32_t references;
    TAILQ_ENTRY(drv_buffer) link;
    LIST_ENTRY(drv_buffer) wrapped_link;
};

struct gpu_buffers {
    TAILQ_HEAD(gpu_buffer_list, drv_buffer) live;
    /* Destroyed while queued work used them, oldest first. */
    struct gpu_buffer_list dying;
    uint64_t dying_bytes;
    LIST_HEAD(, drv_buffer) wrapped;
    struct gpu_usage aliased_usage;
};

static inline uint64_t gpu_buffer_last_use(const struct drv_buffer *buffer)
{
    return max_u64(buffer->usage->last_read, buffer->usage->last_write);
}

/* Works out `needs_care` and `readable`. Call it after changing what they depend on. */
static inline void gpu_buffer_review(struct drv_buffer *buffer)
{
    static const uint8_t staging_care[] = {
        [GPU_BOTH_CURRENT] = ABI_WRITE,
        [GPU_VRAM_CURRENT] = 0,
        [GPU_MIRROR_CURRENT] = ABI_READ | ABI_WRITE,
    };

    if (buffer->mirror) {
        buffer->needs_care = staging_care[buffer->current];
        buffer->readable = buffer->current == GPU_VRAM_CURRENT ? NULL : buffer->mirror;
    } else {
        buffer->needs_care = 0;
        /* Reading uncached memory is slow, but a mapped buffer may be rewritten at any time. */
        buffer->readable = buffer->heap == GPU_HEAP_GTT_CACHED || buffer->mapped ? buffer : NULL;
    }
    if (buffer->past_cache || (buffer->wrapped && !buffer->listed))
        buffer->needs_care = ABI_READ | ABI_WRITE;
}

void gpu_buffers_init(struct gpu_buffers *buffers);
/* Frees the destroyed buffers that the GPU is done with. */
void gpu_buffers_reap(struct gpu *gpu);

/* Has one reference and no mirror. It is mapped and holds zeros, unless it is in GPU_HEAP_VRAM. */
int gpu_buffer_allocate(struct gpu *gpu, enum gpu_heap heap, uint64_t bytes,
                        struct drv_buffer **buffer);
/* Takes over `memory`, and frees it on failure. */
int gpu_buffer_adopt(struct gpu *gpu, struct gpu_memory *memory, enum gpu_heap heap, uint64_t bytes,
                     struct drv_buffer **buffer);
/* Drops a reference. Takes NULL. */
void gpu_buffer_release(struct gpu *gpu, struct drv_buffer *buffer);

/* A binding for one launch: it is not worth a layout number. */
void gpu_describe_surface(const struct gpu *gpu, const struct drv_surface *surface,
                          struct drv_binding *binding);

/* Operations of drv.h. */
int gpu_buffer_create(struct drv_device *device, uint64_t bytes, enum drv_placement placement,
                      struct drv_buffer **buffer);
int gpu_buffer_wrap(struct drv_device *device, void *memory, uint64_t bytes,
                    struct drv_buffer **buffer);
void gpu_buffer_destroy(struct drv_device *device, struct drv_buffer *buffer);
void gpu_bind(struct drv_device *device, const struct drv_surface *surface,
              struct drv_binding *binding);

#endif
