/*
 * What became of submitted batches. The GPU writes each one's number to the user fence, which
 * costs nothing to read but carries no error. So the kernel is asked too: now and then while a
 * batch is pending, and about any batch that took long enough to have been killed.
 */
#include "gpu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define MICROSECONDS(count) (UINT64_C(1000) * (count))
#define MILLISECONDS(count) MICROSECONDS(UINT64_C(1000) * (count))

/* A short launch is over before an interrupt could have woken us. */
#define SPIN_TIME MICROSECONDS(50)
#define SLEEP_TIME MILLISECONDS(100)
#define CHECK_INTERVAL MILLISECONDS(20)
/* No kernel gives up on a job this soon. */
#define SUSPECT_AGE MILLISECONDS(500)

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * MILLISECONDS(1000) + (uint64_t)time.tv_nsec;
}

uint64_t gpu_now(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

static struct gpu_batch *batch_at(struct gpu_queue *queue, uint64_t number)
{
    return &queue->batches[number % GPU_BATCHES];
}

static uint64_t read_fence(const struct gpu_queue *queue)
{
    return atomic_load_explicit(queue->fence, memory_order_acquire);
}

/* Returns 0 if the kernel is done with the submission, DRV_PENDING, or its error. Needs no lock. */
static int ask_kernel(const struct gpu *gpu, uint64_t sequence, uint64_t timeout)
{
    struct amdgpu_cs_fence fence = {
        .context = gpu->queue.context,
        .ip_type = gpu->card.ring,
        .fence = sequence,
    };
    uint32_t done = 0;

    int error = amdgpu_cs_query_fence_status(&fence, timeout, 0, &done);
    if (error)
        return error;
    return done ? 0 : DRV_PENDING;
}

static uint64_t reset_flags(const struct gpu *gpu)
{
    uint64_t flags = 0;
    return amdgpu_cs_query_reset_state2(gpu->queue.context, &flags) ? 0 : flags;
}

/* ---- Losing the device ---- */

static const char *cause_of_loss(int error, uint64_t flags)
{
    if (error == -ETIMEDOUT)
        return "it made no progress for too long (RECAL_GPU_TIMEOUT gives the seconds)";
    if (error == -ETIME || error == -ENODATA || (flags & AMDGPU_CTX_QUERY2_FLAGS_GUILTY))
        return "a launch hung or ran past the job timeout (amdgpu.lockup_timeout), and Linux "
               "reset the GPU";
    if (error == -ECANCELED || (flags & AMDGPU_CTX_QUERY2_FLAGS_RESET))
        return "Linux reset the GPU";
    if (error == -ENOMEM)
        return "its buffers no longer fit in memory together";
    if (error == -EFAULT)
        return "user memory that it was given has been unmapped";
    return "Linux refused its work";
}

/* Operations are launches, copies, timestamps and replays, numbered by their tickets. */
static void describe_progress(struct gpu *gpu, char *text, size_t size)
{
    struct gpu_queue *queue = &gpu->queue;
    uint64_t finished = queue->finished_ticket;
    uint64_t last_suspect = gpu->base.last_ticket;

    if (queue->retired < queue->submitted)
        last_suspect = batch_at(queue, queue->retired)->last_ticket;
    if (queue->breadcrumb) {
        uint64_t stored;
        memcpy(&stored, queue->breadcrumb->memory.host, sizeof(stored));
        /* After killing a launch, the GPU may go on to the next. */
        finished = stored < last_suspect ? max_u64(finished, stored) : finished;
        last_suspect = stored < last_suspect ? finished + 1 : last_suspect;
    }

    int length = finished ? snprintf(text, size, "Launch %" PRIu64 " finished", finished)
                          : snprintf(text, size, "No launch is known to have finished");
    text += length;
    size -= (size_t)length;
    if (last_suspect > finished + 1)
        snprintf(text, size,
                 "; the first that did not is one of %" PRIu64 " to %" PRIu64
                 " (RECAL_LOCATE_HANG=1 tells which)",
                 finished + 1, last_suspect);
    else
        snprintf(text, size, "; launch %" PRIu64 " did not", finished + 1);
}

int gpu_lose(struct gpu *gpu, int error)
{
    struct gpu_queue *queue = &gpu->queue;
    uint64_t flags = reset_flags(gpu);
    char progress[FAILURE_TEXT_SIZE / 4];

    describe_progress(gpu, progress, sizeof(progress));
    failure_print(&queue->loss, "the device is lost (%s): %s%s. %s. Close it and open it again",
                  strerror(-error), cause_of_loss(error, flags),
                  flags & AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST ? ", which erased video memory" : "",
                  progress);
    queue->lost = true;
    gpu_queue_close_batch(queue);
    gpu_buffers_reap(gpu);
    return gpu_report_loss(gpu);
}

int gpu_report_loss(struct gpu *gpu)
{
    gpu->base.failure = gpu->queue.loss;
    return -ENODEV;
}

/* ---- Retiring batches ---- */

/* When Linux kills the waves of a hung job, the job goes on to write its fence. */
COLD static int confirm(struct gpu *gpu, const struct gpu_batch *batch)
{
    int result = ask_kernel(gpu, batch->sequence, SLEEP_TIME);
    if (result < 0)
        return gpu_lose(gpu, result);
    if (reset_flags(gpu) & (AMDGPU_CTX_QUERY2_FLAGS_GUILTY | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST))
        return gpu_lose(gpu, -ECANCELED);
    return 0;
}

int gpu_retire(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    uint64_t fence = read_fence(queue);

    if (UNLIKELY(queue->lost))
        return gpu_report_loss(gpu);
    for (; queue->retired < queue->submitted; queue->retired++) {
        const struct gpu_batch *batch = batch_at(queue, queue->retired);
        if (batch->sequence > fence)
            break;
        queue->progress_time = gpu_now();
        if (UNLIKELY(queue->progress_time - batch->submit_time > SUSPECT_AGE) &&
            confirm(gpu, batch))
            return -ENODEV;
        queue->stream.finished_step = batch->last_step;
        queue->finished_ticket = batch->last_ticket;
    }
    /* An empty launch has a ticket but is in no batch. */
    if (queue->retired == queue->submitted && !queue->open)
        queue->finished_ticket = gpu->base.last_ticket;
    if (!TAILQ_EMPTY(&gpu->buffers.dying))
        gpu_buffers_reap(gpu);
    return 0;
}

/* Finds out whether the oldest pending batch can still finish. */
static int check_oldest(struct gpu *gpu)
{
    struct gpu_queue *queue = &gpu->queue;
    const struct gpu_batch *batch = batch_at(queue, queue->retired);
    int result = ask_kernel(gpu, batch->sequence, 0);
    uint64_t now = gpu_now();

    queue->next_check_time = now + CHECK_INTERVAL;
    if (result < 0)
        return gpu_lose(gpu, result);
    /* The user fence is written first, so a job that ended without it was skipped. */
    if (result == 0)
        return read_fence(queue) < batch->sequence ? gpu_lose(gpu, -ECANCELED) : gpu_retire(gpu);
    if (now - max_u64(batch->submit_time, queue->progress_time) > queue->patience)
        return gpu_lose(gpu, -ETIMEDOUT);
    return 0;
}

/* ---- Waiting ---- */

static bool spin_until(const struct gpu_queue *queue, uint64_t sequence)
{
    uint64_t deadline = read_clock(CLOCK_MONOTONIC) + SPIN_TIME;

    while (read_fence(queue) < sequence) {
        if (read_clock(CLOCK_MONOTONIC) > deadline)
            return false;
    }
    return true;
}

/* Sleeps until the oldest batch ends, or for SLEEP_TIME. `lock`, if any, is released meanwhile. */
static int sleep_on_oldest(struct gpu *gpu, struct lock *lock, bool spin)
{
    struct gpu_queue *queue = &gpu->queue;
    uint64_t oldest = queue->retired;
    uint64_t sequence = batch_at(queue, oldest)->sequence;
    int result = 0;

    if (lock)
        lock_release(lock);
    if (!spin || !spin_until(queue, sequence))
        result = ask_kernel(gpu, sequence, SLEEP_TIME);
    if (lock)
        lock_acquire(lock);

    if (result < 0 && !queue->lost)
        return gpu_lose(gpu, result);
    int error = gpu_retire(gpu);
    return error || queue->retired > oldest ? error : check_oldest(gpu);
}

static int wait_for_batches(struct gpu *gpu, uint64_t count, struct lock *lock)
{
    int error = gpu_retire(gpu);
    while (!error && gpu->queue.retired < count)
        error = sleep_on_oldest(gpu, lock, true);
    return error;
}

int gpu_wait_for_batches(struct gpu *gpu, uint64_t count)
{
    return wait_for_batches(gpu, count, NULL);
}

int gpu_doze(struct gpu *gpu)
{
    return sleep_on_oldest(gpu, gpu->base.lock, false);
}

int gpu_drain(struct gpu *gpu)
{
    int error = gpu_queue_submit(gpu);
    return error ? error : wait_for_batches(gpu, gpu->queue.submitted, NULL);
}

/* How many batches must finish for a step and a ticket to; one more than were submitted if none. */
static uint64_t batches_through(struct gpu_queue *queue, uint64_t step, uint64_t ticket)
{
    uint64_t number = queue->retired;
    while (number < queue->submitted && (batch_at(queue, number)->last_step < step ||
                                         batch_at(queue, number)->last_ticket < ticket))
        number++;
    return number + 1;
}

static int wait_through(struct gpu *gpu, uint64_t step, uint64_t ticket)
{
    struct gpu_queue *queue = &gpu->queue;

    if (step <= queue->stream.finished_step && ticket <= queue->finished_ticket)
        return queue->lost ? gpu_report_loss(gpu) : 0;

    uint64_t count = batches_through(queue, step, ticket);
    int error = count > queue->submitted ? gpu_queue_submit(gpu) : 0;
    return error ? error : wait_for_batches(gpu, min_u64(count, queue->submitted), gpu->base.lock);
}

int gpu_wait_for_step(struct gpu *gpu, uint64_t step)
{
    return wait_through(gpu, step, 0);
}

int gpu_wait(struct drv_device *device, uint64_t ticket)
{
    return wait_through(gpu_of(device), 0, ticket);
}

int gpu_flush(struct drv_device *device)
{
    struct gpu *gpu = gpu_of(device);
    int error = gpu_retire(gpu);
    return error || !gpu->queue.open ? error : gpu_pump_request(gpu);
}

int gpu_poll(struct drv_device *device, uint64_t ticket)
{
    struct gpu *gpu = gpu_of(device);
    struct gpu_queue *queue = &gpu->queue;

    int error = gpu_retire(gpu);
    if (error || ticket <= queue->finished_ticket)
        return error;

    if (queue->open && batches_through(queue, 0, ticket) > queue->submitted) {
        error = gpu_pump_request(gpu);
    } else if (queue->retired < queue->submitted) {
        uint64_t now = gpu_now();
        uint64_t age = now - batch_at(queue, queue->retired)->submit_time;
        if (now >= queue->next_check_time && age >= CHECK_INTERVAL)
            error = check_oldest(gpu);
    }
    if (error)
        return error;
    return ticket <= queue->finished_ticket ? 0 : DRV_PENDING;
}
