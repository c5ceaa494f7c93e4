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
    /* Numbers go to captures and, whenever the data starts over, to the epoch. */
    uint64_t last_serial;
    uint64_t epoch;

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
void gpu_stream_wait(struct gpu_stream *stream);
/* Waits, and writes back and invalidates every cache. */
void gpu_stream_flush_caches(struct gpu_stream *stream);

/* Writes the program's `whole` piece, for which there is room, unless a buffer needs care. */
bool gpu_stream_try_launch(struct gpu_stream *stream, const struct drv_launch *launch);
/* Writes any piece. The caller has set the launch's domain, made room, and cared for its buffers.
 */
void gpu_stream_piece(struct gpu_stream *stream, const struct drv_launch *launch,
                      const struct gpu_piece *piece);

/* Captures them, if need be, and points the use at the copy. Returns bits for `changed`. */
uint32_t gpu_stream_take_constants(struct gpu_stream *stream, struct gpu_arguments *arguments,
                                   struct gpu_use *use, const struct drv_binding *binding);

static inline bool gpu_stream_has_room(const struct gpu_stream *stream, uint64_t work,
                                       uint32_t data_bytes)
{
    return work <= stream->work_left && stream->cursor <= stream->last_start &&
           (uintptr_t)stream->data + data_bytes <= (uintptr_t)stream->data_end;
}

/*
 * Writes the least barrier that will do, which may be none. Where all compute units share L2 it is
 * left alone, as in radeonsi's si_memory_barrier.
 */
static inline void gpu_stream_order(struct gpu_stream *stream, struct gpu_dependences dependences)
{
    uint32_t *out = stream->cursor;

    if (dependences.written > stream->visible_step) {
        memcpy(out, stream->barrier, sizeof(stream->barrier));
        stream->cursor = out + stream->barrier_dwords;
        stream->idle_step = stream->step;
        stream->visible_step = stream->step;
    } else if (dependences.read > stream->idle_step) {
        stream->idle_step = stream->step;
        stream->cursor = gpu_emit_wait(out);
    }
}

static inline uint32_t gpu_argument_register(uint32_t word)
{
    return pm4_sh_offset(COMPUTE_USER_DATA_0) + ABI_FIRST_ARGUMENT_SGPR + word;
}

static inline void gpu_stream_dispatch(struct gpu_stream *stream, uint32_t *out,
                                       const struct gpu_piece *piece)
{
    memcpy(out, piece->packet, sizeof(piece->packet));
    stream->cursor = out + PM4_DISPATCH_DWORDS;
    stream->work_left -= piece->work;
}

/* Whether the stream's data holds the binding's constants as they stand. */
static inline bool gpu_stream_has_capture(const struct gpu_stream *stream,
                                          const struct drv_binding *binding)
{
    const struct drv_buffer *buffer = binding->buffer;
    return buffer->capture.serial > stream->epoch && buffer->capture.offset == binding->offset &&
           buffer->capture.last_write == buffer->usage->last_write;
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

/* The same for a table. Tables are short, so this beats calling memcpy. */
static inline uint64_t gpu_stream_add_table(struct gpu_stream *stream,
                                            const struct gpu_arguments *arguments)
{
    const uint8_t *table = (const uint8_t *)&arguments->words[GPU_TABLE_START];
    size_t bytes = arguments->table_bytes;
    uint8_t *data = stream->data;

    stream->data += bytes;
    memcpy(data, table, GPU_DATA_ALIGNMENT);
    for (size_t at = GPU_DATA_ALIGNMENT; UNLIKELY(at < bytes); at += GPU_DATA_ALIGNMENT)
        memcpy(data + at, table + at, GPU_DATA_ALIGNMENT);
    return (uintptr_t)data + stream->data_bias;
}

static inline uint64_t gpu_table_layout(uint64_t address)
{
    return address | UINT32_MAX;
}

/* Starts the next step, and records it in the buffers of these uses. */
static inline void gpu_stream_stamp(struct gpu_stream *stream, const struct gpu_use *use,
                                    const struct gpu_use *end)
{
    uint64_t step = ++stream->step;

    for (; use != end; use++)
        *use->stamp = step;
}

#endif
