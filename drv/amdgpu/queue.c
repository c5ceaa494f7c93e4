#include "gpu.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define NANOSECONDS_PER_SECOND 1e9

enum {
    /* Well past the kernel's own timeout, which normally ends a hang first. */
    DEFAULT_PATIENCE_SECONDS = 600,
    /* A submission that finds no memory is tried each millisecond for a second, as RADV does. */
    MEMORY_RETRIES = 1000,
    MEMORY_RETRY_NANOSECONDS = 1000 * 1000,
    FIRST_LIST_CAPACITY = 16,
    /* A call ends one indirect buffer and adds one, and the end of the batch adds a third. */
    IBS_PER_CALL = 3,
};

enum chunk {
    LIST_CHUNK,
    FENCE_CHUNK,
    FIRST_IB_CHUNK,
};

/* ---- Setting up ---- */

static uint64_t patience_from_environment(void)
{
    const char *text = getenv("RECAL_GPU_TIMEOUT");
    double seconds = text ? strtod(text, NULL) : 0;

    if (!(seconds > 0))
        seconds = DEFAULT_PATIENCE_SECONDS;
    return seconds < UINT32_MAX ? (uint64_t)(seconds * NANOSECONDS_PER_SECOND) : UINT64_MAX;
}

/* The kernel wants one page of GTT. It writes there through its own address space. */
static int create_fence(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    struct amdgpu_bo_alloc_request request = {
        .alloc_size = (uint64_t)sysconf(_SC_PAGESIZE),
        .phys_alignment = GPU_PAGE_BYTES,
        .preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
    };
    void *page = NULL;

    int error = amdgpu_bo_alloc(gpu->card.handle, &request, &queue->fence_object);
    if (!error)
        error = amdgpu_bo_cpu_map(queue->fence_object, &page);
    if (!error)
        error = amdgpu_bo_export(queue->fence_object, amdgpu_bo_handle_type_kms,
                                 &queue->request.fence.handle);
    queue->fence = page;
    return error;
}

static struct drm_amdgpu_cs_chunk chunk_of(uint32_t id, const void *data, size_t bytes)
{
    return (struct drm_amdgpu_cs_chunk){
        .chunk_id = id,
        .length_dw = (uint32_t)(bytes / sizeof(uint32_t)),
        .chunk_data = (uintptr_t)data,
    };
}

static void init_request(struct gpu_request *request, uint32_t ring)
{
    request->list = (struct drm_amdgpu_bo_list_in){
        .operation = UINT32_MAX,
        .list_handle = UINT32_MAX,
        .bo_info_size = sizeof(struct drm_amdgpu_bo_list_entry),
    };
    request->chunks[LIST_CHUNK] =
        chunk_of(AMDGPU_CHUNK_ID_BO_HANDLES, &request->list, sizeof(request->list));
    request->chunks[FENCE_CHUNK] =
        chunk_of(AMDGPU_CHUNK_ID_FENCE, &request->fence, sizeof(request->fence));
    for (size_t i = 0; i < GPU_BATCH_IBS; i++) {
        request->ibs[i].ip_type = ring;
        request->chunks[FIRST_IB_CHUNK + i] =
            chunk_of(AMDGPU_CHUNK_ID_IB, &request->ibs[i], sizeof(request->ibs[i]));
    }
}

static uint32_t *commands_at(const struct gpu_queue *queue, size_t place)
{
    return (uint32_t *)queue->commands->memory.host + place * GPU_BATCH_DWORDS;
}

static uint32_t *next_buffer_start(const uint32_t *end)
{
    return (uint32_t *)(uintptr_t)align_up((uintptr_t)end, PM4_ADDRESS_ALIGNMENT);
}

static int create_commands(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    int error =
        gpu_buffer_allocate(gpu, GPU_HEAP_GTT_CACHED,
                            sizeof(uint32_t) * GPU_BATCHES * GPU_BATCH_DWORDS, &queue->commands);

    for (size_t place = 0; !error && place < GPU_BATCHES; place++) {
        uint32_t *start = commands_at(queue, place);
        queue->preamble_dwords = (uint32_t)(gpu_emit_preamble(start, &gpu->card) - start);
    }
    return error;
}

int gpu_queue_create(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;

    gpu_stream_init(&queue->stream, &gpu->card);
    init_request(&queue->request, gpu->card.ring);
    queue->patience = patience_from_environment();

    int error = amdgpu_cs_ctx_create(gpu->card.handle, &queue->context);
    if (!error)
        error = create_fence(gpu);
    if (error)
        return FAIL(&gpu->base.failure, error == -ENOMEM ? -ENOMEM : -EIO,
                    "cannot make a queue on %s: %s", gpu->base.adapter.node, strerror(-error));

    error = create_commands(gpu);
    /* In VRAM, because a launch can do nothing until it has read its table. */
    if (!error)
        error = gpu_buffer_allocate(gpu, GPU_HEAP_VRAM_VISIBLE,
                                    (uint64_t)GPU_BATCHES * GPU_BATCH_DATA_BYTES, &queue->data);

    const char *locate = getenv("RECAL_LOCATE_HANG");
    if (!error && locate && strcmp(locate, "1") == 0)
        error = gpu_buffer_allocate(gpu, GPU_HEAP_GTT_CACHED, sizeof(uint64_t), &queue->breadcrumb);
    return error;
}

void gpu_queue_destroy(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;

    if (queue->context)
        amdgpu_cs_ctx_free(queue->context);
    if (queue->fence_object)
        amdgpu_bo_free(queue->fence_object);
    gpu_buffer_release(gpu, queue->breadcrumb);
    gpu_buffer_release(gpu, queue->data);
    gpu_buffer_release(gpu, queue->commands);
    free(queue->listed);
    free(queue->list_entries);
}

/* ---- Filling a batch ---- */

int gpu_queue_open(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    struct gpu_stream *stream = &queue->stream;

    int error = queue->open ? gpu_queue_submit(gpu) : 0;
    if (!error && queue->submitted - queue->retired == GPU_BATCHES)
        error = gpu_wait_for_batches(gpu, queue->retired + 1);
    if (error || queue->lost)
        return gpu_report_loss(gpu);

    size_t place = queue->submitted % GPU_BATCHES;
    queue->open = true;
    queue->first_step = stream->step + 1;
    queue->ib_start = commands_at(queue, place);
    queue->ib_count = 0;

    stream->cursor = queue->ib_start + queue->preamble_dwords;
    /* Less a step's worth for what ends the batch. */
    stream->last_start = queue->ib_start + (GPU_BATCH_DWORDS - 2 * GPU_MAX_STEP_DWORDS);
    stream->data = queue->data->memory.host + place * GPU_BATCH_DATA_BYTES;
    stream->data_end = stream->data + GPU_BATCH_DATA_BYTES;
    stream->data_bias = queue->data->memory.address - (uintptr_t)queue->data->memory.host;
    stream->work_left = gpu_work_budget(&gpu->card);
    stream->epoch = ++stream->last_serial;
    /* Other programs share the ring, and with it the registers. */
    gpu_stream_forget_registers(stream);
    /* The preamble invalidates every cache, but the last submission may still be running. */
    stream->idle_step = max_u64(stream->idle_step, stream->finished_step);
    stream->visible_step = stream->idle_step;
    return 0;
}

void gpu_queue_skip_preamble(struct gpu_queue *queue)
{
    queue->ib_start = next_buffer_start(queue->stream.cursor);
    queue->stream.cursor = queue->ib_start;
}

static bool grow_list(struct gpu_queue *queue)
{
    uint32_t capacity = max_u32(2 * queue->listed_capacity, FIRST_LIST_CAPACITY);

    struct drv_buffer **listed = reallocarray(queue->listed, capacity, sizeof(void *));
    if (!listed)
        return false;
    queue->listed = listed;

    struct drm_amdgpu_bo_list_entry *entries =
        reallocarray(queue->list_entries, capacity, sizeof(*entries));
    if (!entries)
        return false;
    queue->list_entries = entries;
    queue->listed_capacity = capacity;
    return true;
}

int gpu_queue_admit(struct gpu *gpu, struct drv_buffer *buffer)
{
    struct gpu_queue *queue = &gpu->queue;

    if (buffer->wrapped && !buffer->listed) {
        if (queue->listed_count == queue->listed_capacity && !grow_list(queue))
            return FAIL(&gpu->base.failure, -ENOMEM, "no host memory for a list of buffers");
        queue->listed[queue->listed_count] = buffer;
        queue->list_entries[queue->listed_count++] =
            (struct drm_amdgpu_bo_list_entry){ .bo_handle = buffer->memory.pin.handle };
        buffer->listed = true;
    }
    if (buffer->past_cache && buffer->usage->last_write > queue->flushed_step) {
        gpu_stream_flush_caches(&queue->stream);
        queue->flushed_step = queue->stream.step;
    }
    buffer->past_cache = false;
    gpu_buffer_review(buffer);
    return 0;
}

static void end_indirect_buffer(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    const struct gpu_memory *memory = &queue->commands->memory;
    uint32_t *start = queue->ib_start;

    if (queue->stream.cursor == start)
        return;
    uint32_t *end = gpu_emit_padding(queue->stream.cursor, &gpu->card, start);
    queue->ibs[queue->ib_count++] = (struct drv_indirect_buffer){
        .address = memory->address + (uint64_t)((uint8_t *)start - memory->host),
        .dwords = start,
        .dword_count = (uint32_t)(end - start),
    };
    queue->ib_start = next_buffer_start(end);
    queue->stream.cursor = queue->ib_start;
}

/* Compute rings have no call packet, so the kernel is given the commands as one more buffer. */
void gpu_queue_call(struct gpu *gpu, struct drv_indirect_buffer commands, uint64_t work)
{
    struct gpu_queue *queue = &gpu->queue;

    end_indirect_buffer(gpu);
    queue->ibs[queue->ib_count++] = commands;
    queue->stream.work_left -= work;
    queue->stream.step++;
    gpu_stream_forget_registers(&queue->stream);
    if (queue->ib_count + IBS_PER_CALL > GPU_BATCH_IBS)
        queue->stream.work_left = 0;
}

int gpu_queue_issue_ticket(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;

    if (UNLIKELY(queue->lost))
        return gpu_report_loss(gpu);
    if (UNLIKELY(queue->breadcrumb)) {
        int error = gpu_queue_reserve(gpu, 1, 0);
        if (error)
            return error;
        gpu_stream_wait(&queue->stream);
        queue->stream.cursor =
            gpu_emit_store(queue->stream.cursor, &gpu->card, queue->breadcrumb->memory.address,
                           gpu->base.last_ticket + 1);
        queue->breadcrumb->usage->last_write = ++queue->stream.step;
    }
    gpu->base.last_ticket++;
    return 0;
}

/* ---- Submitting it ---- */

static int send_batch(struct gpu *gpu, uint64_t *sequence)
{
    struct gpu_queue *queue = &gpu->queue;
    struct gpu_request *request = &queue->request;
    uint32_t first = queue->listed_count ? LIST_CHUNK : FENCE_CHUNK;

    request->list.bo_number = queue->listed_count;
    request->list.bo_info_ptr = (uintptr_t)queue->list_entries;
    for (uint32_t i = 0; i < queue->ib_count; i++) {
        request->ibs[i].va_start = queue->ibs[i].address;
        request->ibs[i].ib_bytes = queue->ibs[i].dword_count * (uint32_t)sizeof(uint32_t);
    }
    return amdgpu_cs_submit_raw2(gpu->card.handle, queue->context, 0,
                                 (int)(FIRST_IB_CHUNK + queue->ib_count - first),
                                 &request->chunks[first], sequence);
}

static int send_batch_patiently(struct gpu *gpu, uint64_t *sequence)
{
    for (uint32_t retries = 0;; retries++) {
        int error = send_batch(gpu, sequence);
        if (LIKELY(error != -ENOMEM) || retries == MEMORY_RETRIES)
            return error;
        nanosleep(&(struct timespec){ .tv_nsec = MEMORY_RETRY_NANOSECONDS }, NULL);
    }
}

void gpu_queue_close_batch(struct gpu_queue *queue)
{
    for (uint32_t i = 0; i < queue->listed_count; i++) {
        queue->listed[i]->listed = false;
        gpu_buffer_review(queue->listed[i]);
    }
    queue->listed_count = 0;
    queue->open = false;
    queue->pump.wanted = false;
    /* Launches find no room, which keeps every other test off their path. */
    queue->stream.work_left = 0;
}

int gpu_queue_submit(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    struct gpu_stream *stream = &queue->stream;

    if (!queue->open)
        return queue->lost ? gpu_report_loss(gpu) : 0;

    /* Here the kernel flushes the caches ahead of its fence, while waves may still be writing. */
    if (gpu->card.facts->has_no_mec)
        gpu_stream_flush_caches(stream);
    end_indirect_buffer(gpu);
    if (UNLIKELY(gpu->observer.submitting)) {
        gpu_observe_batch(gpu);
        if (queue->lost)
            return gpu_report_loss(gpu);
    }

    struct gpu_batch *batch = &queue->batches[queue->submitted % GPU_BATCHES];
    batch->last_step = stream->step;
    batch->last_ticket = gpu->base.last_ticket;
    batch->submit_time = gpu_now();
    int error = send_batch_patiently(gpu, &batch->sequence);
    if (error)
        return gpu_lose(gpu, error);

    queue->submitted++;
    gpu_queue_close_batch(queue);
    return 0;
}
