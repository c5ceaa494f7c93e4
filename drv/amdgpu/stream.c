#include "stream.h"

#include "descriptor.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The launch path is one function in the end; these are its paragraphs. */
#define PARAGRAPH static inline __attribute__((always_inline))

typedef uint32_t move_vector __attribute__((vector_size(GPU_MOVE_WORDS * sizeof(uint32_t))));

/* In word 1 of the scratch descriptor, up to gfx10.3. */
#define SCRATCH_SWIZZLE_ENABLE UINT32_C(0x80000000)

void gpu_stream_init(struct gpu_stream *stream, const struct gpu_card *card)
{
    uint32_t *end = gpu_emit_barrier(stream->barrier, card, card->facts->invalidate_shader);

    stream->card = card;
    stream->barrier_dwords = (uint32_t)(end - stream->barrier);
    stream->sources[GPU_SOURCE_TABLE] = stream->table_address;
    gpu_stream_forget_registers(stream);
}

void gpu_stream_forget_registers(struct gpu_stream *stream)
{
    stream->program = NULL;
    stream->state_known = false;
    stream->scratch_address = 0;
    stream->known_registers = 0;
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

/* All compute units share L2, so it is left alone, as in radeonsi's si_memory_barrier. */
PARAGRAPH void order(struct gpu_stream *stream, struct gpu_dependences dependences)
{
    if (dependences.written > stream->visible_step) {
        memcpy(stream->cursor, stream->barrier, sizeof(stream->barrier));
        stream->cursor += stream->barrier_dwords;
        stream->idle_step = stream->step;
        stream->visible_step = stream->step;
    } else if (dependences.read > stream->idle_step) {
        stream->cursor = gpu_emit_wait(stream->cursor);
        stream->idle_step = stream->step;
    }
}

void gpu_stream_order(struct gpu_stream *stream, struct gpu_dependences dependences)
{
    order(stream, dependences);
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
static void select_program(struct gpu_stream *stream, const struct drv_program *program)
{
    uint64_t code = program->code->memory.address >> PM4_ADDRESS_SHIFT;
    uint32_t *out = PM4_SET_SH(stream->cursor, COMPUTE_PGM_LO, low_half(code), high_half(code));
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
    stream->cursor = out;
    stream->program = program;
    stream->state = program->state;
    stream->state_known = true;
}

/* ---- Arguments ---- */

PARAGRAPH move_vector load_vector(const void *from)
{
    move_vector vector;
    memcpy(&vector, from, sizeof(vector));
    return vector;
}

PARAGRAPH void store_vector(void *to, move_vector vector)
{
    memcpy(to, &vector, sizeof(vector));
}

/* A bit for each of the GPU_REGISTER_WORDS that is the same in both. */
PARAGRAPH uint32_t equal_words(const uint32_t *a, const uint32_t *b)
{
#ifdef __SSE2__
    __m128i quarters[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        quarters[i] = (__m128i)(load_vector(a + 4 * i) == load_vector(b + 4 * i));
    __m128i low = _mm_packs_epi32(quarters[0], quarters[1]);
    __m128i high = _mm_packs_epi32(quarters[2], quarters[3]);
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(low, high));
#else
    uint32_t equal = 0;
    for (uint32_t i = 0; i < GPU_REGISTER_WORDS; i++)
        equal |= (uint32_t)(a[i] == b[i]) << i;
    return equal;
#endif
}

PARAGRAPH void gather(const struct gpu_stream *stream, const struct gpu_move *move,
                      const struct gpu_move *end, void *destination)
{
    for (; move != end; move++) {
        const uint8_t *source = stream->sources[move->source];
        store_vector((uint8_t *)destination + move->destination_byte,
                     load_vector(source + move->source_byte));
    }
}

/* The table is written in any case, but kept only if the last launch's will not do. */
PARAGRAPH void write_table(struct gpu_stream *stream, const struct drv_program *program,
                           bool same_program)
{
    const uint8_t *new = program->new_table;
    uint8_t *last = program->last_table;
    uint8_t *data = stream->data;
    size_t bytes = program->table_bytes;
    move_vector differences = { !same_program };

    gather(stream, program->table_moves, program->moves_end, program->new_table);
    for (size_t at = 0; at != bytes; at += sizeof(move_vector)) {
        move_vector words = load_vector(new + at);
        differences |= words ^ load_vector(last + at);
        store_vector(last + at, words);
        store_vector(data + at, words);
    }

    uint64_t halves[2];
    store_vector(halves, differences);
    if (halves[0] | halves[1]) {
        uint64_t address = (uintptr_t)data + stream->data_bias;
        store_vector(stream->table_address, (move_vector){ low_half(address), high_half(address) });
        stream->data = data + align_up(bytes, GPU_DATA_ALIGNMENT);
    }
}

PARAGRAPH uint32_t *emit_registers(struct gpu_stream *stream, const struct drv_program *program,
                                   uint32_t *out)
{
    uint32_t *words = stream->registers;
    uint32_t before[GPU_REGISTER_WORDS];

    memcpy(before, words, sizeof(before));
    gather(stream, program->register_moves, program->table_moves, words);
    uint32_t send =
        program->register_mask & ~(equal_words(words, before) & stream->known_registers);
    stream->known_registers = program->register_mask;

    /* A second packet costs two dwords, so gaps of one or two words are sent along. */
    send |= (send << 1 & send >> 1) | (send << 1 & send >> 2) | (send << 2 & send >> 1);
    while (send) {
        uint32_t first = (uint32_t)__builtin_ctz(send);
        uint32_t count = (uint32_t)__builtin_ctz(~(send >> first));

        out[0] = pm4_header(PM4_SET_SH_REG, 1 + count);
        out[1] = pm4_sh_offset(COMPUTE_USER_DATA_0) + ABI_FIRST_ARGUMENT_SGPR + first;
        store_vector(out + 2, load_vector(words + first));
        for (size_t at = GPU_MOVE_WORDS; at < count; at += GPU_MOVE_WORDS)
            store_vector(out + 2 + at, load_vector(words + first + at));
        out += 2 + count;
        send &= send + (1U << first);
    }
    return out;
}

/* ---- Launches ---- */

PARAGRAPH const uint32_t *capture_constants(struct gpu_stream *stream, const struct gpu_use *use,
                                            const struct drv_binding *binding)
{
    uint32_t bytes = min_u32(use->constant_bytes, binding->words[ABI_BINDING_BYTES]);
    struct drv_buffer *buffer = binding->buffer;
    struct gpu_capture *capture = &buffer->capture;
    uint64_t offset = binding->offset;

    if (capture->epoch != stream->epoch || capture->offset != offset || capture->bytes < bytes)
        *capture = (struct gpu_capture){
            .epoch = buffer->mapped ? 0 : stream->epoch,
            .offset = offset,
            .address = gpu_stream_add_data(stream, buffer->readable->memory.host + offset, bytes),
            .bytes = bytes,
        };

    uint64_t address = capture->address;
    const uint32_t *original = &binding->words[ABI_BINDING_RAW];
    uint32_t *descriptor = stream->captures[use->slot];
    descriptor[GPU_DESCRIPTOR_ADDRESS_LOW] = low_half(address);
    descriptor[GPU_DESCRIPTOR_ADDRESS_HIGH] = high_half(address);
    descriptor[GPU_DESCRIPTOR_RECORDS] = bytes;
    descriptor[GPU_DESCRIPTOR_FORMAT] = original[GPU_DESCRIPTOR_FORMAT];
    return descriptor;
}

/* Finds each use's words, writes the barrier, and makes the launch the stream's next step. */
PARAGRAPH bool take_step(struct gpu_stream *stream, const struct drv_launch *launch, bool cared_for)
{
    const struct drv_program *program = launch->program;
    const struct drv_binding *const *bindings = launch->bindings;
    const struct gpu_use *use = program->uses;
    const void **source = &stream->sources[GPU_SOURCE_USES];
    struct gpu_usage **usage = stream->usages;
    struct gpu_dependences after = { 0 };

    for (; use != program->readers; use++, usage++) {
        const struct drv_binding *binding = bindings[use->slot];
        if (UNLIKELY(!cared_for && binding->buffer->needs_care))
            return false;
        *source++ = binding;
        *usage = binding->buffer->usage;
        after.written = max_u64(after.written, (*usage)->last_write);
        after.read = max_u64(after.read, (*usage)->last_read);
    }
    struct gpu_usage **first_reader = usage;
    for (; use != program->uses_end; use++) {
        const struct drv_binding *binding = bindings[use->slot];
        if (use >= program->constants && gpu_stream_can_capture(stream, binding->buffer)) {
            *source++ = capture_constants(stream, use, binding);
            continue;
        }
        if (UNLIKELY(!cared_for && (binding->buffer->needs_care & ABI_READ)))
            return false;
        *source++ = binding;
        *usage = binding->buffer->usage;
        after.written = max_u64(after.written, (*usage++)->last_write);
    }

    order(stream, after);
    uint64_t step = ++stream->step;
    while (usage != first_reader)
        (*--usage)->last_read = step;
    while (usage != stream->usages)
        (*--usage)->last_write = step;
    return true;
}

PARAGRAPH void emit_dispatch(struct gpu_stream *stream, const struct drv_program *program,
                             const struct gpu_grid *grid, const struct gpu_piece *piece)
{
    bool same_program = stream->program == program;

    if (!same_program)
        select_program(stream, program);
    stream->sources[GPU_SOURCE_LAUNCH] = grid;
    if (program->table_bytes)
        write_table(stream, program, same_program);

    uint32_t *out = emit_registers(stream, program, stream->cursor);
    memcpy(out, piece->packet, sizeof(piece->packet));
    stream->cursor = out + PM4_DISPATCH_DWORDS;
    stream->work_left -= piece->work;
}

bool gpu_stream_try_launch(struct gpu_stream *stream, const struct drv_launch *launch)
{
    const struct drv_program *program = launch->program;

    if (!take_step(stream, launch, false))
        return false;
    emit_dispatch(stream, program, &program->grid, &program->whole);
    return true;
}

void gpu_stream_piece(struct gpu_stream *stream, const struct drv_launch *launch,
                      const struct gpu_grid *grid, const struct gpu_piece *piece)
{
    const uint32_t *start = piece->start;

    if (launch->program->runs_alone)
        gpu_stream_wait(stream);
    if (start[0] || start[1] || start[2])
        stream->cursor = PM4_SET_SH(stream->cursor, COMPUTE_START_X, start[0], start[1], start[2]);
    take_step(stream, launch, true);
    emit_dispatch(stream, launch->program, grid, piece);
    if (launch->program->runs_alone)
        gpu_stream_wait(stream);
}
