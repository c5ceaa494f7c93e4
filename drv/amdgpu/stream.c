#include "stream.h"

#include "descriptor.h"

/* In word 1 of the scratch descriptor, up to gfx10.3. */
#define SCRATCH_SWIZZLE_ENABLE UINT32_C(0x80000000)

void gpu_stream_init(struct gpu_stream *stream, const struct gpu_card *card)
{
    const struct gpu_generation *facts = card->facts;
    uint32_t actions =
        card->quirks & GPU_QUIRK_SEPARATE_L2S ? facts->invalidate_all : facts->invalidate_shader;
    uint32_t *end = gpu_emit_barrier(stream->barrier, card, actions);

    stream->card = card;
    stream->barrier_dwords = (uint32_t)(end - stream->barrier);
    gpu_stream_forget_registers(stream);
}

void gpu_stream_forget_registers(struct gpu_stream *stream)
{
    stream->program = NULL;
    stream->state_known = false;
    stream->scratch_address = 0;
}

/* ---- Barriers ---- */

void gpu_stream_wait(struct gpu_stream *stream)
{
    if (stream->idle_step < stream->step)
        stream->cursor = gpu_emit_wait(stream->cursor);
    stream->idle_step = stream->step;
}

void gpu_stream_flush_caches(struct gpu_stream *stream)
{
    stream->cursor =
        gpu_emit_barrier(stream->cursor, stream->card, stream->card->facts->invalidate_all);
    stream->idle_step = stream->step;
    stream->visible_step = stream->step;
}

/* ---- Program state ---- */

static uint32_t *emit_scratch(uint32_t *out, const struct gpu_card *card,
                              const struct gpu_scratch *scratch)
{
    uint64_t address = scratch->buffer->memory.address;
    uint64_t shifted = address >> PM4_ADDRESS_SHIFT;

    if (card->quirks & GPU_QUIRK_SCRATCH_BASE)
        out = PM4_SET_SH(out, COMPUTE_DISPATCH_SCRATCH_BASE_LO, low_half(shifted),
                         high_half(shifted));
    else
        out = PM4_SET_SH(out, COMPUTE_USER_DATA_0, low_half(address),
                         high_half(address) | SCRATCH_SWIZZLE_ENABLE);
    return PM4_SET_SH(out, COMPUTE_TMPRING_SIZE, scratch->ring_size);
}

static uint32_t *emit_state(uint32_t *out, const struct gpu_stream *stream,
                            const struct gpu_program_state *new)
{
    const struct gpu_program_state *old = &stream->state;
    uint32_t rsrc3_register = stream->card->facts->rsrc3_register;
    bool all = !stream->state_known;

    if (all || new->rsrc[0] != old->rsrc[0] || new->rsrc[1] != old->rsrc[1])
        out = PM4_SET_SH(out, COMPUTE_PGM_RSRC1, new->rsrc[0], new->rsrc[1]);
    if (rsrc3_register && (all || new->rsrc[2] != old->rsrc[2]))
        out = PM4_SET_SH(out, rsrc3_register, new->rsrc[2]);
    if (all || memcmp(new->group_size, old->group_size, sizeof(new->group_size)) != 0)
        out = PM4_SET_SH(out, COMPUTE_NUM_THREAD_X, new->group_size[0], new->group_size[1],
                         new->group_size[2]);
    if (all || new->resource_limits != old->resource_limits)
        out = PM4_SET_SH(out, COMPUTE_RESOURCE_LIMITS, new->resource_limits);
    return out;
}

/*
 * Code and scratch are marked as used here only. That keeps them alive long enough, because the
 * GPU reports whole batches as finished, and each batch selects its programs anew.
 */
static uint32_t *select_program(uint32_t *out, struct gpu_stream *stream,
                                const struct drv_program *program)
{
    uint64_t code = program->code->memory.address >> PM4_ADDRESS_SHIFT;
    out = PM4_SET_SH(out, COMPUTE_PGM_LO, low_half(code), high_half(code));
    out = emit_state(out, stream, &program->state);

    struct drv_buffer *scratch = program->scratch.buffer;
    if (scratch && scratch->memory.address != stream->scratch_address) {
        out = emit_scratch(out, stream->card, &program->scratch);
        stream->scratch_address = scratch->memory.address;
    }
    if (!stream->recorded) {
        program->code->usage->last_read = stream->step;
        if (scratch)
            scratch->usage->last_read = stream->step;
    }
    stream->program = program;
    stream->state = program->state;
    stream->state_known = true;
    return out;
}

/* ---- Arguments ---- */

static uint32_t *emit_runs(uint32_t *out, const uint32_t *words, uint32_t send)
{
    /* A second packet costs two dwords, so gaps of one or two words are sent along. */
    send |= (send << 1 & send >> 1) | (send << 1 & send >> 2) | (send << 2 & send >> 1);
    while (send) {
        uint32_t first = (uint32_t)__builtin_ctz(send);
        uint32_t count = (uint32_t)__builtin_ctz(~(send >> first));

        out[0] = pm4_header(PM4_SET_SH_REG, 1 + count);
        out[1] = gpu_argument_register(first);
        /* A fixed length is quicker, and what follows overwrites the excess. */
        memcpy(out + 2, words + first, GPU_TABLE_START * sizeof(*words));
        out += 2 + count;
        send &= send + (1U << first);
    }
    return out;
}

/* Each of these returns bits for `changed`. */

static uint32_t take_binding(struct gpu_arguments *arguments, struct gpu_use *use,
                             const struct drv_binding *binding)
{
    use->capture_serial = 0;
    if (binding->layout == use->source.layout)
        return gpu_source_take_address(&use->source, binding->words[GPU_DESCRIPTOR_ADDRESS_LOW]);
    return gpu_arguments_take(arguments, &use->source, binding->words, binding->layout);
}

uint32_t gpu_stream_take_constants(struct gpu_stream *stream, struct gpu_arguments *arguments,
                                   struct gpu_use *use, const struct drv_binding *binding)
{
    struct drv_buffer *buffer = binding->buffer;
    uint32_t bytes = gpu_constant_bytes(use, binding);

    if (!gpu_stream_has_capture(stream, binding) || buffer->capture.bytes < bytes)
        buffer->capture = (struct gpu_capture){
            /* The CPU may change a mapped buffer without telling us. */
            .serial = buffer->mapped ? 0 : ++stream->last_serial,
            .last_write = buffer->usage->last_write,
            .offset = binding->offset,
            .address =
                gpu_stream_add_data(stream, buffer->readable->memory.host + binding->offset, bytes),
            .bytes = bytes,
        };
    use->capture_serial = buffer->capture.serial;

    /* A capture's layout is its length and the high half of its address. No binding's is so high.
     */
    uint64_t address = buffer->capture.address;
    uint64_t layout = ~(address | UINT32_MAX) | bytes;
    if (layout == use->source.layout)
        return gpu_source_take_address(&use->source, low_half(address));

    uint32_t descriptor[ABI_DESCRIPTOR_WORDS];
    memcpy(descriptor, &binding->words[ABI_BINDING_RAW], sizeof(descriptor));
    descriptor[GPU_DESCRIPTOR_ADDRESS_LOW] = low_half(address);
    descriptor[GPU_DESCRIPTOR_ADDRESS_HIGH] = high_half(address);
    descriptor[GPU_DESCRIPTOR_RECORDS] = bytes;
    return gpu_arguments_take(arguments, &use->source, descriptor, layout);
}

static uint32_t write_table(struct gpu_stream *stream, struct gpu_arguments *arguments)
{
    uint64_t address = gpu_stream_add_table(stream, arguments);
    uint64_t layout = gpu_table_layout(address);

    arguments->table_epoch = stream->epoch;
    if (layout == arguments->table.layout)
        return gpu_source_take_address(&arguments->table, low_half(address));
    return gpu_arguments_take(arguments, &arguments->table,
                              (const uint32_t[]){ low_half(address), high_half(address) }, layout);
}

/* ---- Launches ---- */

/* Takes the bindings' words, writes the barrier, and makes the launch the stream's next step. */
static bool take_step(struct gpu_stream *stream, const struct drv_launch *launch, bool cared_for)
{
    struct gpu_arguments *arguments = &launch->program->arguments;
    struct gpu_dependences after = { 0 };

    for (struct gpu_use *use = arguments->uses; use != arguments->uses_end; use++) {
        const struct drv_binding *binding = launch->bindings[use->slot];
        if (use >= arguments->constants && gpu_stream_can_capture(stream, binding->buffer)) {
            arguments->changed |= gpu_stream_take_constants(stream, arguments, use, binding);
            use->stamp = &stream->step;
            continue;
        }

        if ((binding->buffer->needs_care & use->access) && !cared_for)
            return false;
        struct gpu_usage *usage = binding->buffer->usage;
        after.written = max_u64(after.written, usage->last_write);
        use->stamp = &usage->last_read;
        if (use->access & ABI_WRITE) {
            after.read = max_u64(after.read, usage->last_read);
            use->stamp = &usage->last_write;
        }
        arguments->changed |= take_binding(arguments, use, binding);
    }

    gpu_stream_order(stream, after);
    gpu_stream_stamp(stream, arguments->uses, arguments->uses_end);
    return true;
}

static uint32_t *emit_arguments(uint32_t *out, struct gpu_stream *stream,
                                struct drv_program *program)
{
    struct gpu_arguments *arguments = &program->arguments;
    uint32_t changed = arguments->changed;
    bool has_old_table = arguments->table_bytes && arguments->table_epoch != stream->epoch;

    arguments->changed = 0;
    if (has_old_table || (changed & GPU_CHANGED_TABLE))
        changed |= write_table(stream, arguments);
    if (stream->program != program) {
        out = select_program(out, stream, program);
        changed = UINT32_MAX;
    }
    return emit_runs(out, arguments->words, changed & arguments->register_mask);
}

static bool write_launch(struct gpu_stream *stream, const struct drv_launch *launch,
                         const struct gpu_piece *piece, bool cared_for)
{
    if (!take_step(stream, launch, cared_for))
        return false;
    gpu_stream_dispatch(stream, emit_arguments(stream->cursor, stream, launch->program), piece);
    return true;
}

/* As one function, which spares the first launch of every batch some forty instructions. */
__attribute__((flatten)) bool gpu_stream_try_launch(struct gpu_stream *stream,
                                                    const struct drv_launch *launch)
{
    return write_launch(stream, launch, &launch->program->whole, false);
}

void gpu_stream_piece(struct gpu_stream *stream, const struct drv_launch *launch,
                      const struct gpu_piece *piece)
{
    const uint32_t *start = piece->start;

    if (launch->program->runs_alone)
        gpu_stream_wait(stream);
    if (start[0] || start[1] || start[2])
        stream->cursor = PM4_SET_SH(stream->cursor, COMPUTE_START_X, start[0], start[1], start[2]);
    write_launch(stream, launch, piece, true);
    if (launch->program->runs_alone)
        gpu_stream_wait(stream);
}
