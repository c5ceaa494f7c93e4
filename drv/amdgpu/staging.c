#include "staging.h"

#include "copy.h"
#include "gpu.h"

#include <errno.h>

static void set_current(struct drv_buffer *buffer, enum gpu_current_side side)
{
    buffer->current = side;
    gpu_buffer_review(buffer);
}

static int copy_whole(struct gpu *gpu, struct drv_buffer *source, struct drv_buffer *destination)
{
    struct drv_copy copy = {
        .source = source,
        .destination = destination,
        .row_bytes = source->bytes,
        .rows = 1,
    };
    return gpu_copy_queue(gpu, &copy);
}

int gpu_staging_attach(struct gpu *gpu, struct drv_buffer *buffer)
{
    int error = gpu_buffer_allocate(gpu, GPU_HEAP_GTT_CACHED, buffer->bytes, &buffer->mirror);
    if (error)
        return error;

    buffer->mirror->mapped = true;
    if (buffer->usage->last_write)
        set_current(buffer, GPU_VRAM_CURRENT);
    else
        set_current(buffer, buffer->memory.recycled ? GPU_MIRROR_CURRENT : GPU_BOTH_CURRENT);
    return 0;
}

int gpu_staging_enter_vram(struct gpu *gpu, struct drv_buffer *buffer, uint32_t access)
{
    if (!buffer->mirror)
        return 0;

    if (buffer->current == GPU_MIRROR_CURRENT) {
        int error = copy_whole(gpu, buffer->mirror, buffer);
        if (error || buffer->mapped)
            return error;
        set_current(buffer, GPU_BOTH_CURRENT);
    }
    if (access & ABI_WRITE)
        set_current(buffer, GPU_VRAM_CURRENT);
    return 0;
}

int gpu_staging_leave_vram(struct gpu *gpu, struct drv_buffer *buffer, uint32_t access)
{
    if (buffer->mirror && buffer->mapped && (access & ABI_WRITE))
        return copy_whole(gpu, buffer, buffer->mirror);
    return 0;
}

int gpu_staging_prepare(struct gpu *gpu, struct drv_buffer *buffer, uint32_t access,
                        struct drv_buffer **side)
{
    bool uses_mirror = buffer->mirror && buffer->mapped;

    *side = uses_mirror ? buffer->mirror : buffer;
    return uses_mirror ? 0 : gpu_staging_enter_vram(gpu, buffer, access);
}

void gpu_staging_overwrite(struct drv_buffer *buffer)
{
    if (buffer->mirror && !buffer->mapped)
        set_current(buffer, GPU_VRAM_CURRENT);
}

/*
 * A small BAR cannot show the buffer. A large one can, but the CPU reads through it uncached, so
 * a buffer that kernels have filled is better off with a mirror too.
 */
COLD static int map_first_time(struct gpu *gpu, struct drv_buffer *buffer)
{
    if (gpu->has_small_bar || buffer->usage->last_write)
        return gpu_staging_attach(gpu, buffer);

    int error = gpu_memory_map(&buffer->memory);
    if (error)
        return FAIL(&gpu->base.failure, -ENOMEM, "cannot map video memory: %s", strerror(-error));
    buffer->heap = GPU_HEAP_VRAM_VISIBLE;
    return 0;
}

int gpu_buffer_map(struct drv_device *device, struct drv_buffer *buffer, void **memory)
{
    struct gpu *gpu = gpu_of(device);
    int error = 0;

    if (UNLIKELY(gpu->queue.lost))
        return gpu_report_loss(gpu);
    if (UNLIKELY(buffer->heap == GPU_HEAP_VRAM && !buffer->mirror))
        error = map_first_time(gpu, buffer);
    if (UNLIKELY(!error && buffer->current == GPU_VRAM_CURRENT))
        error = copy_whole(gpu, buffer, buffer->mirror);
    if (error)
        return error;

    /* Before sleeping, so that what other threads queue meanwhile goes to the mirror. */
    buffer->mapped = true;
    buffer->capture.serial = 0;
    set_current(buffer, buffer->mirror ? GPU_MIRROR_CURRENT : GPU_BOTH_CURRENT);

    const struct drv_buffer *side = buffer->mirror ? buffer->mirror : buffer;
    *memory = side->memory.host;
    if (LIKELY(gpu_buffer_last_use(side) <= gpu->queue.stream.finished_step))
        return 0;
    return gpu_wait_for_step(gpu, gpu_buffer_last_use(side));
}

int gpu_buffer_unmap(struct drv_device *device, struct drv_buffer *buffer)
{
    (void)device;
    buffer->mapped = buffer->wrapped;
    if (!buffer->mirror)
        gpu_buffer_review(buffer);
    return 0;
}
