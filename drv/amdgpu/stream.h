/*
 * Writing launches as packets, for the queue and for recordings alike.
 *
 * Every dispatch is a *step*, and every buffer remembers the last steps that read and wrote it.
 * The stream remembers how far its barriers reach, so a launch gets one only if it depends on a
 * later step than that. It also remembers what the registers hold, and sends only what differs.
 */
#ifndef DRV_AMDGPU_STREAM_H
#define DRV_AMDGPU_STREAM_H

#include "packets.h"
#include "program.h"

enum {
    /* More than any one step writes, with the padding that may follow it. */
    GPU_MAX_STEP_DWORDS = 160,
};

struct gpu_stream {
    uint32_t *cursor;
    uint32_t *last_start; /* The last place where a step surely fits. */
    /* Tables and captured constants. The CPU never reads them back. */
    uint8_t *data;
    uint8_t *data_end;
    uint64_t data_bias; /* GPU address minus CPU address. */
    uint64_t work_left;
    uint64_t epoch; /* New whenever the data starts over. No two streams have the same. */

    uint64_t step;          /* The last one written. */
    uint64_t idle_step;     /* It will have finished before anything written from now on starts. */
    uint64_t visible_step;  /* Likewise, and no cache will hide what it wrote. */
    uint64_t finished_step; /* The GPU has reported it done. */

    const struct drv_program *program; /* The registers hold what its last launch set. */
    bool state_known;
    struct gpu_program_state state;
    uint64_t scratch_address;

    const struct gpu_card *card;
    bool recorded; /* It is run later, so its steps are not the queue's. */
    uint32_t barrier[GPU_MAX_BARRIER_DWORDS];
    uint32_t barrier_dwords;
};

/* The latest steps that some work must come after. */
struct gpu_dependences {
    uint64_t written; /* It wrote what the work uses. */
    uint64_t read;    /* It read what the work writes. */
};

void gpu_stream_init(struct gpu_stream *stream, const struct gpu_card *card);
/* For when other packets may have changed the registers. */
void gpu_stream_forget_registers(struct gpu_stream *stream);
/* Writes the least barrier that will do, which may be none. */
void gpu_stream_order(struct gpu_stream *stream, struct gpu_dependences dependences);
void gpu_stream_wait(struct gpu_stream *stream);
/* Waits, and writes back and invalidates every cache. */
void gpu_stream_flush_caches(struct gpu_stream *stream);

/* Writes one piece of a launch. The caller has set its domain, made room, and cared for buffers. */
void gpu_stream_piece(struct gpu_stream *stream, const struct drv_launch *launch,
                      const struct gpu_piece *piece);

static inline bool gpu_stream_has_room(const struct gpu_stream *stream, uint64_t work,
                                       uint32_t data_bytes)
{
    return work <= stream->work_left && stream->cursor <= stream->last_start &&
           data_bytes <= stream->data_end - stream->data;
}

/* Whether the CPU can read the buffer as it will stand at this point of the stream. */
static inline bool gpu_stream_can_capture(const struct gpu_stream *stream,
                                          const struct drv_buffer *buffer)
{
    return buffer->readable && buffer->readable->usage->last_write <= stream->finished_step;
}

/* Copies bytes to the stream's data, and gives their GPU address. */
static inline uint64_t gpu_stream_add_data(struct gpu_stream *stream, const void *from,
                                           uint32_t bytes)
{
    uint8_t *data = stream->data;

    stream->data += align_up(bytes, GPU_DATA_ALIGNMENT);
    return (uintptr_t)memcpy(data, from, bytes) + stream->data_bias;
}

#endif
