/* Showing submissions to an observer. Buffers know when they were last used, so nothing is kept. */
#include "gpu.h"

#include <errno.h>
#include <stdlib.h>

void drv_radeon_observe(struct drv_device *device, struct drv_observer observer)
{
    struct gpu *gpu = gpu_of(device);

    gpu->observer = observer;
    gpu->allocator.hides_vram = false;
}

/* Returns `count` plus the number of regions found, which are stored unless `regions` is NULL. */
static uint32_t list_regions(const struct gpu_queue *queue, const struct gpu_buffer_list *buffers,
                             struct drv_region *regions, uint32_t count)
{
    for (struct drv_buffer *buffer = TAILQ_FIRST(buffers); buffer;
         buffer = TAILQ_NEXT(buffer, link)) {
        if (buffer == queue->data || gpu_buffer_last_use(buffer) < queue->first_step)
            continue;
        if (regions)
            regions[count] = (struct drv_region){
                .address = buffer->memory.address,
                .bytes = buffer->bytes,
                .in_vram = buffer->heap == GPU_HEAP_VRAM || buffer->heap == GPU_HEAP_VRAM_VISIBLE,
                .written = buffer->usage->last_write >= queue->first_step,
                .buffer = buffer,
            };
        count++;
    }
    return count;
}

static uint32_t list_all_regions(const struct gpu *gpu, struct drv_region *regions)
{
    const struct gpu_queue *queue = &gpu->queue;
    const uint8_t *data = queue->stream.data_end - GPU_BATCH_DATA_BYTES;
    uint32_t count = queue->stream.data > data;

    if (regions && count)
        regions[0] = (struct drv_region){
            .address = (uintptr_t)data + queue->stream.data_bias,
            .bytes = (uint64_t)(queue->stream.data - data),
            .in_vram = true,
            .buffer = queue->data,
        };
    count = list_regions(queue, &gpu->buffers.live, regions, count);
    return list_regions(queue, &gpu->buffers.dying, regions, count);
}

void gpu_observe_batch(struct gpu *gpu)
{
    const struct gpu_queue *queue = &gpu->queue;
    struct drv_region *regions = calloc(list_all_regions(gpu, NULL) + 1, sizeof(*regions));
    struct drv_submission submission = {
        .number = queue->submitted + 1,
        .last_ticket = gpu->base.last_ticket,
        .indirect_buffers = queue->ibs,
        .indirect_buffer_count = queue->ib_count,
        .regions = regions,
        .region_count = regions ? list_all_regions(gpu, regions) : 0,
    };

    gpu->observer.submitting(gpu->observer.context, &gpu->base, &submission);
    free(regions);
}

int drv_region_read(struct drv_device *device, const struct drv_region *region, const void **bytes)
{
    struct gpu *gpu = gpu_of(device);
    int error = gpu_wait_for_batches(gpu, gpu->queue.submitted);
    if (error)
        return error;

    struct gpu_memory *memory = &region->buffer->memory;
    error = gpu_memory_map(memory);
    if (error)
        return FAIL(&device->failure, -ENOMEM, "cannot map video memory: %s", strerror(-error));
    *bytes = memory->host + (region->address - memory->address);
    return 0;
}
