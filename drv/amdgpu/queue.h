/*
 * The device's one queue. Work collects in the open *batch*, which becomes one submission when it
 * is full or when somebody wants its results. queue.c fills and submits batches, fence.c finds out
 * what became of them, and pump.c submits those that were held back while the GPU was busy.
 */
#ifndef DRV_AMDGPU_QUEUE_H
#define DRV_AMDGPU_QUEUE_H

#include "bringup.h"
#include "stream.h"

#include <pthread.h>
#include <semaphore.h>

enum {
    GPU_BATCHES = 8,
    GPU_BATCH_DWORDS = 64 * 1024,
    /* Room for sixteen constant buffers of the largest size, and then some. */
    GPU_BATCH_DATA_BYTES = 20 * ABI_MAX_CONSTANT_BYTES,
    /* The kernel takes 125 on a compute ring. */
    GPU_BATCH_IBS = 64,
    /* With one submission running and one behind it, the GPU does not need a third yet. */
    GPU_ENOUGH_IN_FLIGHT = 2,
};

/* A submitted batch. */
struct gpu_batch {
    uint64_t sequence; /* The kernel's number, which the GPU writes to the fence. */
    uint64_t last_step;
    uint64_t last_ticket;
    uint64_t submit_time;
};

/* The arguments of a submission, most of which never change. */
struct gpu_request {
    /* The list, the fence, and then the indirect buffers. */
    struct drm_amdgpu_cs_chunk chunks[2 + GPU_BATCH_IBS];
    struct drm_amdgpu_bo_list_in list;
    struct drm_amdgpu_cs_chunk_fence fence;
    struct drm_amdgpu_cs_chunk_ib ibs[GPU_BATCH_IBS];
};

struct gpu_pump {
    pthread_t thread;
    sem_t wake;
    bool started;
    bool stopping;
    bool wanted; /* Somebody was told that the open batch will run. */
};

struct gpu_queue {
    struct gpu_stream stream;
    bool open;
    bool lost;

    /* Batch n has place n % GPU_BATCHES in each of these. */
    uint64_t submitted;
    uint64_t retired;
    struct gpu_batch batches[GPU_BATCHES];
    struct drv_buffer *commands;
    struct drv_buffer *data;

    /* The open batch. */
    uint64_t first_step;
    uint64_t flushed_step; /* Every cache was flushed after it. */
    uint32_t *ib_start;
    uint32_t ib_count;
    struct drv_indirect_buffer ibs[GPU_BATCH_IBS];
    uint32_t listed_count;
    uint32_t listed_capacity;
    struct drv_buffer **listed;
    struct drm_amdgpu_bo_list_entry *list_entries;

    amdgpu_context_handle context;
    amdgpu_bo_handle fence_object;
    struct gpu_request request;
    const _Atomic uint64_t *fence;
    uint64_t finished_ticket;
    uint64_t progress_time;   /* When a batch last finished. */
    uint64_t next_check_time; /* When a poll next asks the kernel. */
    uint64_t patience;        /* Nanoseconds without progress that lose the device. */
    /* If set, work runs a ticket at a time, and the GPU stores each finished ticket here. */
    struct drv_buffer *breadcrumb;

    uint32_t preamble_dwords; /* It is written once, at the start of each place in `commands`. */
    struct gpu_pump pump;
    struct failure loss;
};

/* ---- queue.c ---- */

/* After a failure, gpu_queue_destroy frees what was made. */
int gpu_queue_create(struct gpu *gpu);
void gpu_queue_destroy(struct gpu *gpu);
/* Submits the open batch, if there is one, and opens the next. */
int gpu_queue_open(struct gpu *gpu);
/* For a batch that has just been opened, and will hold no launch. */
void gpu_queue_skip_preamble(struct gpu_queue *queue);
/* Does what the step being reserved for needs, beyond staging, before it may use the buffer. */
int gpu_queue_admit(struct gpu *gpu, struct drv_buffer *buffer);
/* Has the reserved step run commands that lie elsewhere. */
void gpu_queue_call(struct gpu *gpu, struct drv_indirect_buffer commands, uint64_t work);
/* Gives the steps since the last ticket the next one. */
int gpu_queue_issue_ticket(struct gpu *gpu);
/* Submits the open batch, if there is one. A failure loses the device. */
int gpu_queue_submit(struct gpu *gpu);
/* Forgets the open batch, once it is submitted or can no longer be. */
void gpu_queue_close_batch(struct gpu_queue *queue);

/* ---- fence.c ---- */

/* A coarse monotonic clock, in nanoseconds. */
uint64_t gpu_now(void);
/* Marks the device as lost because the kernel gave this errno. Both return -ENODEV. */
int gpu_lose(struct gpu *gpu, int error) COLD;
int gpu_report_loss(struct gpu *gpu) COLD;
/* Notes which batches have finished. */
int gpu_retire(struct gpu *gpu);
/* Waits, with the lock held, until this many batches have finished. */
int gpu_wait_for_batches(struct gpu *gpu, uint64_t count);
/* Submits everything and waits for it, with the lock held. */
int gpu_drain(struct gpu *gpu);
/* These two release the lock. The second returns when the oldest batch ends, or soon anyway. */
int gpu_wait_for_step(struct gpu *gpu, uint64_t step);
int gpu_doze(struct gpu *gpu);

/* Operations of drv.h. */
int gpu_flush(struct drv_device *device);
int gpu_poll(struct drv_device *device, uint64_t ticket);
int gpu_wait(struct drv_device *device, uint64_t ticket);

/* ---- pump.c ---- */

/* Sees to it that the open batch runs: at once, unless the GPU has enough to do. */
int gpu_pump_request(struct gpu *gpu);
/* The lock is not held. */
void gpu_pump_stop(struct gpu *gpu);

/* ---- observe.c ---- */

/* Shows the open batch, which is complete, to the observer. */
void gpu_observe_batch(struct gpu *gpu) COLD;

#endif
