/*
 * Writing one launch to a stream. Every instruction here is paid for at each launch, so it is all
 * inlined into its two callers, and the rarer turns are in stream.c.
 */
#ifndef DRV_AMDGPU_STREAM_LAUNCH_H
#define DRV_AMDGPU_STREAM_LAUNCH_H

#include "descriptor.h"
#include "stream.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Sends the state and arguments of another program, or of this one with new layouts. */
uint32_t *gpu_launch_emit_anew(uint32_t *out, struct gpu_stream *stream,
                               struct drv_program *program, uint32_t changed);
/* Takes the descriptor of the buffer's capture. Returns bits for `changed`. */
uint32_t gpu_launch_take_constants(struct gpu_arguments *arguments, struct gpu_use *use,
                                   const struct drv_binding *binding, uint64_t layout);

static inline uint32_t gpu_argument_register(uint32_t word)
{
    return pm4_sh_offset(COMPUTE_USER_DATA_0) + ABI_FIRST_ARGUMENT_SGPR + word;
}

/* All compute units share L2, so it is left alone, as in radeonsi's si_memory_barrier. */
ALWAYS_INLINE uint32_t *gpu_launch_order(struct gpu_stream *stream, uint32_t *out,
                                         struct gpu_dependences dependences)
{
    if (dependences.written > stream->visible_step) {
        stream->idle_step = stream->step;
        stream->visible_step = stream->step;
        memcpy(out, stream->barrier, sizeof(stream->barrier));
        return out + stream->barrier_dwords;
    }
    if (dependences.read > stream->idle_step) {
        stream->idle_step = stream->step;
        return gpu_emit_wait(out);
    }
    return out;
}

/* For a source whose layout is the same as last time. Returns bits for `changed`. */
ALWAYS_INLINE uint32_t gpu_launch_take_address(struct gpu_source *source, uint32_t address)
{
    if (address == source->address)
        return 0;
    source->address = address;
    *source->address_word = address;
    return source->address_bit;
}

ALWAYS_INLINE uint32_t gpu_launch_take_binding(struct gpu_arguments *arguments, struct gpu_use *use,
                                               const struct drv_binding *binding)
{
    if (UNLIKELY(binding->layout != use->source.layout))
        return gpu_arguments_take(arguments, &use->source, binding->words, binding->layout);
    return gpu_launch_take_address(&use->source, binding->words[GPU_DESCRIPTOR_ADDRESS_LOW]);
}

/* A capture's layout is its length and the high half of its address, apart from any binding's. */
ALWAYS_INLINE uint32_t gpu_launch_capture(struct gpu_stream *stream,
                                          struct gpu_arguments *arguments, struct gpu_use *use,
                                          const struct drv_binding *binding)
{
    struct drv_buffer *buffer = binding->buffer;
    struct gpu_capture *capture = &buffer->capture;
    uint32_t bytes = gpu_constant_bytes(use, binding);

    if (capture->epoch != stream->epoch || capture->offset != binding->offset ||
        capture->bytes < bytes) {
        capture->epoch = buffer->mapped ? 0 : stream->epoch;
        capture->offset = binding->offset;
        capture->bytes = bytes;
        capture->address =
            gpu_stream_add_data(stream, buffer->readable->memory.host + binding->offset, bytes);
    }

    uint64_t layout = ~(capture->address | UINT32_MAX) | bytes;
    if (UNLIKELY(layout != use->source.layout))
        return gpu_launch_take_constants(arguments, use, binding, layout);
    return gpu_launch_take_address(&use->source, low_half(capture->address));
}

/* Copies the table to the stream's data. Returns bits for `changed`. */
ALWAYS_INLINE uint32_t gpu_launch_write_table(struct gpu_stream *stream,
                                              struct gpu_arguments *arguments)
{
    const uint8_t *table = (const uint8_t *)&arguments->words[GPU_TABLE_START];
    size_t bytes = arguments->table_bytes;
    uint8_t *data = stream->data;
    uint64_t address = (uintptr_t)data + stream->data_bias;

    stream->data = data + bytes;
    do {
        bytes -= GPU_DATA_ALIGNMENT;
        memcpy(data + bytes, table + bytes, GPU_DATA_ALIGNMENT);
    } while (bytes);

    uint64_t layout = address | UINT32_MAX;
    if (UNLIKELY(layout != arguments->table.layout))
        return gpu_arguments_take(arguments, &arguments->table,
                                  (const uint32_t[]){ low_half(address), high_half(address) },
                                  layout);
    *arguments->table.address_word = low_half(address);
    return arguments->table.address_bit;
}

ALWAYS_INLINE uint32_t *gpu_launch_emit_arguments(uint32_t *out, struct gpu_stream *stream,
                                                  struct drv_program *program)
{
    struct gpu_arguments *arguments = &program->arguments;
    uint32_t changed = arguments->changed;

    arguments->changed = 0;
    if (UNLIKELY(stream->program != program || (changed & GPU_CHANGED_LAYOUT)))
        return gpu_launch_emit_anew(out, stream, program, changed);

    /* Only addresses have changed, and they lie too far apart to share a packet. */
    if (changed & GPU_CHANGED_TABLE)
        changed |= gpu_launch_write_table(stream, arguments);
    const uint32_t *words = arguments->words;
    for (changed &= GPU_CHANGED_TABLE - 1; changed; changed &= changed - 1) {
        uint32_t word = (uint32_t)__builtin_ctz(changed);
        *out++ = pm4_header(PM4_SET_SH_REG, 2);
        *out++ = gpu_argument_register(word);
        *out++ = words[word];
    }
    return out;
}

/* Takes the bindings' words, and finds what the launch must come after. */
ALWAYS_INLINE bool gpu_launch_take_uses(struct gpu_stream *stream, const struct drv_launch *launch,
                                        bool cared_for, struct gpu_dependences *after)
{
    struct gpu_arguments *arguments = &launch->program->arguments;
    const struct drv_binding *const *bindings = launch->bindings;
    struct gpu_use *use = arguments->uses;

    for (; use != arguments->readers; use++) {
        const struct drv_binding *binding = bindings[use->slot];
        struct gpu_usage *usage = binding->buffer->usage;
        if (UNLIKELY(!cared_for && binding->buffer->needs_care))
            return false;
        after->written = max_u64(after->written, usage->last_write);
        after->read = max_u64(after->read, usage->last_read);
        use->stamp = &usage->last_write;
        arguments->changed |= gpu_launch_take_binding(arguments, use, binding);
    }
    for (; use != arguments->uses_end; use++) {
        const struct drv_binding *binding = bindings[use->slot];
        if (use >= arguments->constants && gpu_stream_can_capture(stream, binding->buffer)) {
            use->stamp = &stream->step;
            arguments->changed |= gpu_launch_capture(stream, arguments, use, binding);
            continue;
        }

        struct gpu_usage *usage = binding->buffer->usage;
        if (UNLIKELY(!cared_for && (binding->buffer->needs_care & ABI_READ)))
            return false;
        after->written = max_u64(after->written, usage->last_write);
        use->stamp = &usage->last_read;
        arguments->changed |= gpu_launch_take_binding(arguments, use, binding);
    }
    return true;
}

/* Writes no packet, and returns false, if a buffer needs care that it has not had. */
ALWAYS_INLINE bool gpu_launch_write(struct gpu_stream *stream, const struct drv_launch *launch,
                                    const struct gpu_piece *piece, bool cared_for)
{
    struct drv_program *program = launch->program;
    struct gpu_dependences after = { 0 };

    if (!gpu_launch_take_uses(stream, launch, cared_for, &after))
        return false;

    uint32_t *out = gpu_launch_order(stream, stream->cursor, after);
    uint64_t step = ++stream->step;
    const struct gpu_use *end = program->arguments.uses_end;
    for (const struct gpu_use *use = program->arguments.uses; use != end; use++)
        *use->stamp = step;

    out = gpu_launch_emit_arguments(out, stream, program);
    memcpy(out, piece->packet, sizeof(piece->packet));
    stream->cursor = out + PM4_DISPATCH_DWORDS;
    stream->work_left -= piece->work;
    return true;
}

#endif
