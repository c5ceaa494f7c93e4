#include "buffer.h"

#include "binding.h"
#include "descriptor.h"
#include "gpu.h"
#include "staging.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* With this much memory waiting to be freed, the work that holds it is started. */
#define DYING_BYTES_LIMIT MIB(256)

void gpu_buffers_init(struct gpu_buffers *buffers)
{
    TAILQ_INIT(&buffers->live);
    TAILQ_INIT(&buffers->dying);
}

/* A launch that failed half way can leave a buffer listed that no step uses. */
static bool is_idle(const struct gpu *gpu, const struct drv_buffer *buffer)
{
    if (buffer->listed)
        return false;
    return gpu->queue.lost || gpu_buffer_last_use(buffer) <= gpu->queue.stream.finished_step;
}

static void buffer_free(struct drv_buffer *buffer)
{
    gpu_memory_free(&buffer->memory);
    free(buffer);
}

void gpu_buffers_reap(struct gpu *gpu)
{
    struct gpu_buffers *buffers = &gpu->buffers;
    struct drv_buffer *next;

    for (struct drv_buffer *buffer = TAILQ_FIRST(&buffers->dying); buffer && is_idle(gpu, buffer);
         buffer = next) {
        next = TAILQ_NEXT(buffer, link);
        TAILQ_REMOVE(&buffers->dying, buffer, link);
        buffers->dying_bytes -= buffer->bytes;
        buffer_free(buffer);
    }
}

int gpu_buffer_adopt(struct gpu *gpu, struct gpu_memory *memory, enum gpu_heap heap, uint64_t bytes,
                     struct drv_buffer **buffer)
{
    int error = heap == GPU_HEAP_VRAM ? 0 : gpu_memory_map(memory);
    struct drv_buffer *new = error ? NULL : calloc(1, sizeof(*new));
    if (!new) {
        gpu_memory_free(memory);
        return FAIL(&gpu->base.failure, -ENOMEM, "no host memory for a buffer of %" PRIu64 " bytes",
                    bytes);
    }
    if (memory->recycled && memory->host)
        memset(memory->host, 0, bytes);

    new->usage = &new->own_usage;
    new->memory = *memory;
    new->bytes = bytes;
    new->heap = heap;
    new->references = 1;
    gpu_buffer_review(new);
    TAILQ_INSERT_TAIL(&gpu->buffers.live, new, link);
    *buffer = new;
    return 0;
}

int gpu_buffer_allocate(struct gpu *gpu, enum gpu_heap heap, uint64_t bytes,
                        struct drv_buffer **buffer)
{
    if (gpu->queue.lost)
        return gpu_report_loss(gpu);

    struct gpu_memory memory;
    int error = gpu_memory_allocate(&gpu->allocator, heap, bytes, &memory);
    if (error == -ENOMEM && !TAILQ_EMPTY(&gpu->buffers.dying)) {
        error = gpu_drain(gpu);
        if (error)
            return error;
        gpu_allocator_trim(&gpu->allocator);
        error = gpu_memory_allocate(&gpu->allocator, heap, bytes, &memory);
    }
    if (error) {
        bool in_vram = heap == GPU_HEAP_VRAM || heap == GPU_HEAP_VRAM_VISIBLE;
        return FAIL(&gpu->base.failure, -ENOMEM, "cannot allocate %" PRIu64 " bytes of %s: %s",
                    bytes, in_vram ? "video memory" : "system memory for the GPU",
                    strerror(-error));
    }
    return gpu_buffer_adopt(gpu, &memory, heap, bytes, buffer);
}

static void discard(struct gpu *gpu, struct drv_buffer *buffer)
{
    struct gpu_buffers *buffers = &gpu->buffers;

    TAILQ_REMOVE(&buffers->live, buffer, link);
    if (buffer->wrapped)
        LIST_REMOVE(buffer, wrapped_link);
    if (is_idle(gpu, buffer)) {
        buffer_free(buffer);
    } else {
        TAILQ_INSERT_TAIL(&buffers->dying, buffer, link);
        buffers->dying_bytes += buffer->bytes;
    }
}

void gpu_buffer_release(struct gpu *gpu, struct drv_buffer *buffer)
{
    if (!buffer || --buffer->references)
        return;
    if (buffer->mirror) {
        discard(gpu, buffer->mirror);
        buffer->mirror = NULL;
    }
    discard(gpu, buffer);
}

static int check_size(struct gpu *gpu, uint64_t bytes)
{
    if (bytes == 0 || bytes > ABI_MAX_BUFFER_BYTES)
        return FAIL(&gpu->base.failure, -EINVAL,
                    "a buffer holds 1 to %" PRIu32 " bytes, not %" PRIu64, ABI_MAX_BUFFER_BYTES,
                    bytes);
    return 0;
}

int gpu_buffer_create(struct drv_device *device, uint64_t bytes, enum drv_placement placement,
                      struct drv_buffer **buffer)
{
    struct gpu *gpu = gpu_of(device);
    int error = check_size(gpu, bytes);
    if (error)
        return error;

    /* A small buffer may hold constants, which each launch reads: it needs cached memory. */
    bool small = bytes <= GPU_SMALL_BYTES;
    if (placement != DRV_LOCAL) {
        bool cached = small || placement == DRV_REMOTE_CACHED;
        return gpu_buffer_allocate(gpu, cached ? GPU_HEAP_GTT_CACHED : GPU_HEAP_GTT_COMBINED, bytes,
                                   buffer);
    }

    struct drv_buffer *new = NULL;
    error = gpu_buffer_allocate(gpu, GPU_HEAP_VRAM, bytes, &new);
    if (error)
        return error;
    error = small ? gpu_staging_attach(gpu, new) : 0;
    if (error) {
        gpu_buffer_release(gpu, new);
        return error;
    }
    *buffer = new;
    return 0;
}

static bool overlap(const struct drv_buffer *a, const struct drv_buffer *b)
{
    uintptr_t a_start = (uintptr_t)a->memory.host;
    uintptr_t b_start = (uintptr_t)b->memory.host;
    return a_start < b_start + b->bytes && b_start < a_start + a->bytes;
}

/* Work on one of two buffers that share bytes depends on work on the other. */
static void join_aliases(struct gpu_buffers *buffers, struct drv_buffer *new)
{
    struct gpu_usage *shared = &buffers->aliased_usage;

    for (struct drv_buffer *old = LIST_FIRST(&buffers->wrapped); old;
         old = LIST_NEXT(old, wrapped_link)) {
        if (!overlap(old, new))
            continue;
        shared->last_read = max_u64(shared->last_read, old->usage->last_read);
        shared->last_write = max_u64(shared->last_write, old->usage->last_write);
        old->usage = shared;
        new->usage = shared;
    }
}

static const char *why_not_pinned(int error)
{
    if (error == -ENODEV)
        return "this Linux was built without CONFIG_DRM_AMDGPU_USERPTR";
    if (error == -ENOMEM)
        return "it has no room for more system memory (amdgpu.gttsize)";
    return "they must all be ordinary memory that the program may write, as from malloc";
}

int gpu_buffer_wrap(struct drv_device *device, void *memory, uint64_t bytes,
                    struct drv_buffer **buffer)
{
    struct gpu *gpu = gpu_of(device);
    int error = gpu->queue.lost ? gpu_report_loss(gpu) : check_size(gpu, bytes);
    if (error)
        return error;

    struct gpu_memory pinned;
    error = gpu_memory_pin(&gpu->allocator, memory, bytes, &pinned);
    if (error)
        return FAIL(&device->failure, error == -ENOMEM ? -ENOMEM : -EINVAL,
                    "the GPU cannot use the %" PRIu64 " bytes at %p (%s): %s", bytes, memory,
                    strerror(-error), why_not_pinned(error));

    struct drv_buffer *new;
    error = gpu_buffer_adopt(gpu, &pinned, GPU_HEAP_GTT_CACHED, bytes, &new);
    if (error)
        return error;

    new->wrapped = true;
    new->mapped = true;
    gpu_buffer_review(new);
    join_aliases(&gpu->buffers, new);
    LIST_INSERT_HEAD(&gpu->buffers.wrapped, new, wrapped_link);
    *buffer = new;
    return 0;
}

/* Errors here lose the device, which the next call reports. */
void gpu_buffer_destroy(struct drv_device *device, struct drv_buffer *buffer)
{
    struct gpu *gpu = gpu_of(device);

    if (buffer->wrapped)
        gpu_wait_for_step(gpu, gpu_buffer_last_use(buffer));
    gpu_buffer_release(gpu, buffer);
    if (gpu->buffers.dying_bytes > DYING_BYTES_LIMIT)
        gpu_poll(device, device->last_ticket);
}

void gpu_describe_surface(const struct gpu *gpu, const struct drv_surface *surface,
                          struct drv_binding *binding)
{
    const struct drv_buffer *buffer = surface->buffer;
    uint32_t bytes = (uint32_t)(buffer->bytes - min_u64(surface->offset, buffer->bytes));

    drv_binding_describe(surface, bytes, binding);
    gpu_describe_memory(gpu->card.facts, buffer->memory.address + surface->offset, bytes,
                        surface->format, binding);
}

void gpu_bind(struct drv_device *device, const struct drv_surface *surface,
              struct drv_binding *binding)
{
    gpu_describe_surface(gpu_of(device), surface, binding);
    binding->layout = gpu_layout_number(&gpu_of(device)->layouts, binding);
}
