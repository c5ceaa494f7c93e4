/*
 * The short cut for a launch that is like the one before it: the same program and domain, and
 * buffers of the same layouts. Every instruction here counts. At the first surprise it hands over
 * to gpu_launch_afresh, which finds what was taken so far in the program's arguments.
 */
#include "descriptor.h"
#include "gpu.h"
#include "launch.h"

static inline bool take_constants(struct gpu_stream *stream, struct gpu_arguments *arguments,
                                  const struct drv_binding *const *bindings)
{
    for (struct gpu_use *use = arguments->constants; use != arguments->uses_end; use++) {
        const struct drv_binding *binding = bindings[use->slot];
        if (LIKELY(binding->buffer->capture.serial == use->capture_serial &&
                   gpu_stream_has_capture(stream, binding)))
            continue;
        if (!gpu_stream_can_capture(stream, binding->buffer))
            return false;
        arguments->changed |= gpu_stream_take_constants(stream, arguments, use, binding);
    }
    return true;
}

static inline bool take_buffer(struct gpu_arguments *arguments, struct gpu_use *use,
                               const struct drv_binding *binding, uint8_t access)
{
    uint32_t address = binding->words[GPU_DESCRIPTOR_ADDRESS_LOW];

    if (UNLIKELY((binding->buffer->needs_care & access) || binding->layout != use->source.layout))
        return false;
    if (address != use->source.address)
        arguments->changed |= gpu_source_take_address(&use->source, address);
    return true;
}

static inline bool take_buffers(struct gpu_arguments *arguments,
                                const struct drv_binding *const *bindings,
                                struct gpu_dependences *after)
{
    struct gpu_use *use = arguments->uses;

    for (; use != arguments->readers; use++) {
        const struct drv_binding *binding = bindings[use->slot];
        struct gpu_usage *usage = binding->buffer->usage;
        if (!take_buffer(arguments, use, binding, ABI_READ | ABI_WRITE))
            return false;
        after->written = max_u64(after->written, usage->last_write);
        after->read = max_u64(after->read, usage->last_read);
        use->stamp = &usage->last_write;
    }
    for (; use != arguments->constants; use++) {
        const struct drv_binding *binding = bindings[use->slot];
        struct gpu_usage *usage = binding->buffer->usage;
        if (!take_buffer(arguments, use, binding, ABI_READ))
            return false;
        after->written = max_u64(after->written, usage->last_write);
        use->stamp = &usage->last_read;
    }
    return true;
}

/* Descriptors lie too far apart for their addresses to share a packet. */
static inline uint32_t *emit_addresses(uint32_t *out, const uint32_t *words, unsigned long changed)
{
    for (; changed; changed &= changed - 1) {
        size_t word = (size_t)__builtin_ctzl(changed);
        *out++ = pm4_header(PM4_SET_SH_REG, 2);
        *out++ = gpu_argument_register((uint32_t)word);
        *out++ = words[word];
    }
    return out;
}

int gpu_launch(struct drv_device *device, const struct drv_launch *launch)
{
    struct gpu *gpu = gpu_of(device);
    struct gpu_stream *stream = &gpu->queue.stream;
    struct drv_program *program = launch->program;
    struct gpu_arguments *arguments = &program->arguments;
    struct gpu_dependences after = { 0 };

    if (UNLIKELY(stream->program != program ||
                 !gpu_stream_has_room(stream, program->whole.work, arguments->data_bytes) ||
                 !gpu_program_has_domain(launch) ||
                 !take_constants(stream, arguments, launch->bindings) ||
                 !take_buffers(arguments, launch->bindings, &after)))
        return gpu_launch_afresh(gpu, launch);

    uint32_t changed = arguments->changed;
    if (changed & GPU_CHANGED_TABLE) {
        uint64_t address = (uintptr_t)stream->data + stream->data_bias;
        if (UNLIKELY(gpu_table_layout(address) != arguments->table.layout))
            return gpu_launch_afresh(gpu, launch);
        gpu_stream_add_table(stream, arguments);
        changed |= gpu_source_take_address(&arguments->table, low_half(address));
    }
    arguments->changed = 0;

    gpu_stream_order(stream, after);
    gpu_stream_stamp(stream, arguments->uses, arguments->constants);
    uint32_t *out = emit_addresses(stream->cursor, arguments->words, changed % GPU_CHANGED_TABLE);
    gpu_stream_dispatch(stream, out, &program->whole);
    device->last_ticket++;
    return 0;
}
