/*
 * Loads, stores and atomics.
 *
 * Each access bets on one way in which its lanes lie in memory, and on one format. One test covers
 * the bet and the bounds, and then plain vector loads or stores follow. If the test fails, the same
 * loads or stores are aimed at a staging area instead, which a service fills or empties lane by
 * lane.
 */
#include "emitter.h"

enum {
    PREFETCH_TURNS = 8
};

struct access {
    const struct scalar_instruction *instruction;
    enum abi_host_service_id service;
    struct abi_host_site site;
    struct layout layout;
    bool is_element; /* FETCH or PUT. */
    bool has_bet;

    LLVMValueRef indices; /* A scalar if all lanes share one access. */
    scalar_value ramp;    /* The same value, if it has a stride. */
    struct guess guess;   /* Of the indices. Its `step` becomes that of the bet. */

    LLVMValueRef memory;
    LLVMValueRef records;
};

/* ---- Where ---- */

LLVMValueRef host_binding_word(struct emitter *e, uint32_t slot, uint32_t word)
{
    LLVMValueRef field = host_offset(e, e->launch, offsetof(struct abi_host_launch, bindings));
    LLVMValueRef bindings = host_load_fixed(e, e->pointer, field);
    LLVMValueRef words =
        host_load_fixed(e, e->pointer, host_offset(e, bindings, slot * sizeof(void *)));

    return host_offset(e, words, word * sizeof(uint32_t));
}

static LLVMValueRef slot_descriptor(struct emitter *e, const struct access *access, uint32_t word)
{
    uint32_t first = ABI_BINDING_RAW;

    if (access->is_element)
        first = access->instruction->op == SCALAR_FETCH ? ABI_BINDING_LOAD : ABI_BINDING_STORE;
    return host_binding_word(e, access->instruction->object, first + word);
}

static void open_slot(struct emitter *e, struct access *access)
{
    struct abi_slot slot = e->program->interface->slots[access->instruction->object];
    LLVMBasicBlockRef back = host_visit(e, e->call_prologue);

    access->memory =
        host_load_fixed(e, e->pointer, slot_descriptor(e, access, ABI_HOST_ADDRESS_LOW));
    access->records = host_load_fixed(e, e->i32, slot_descriptor(e, access, ABI_HOST_RECORDS));
    if (slot.kind == ABI_SLOT_CONSTANTS || slot.kind == ABI_SLOT_INTERPOLANTS) {
        LLVMValueRef bounds[] = { access->records, host_i32(e, slot.bytes) };
        access->records = unit_call_like(e->unit, "llvm.umin", bounds, ARRAY_LEN(bounds));
    }
    host_visit(e, back);
}

static void open_memory(struct emitter *e, struct access *access)
{
    const struct scalar_instruction *instruction = access->instruction;

    if (instruction->space == SCALAR_SPACE_SLOT) {
        open_slot(e, access);
    } else if (instruction->space == SCALAR_SPACE_GROUP) {
        access->memory = e->lds;
        access->records = host_i32(e, e->program->lds_bytes);
    } else {
        uint64_t bytes = (uint64_t)e->program->array_bytes[instruction->object] * e->width;
        if (!e->arrays[instruction->object])
            e->arrays[instruction->object] = host_frame_room(e, align_up(bytes, HOST_LINE_BYTES));
        access->memory = e->arrays[instruction->object];
        access->records = host_i32(e, (uint32_t)bytes);
    }
}

static bool is_per_lane(const struct access *access)
{
    return host_width_of(access->indices);
}

/* ---- The bet ---- */

static unsigned words_to_hold(unsigned mask)
{
    return mask > 3 ? SCALAR_LANES : 1 + mask / 2;
}

/* `channels` is the number of 32-bit channels that an element is expected to have. */
static struct access describe(struct emitter *e, const struct scalar_instruction *instruction,
                              unsigned mask, unsigned channels)
{
    struct access access = {
        .instruction = instruction,
        .is_element = instruction->op == SCALAR_FETCH || instruction->op == SCALAR_PUT,
        .site = { .words = mask, .mode = instruction->mode, .stride = instruction->stride },
        .layout = { .words = words_to_hold(mask), .is_volatile = instruction->coherent },
    };

    open_memory(e, &access);
    if (access.is_element) {
        access.site.stride = channels * SCALAR_WORD_BYTES;
    } else {
        /* No memory is that large, so any greater offset is as far out of range. */
        access.site.offset = (uint32_t)min_u64(instruction->immediate, ABI_MAX_BUFFER_BYTES);
    }
    scalar_value index = access.site.stride ? instruction->operands[0] : 0;
    access.indices =
        shape_is_uniform(host_shape(e, index)) ? host_use(e, index) : host_use_vector(e, index);
    access.ramp = host_shape(e, index).stride ? index : 0;
    access.guess = host_guess(e, index);
    access.site.stride = max_u32(access.site.stride, 1);
    return access;
}

/* Bets that lanes lie a known distance apart or, if none is known, as close as they can. */
static void place_bet(struct emitter *e, struct access *access)
{
    uint32_t item_bytes = access->layout.words * SCALAR_WORD_BYTES;

    if (access->guess.spread && !access->guess.step)
        access->guess.step = (uint32_t)div_round_up(item_bytes, access->site.stride);

    uint64_t step = (uint64_t)access->guess.step * access->site.stride;
    access->has_bet = !is_per_lane(access) || (step >= item_bytes && step <= HOST_MAX_STEP &&
                                               step % SCALAR_WORD_BYTES == 0);
    access->layout.lanes = is_per_lane(access) ? e->width : 1;
    access->layout.step = is_per_lane(access) && access->has_bet ? (unsigned)step : item_bytes;
}

/* The first index of lane 0 at which the bet takes some lane out of range; 0 for another format. */
static LLVMValueRef index_limit(struct emitter *e, const struct access *access)
{
    LLVMBasicBlockRef back = host_visit(e, e->call_prologue);
    uint64_t reach = (uint64_t)access->guess.step * (access->layout.lanes - 1);
    uint32_t unit = 1;

    if (!access->is_element) {
        unit = access->site.stride;
        reach = reach * unit + access->site.offset + access->layout.words * SCALAR_WORD_BYTES - 1;
    }
    LLVMValueRef operands[] = { LLVMBuildZExt(e->builder, access->records, e->i64, ""),
                                host_i64(e, reach) };
    LLVMValueRef room = unit_call_like(e->unit, "llvm.usub.sat", operands, ARRAY_LEN(operands));
    room = LLVMBuildAdd(e->builder, room, host_i64(e, unit - 1), "");
    LLVMValueRef limit = LLVMBuildTrunc(
        e->builder, LLVMBuildUDiv(e->builder, room, host_i64(e, unit), ""), e->i32, "");

    if (access->is_element) {
        struct format expected = { .channels = (uint8_t)(access->site.stride / SCALAR_WORD_BYTES) };
        LLVMValueRef format =
            host_load_fixed(e, e->i32, slot_descriptor(e, access, ABI_HOST_FORMAT));
        LLVMValueRef channels =
            LLVMBuildAnd(e->builder, format, host_i32(e, ABI_HOST_CHANNELS_MASK), "");
        LLVMValueRef is_wide =
            LLVMBuildICmp(e->builder, LLVMIntUGE, format,
                          host_i32(e, FORMAT_INT32 << ABI_HOST_CHANNEL_SHIFT), "");
        LLVMValueRef fits =
            LLVMBuildICmp(e->builder, LLVMIntEQ, channels, host_i32(e, expected.channels), "");
        limit = LLVMBuildSelect(e->builder, LLVMBuildAnd(e->builder, is_wide, fits, ""), limit,
                                host_i32(e, 0), "");
    }
    host_visit(e, back);
    return limit;
}

/* Whether the bet holds. If it does, lane 0's item is at `address`. */
static LLVMValueRef test_bet(struct emitter *e, const struct access *access, LLVMValueRef *address)
{
    LLVMValueRef first = access->guess.offset;
    LLVMValueRef spread = access->guess.spread;
    LLVMValueRef limit = index_limit(e, access);

    if (spread) {
        LLVMValueRef own = LLVMBuildExtractElement(e->builder, spread, host_i32(e, 0), "");
        LLVMValueRef expected =
            LLVMBuildAdd(e->builder, host_splat(e, own), host_ramp(e, access->guess.step), "");
        LLVMValueRef agree = LLVMBuildICmp(e->builder, LLVMIntEQ, spread, expected, "");
        limit = LLVMBuildSelect(e->builder, host_all(e, host_mask_of(e, agree)), limit,
                                host_i32(e, 0), "");
        first = LLVMBuildAdd(e->builder, first, own, "");
    }

    LLVMValueRef bytes = LLVMBuildMul(e->builder, LLVMBuildZExt(e->builder, first, e->i64, ""),
                                      host_i64(e, access->site.stride), "");
    *address = LLVMBuildGEP2(e->builder, e->i8, access->memory, &bytes, 1, "");
    *address = host_offset(e, *address, access->site.offset);
    LLVMValueRef holds = LLVMBuildICmp(e->builder, LLVMIntULT, first, limit, "");
    return access->guess.guard ? LLVMBuildAnd(e->builder, access->guess.guard, holds, "") : holds;
}

static void call_service(struct emitter *e, struct access *access, LLVMValueRef data)
{
    const struct scalar_instruction *instruction = access->instruction;
    bool writes = scalar_ops[instruction->op].class == SCALAR_EFFECT;
    LLVMValueRef descriptor = e->own_descriptor;

    if (instruction->space == SCALAR_SPACE_SLOT &&
        e->program->interface->slots[instruction->object].kind != ABI_SLOT_CONSTANTS) {
        descriptor = slot_descriptor(e, access, 0);
    } else {
        host_store(e, access->memory, descriptor);
        host_store(e, access->records,
                   host_offset(e, descriptor, ABI_HOST_RECORDS * sizeof(uint32_t)));
    }
    access->site.lanes = access->layout.lanes;
    access->site.step = access->layout.step;
    /* Made afresh, a vector of even steps is not kept alive along the fast path. */
    LLVMValueRef indices = access->ramp ? host_use_vector(e, access->ramp) : access->indices;
    host_call_service(e, access->service, access->site, descriptor, indices,
                      writes && is_per_lane(access) ? host_mask(e) : NULL, data);
}

/* ---- Reading ---- */

/*
 * A loop that walks down a column takes steps that are too long for the processor's prefetchers.
 * The last step is taken to be the next.
 */
static void prefetch_ahead(struct emitter *e, struct layout layout, LLVMValueRef address)
{
    LLVMValueRef last = host_stack_room(e, e->i64);
    LLVMBasicBlockRef back = host_visit(e, e->call_prologue);
    host_store(e, host_i64(e, 0), last);
    host_visit(e, back);

    LLVMValueRef here = LLVMBuildPtrToInt(e->builder, address, e->i64, "");
    LLVMValueRef step = LLVMBuildSub(e->builder, here, host_load(e, e->i64, last), "");
    LLVMValueRef distance = LLVMBuildMul(e->builder, step, host_i64(e, PREFETCH_TURNS), "");
    LLVMValueRef ahead = LLVMBuildGEP2(e->builder, e->i8, address, &distance, 1, "");
    host_store(e, here, last);
    for (unsigned bytes = 0; bytes < layout.lanes * layout.step; bytes += HOST_LINE_BYTES) {
        /* For reading, into every level of the data cache. */
        LLVMValueRef arguments[] = { host_offset(e, ahead, bytes), host_i32(e, 0), host_i32(e, 3),
                                     host_i32(e, 1) };
        unit_call_like(e->unit, "llvm.prefetch", arguments, ARRAY_LEN(arguments));
    }
}

/* Neighbouring loads at one index share their lines. Lone scalars pay only beside a tile's work. */
static bool deserves_prefetch(struct emitter *e, const struct access *access)
{
    const struct scalar_instruction *instruction = access->instruction;
    const struct scalar_instruction *last = e->last_prefetched;
    const struct instruction_plan *index = &e->plan->instructions[instruction->operands[0]];

    if (!e->loop || instruction->space != SCALAR_SPACE_SLOT || index->lifetime.begin < e->loop ||
        (last && last->object == instruction->object &&
         last->operands[0] == instruction->operands[0]))
        return false;
    return is_per_lane(access) || e->plan->instructions[e->loop].tile;
}

/* The address of the lanes' items: in place if the bet holds, and otherwise in `staging`. */
static LLVMValueRef locate(struct emitter *e, struct access *access, LLVMValueRef staging)
{
    if (!access->has_bet) {
        call_service(e, access, staging);
        return staging;
    }

    LLVMValueRef addresses[] = { NULL, staging };
    LLVMValueRef holds = test_bet(e, access, &addresses[0]);
    LLVMBasicBlockRef origins[] = { LLVMGetInsertBlock(e->builder), host_block(e) };
    LLVMBasicBlockRef after = host_block(e);

    host_branch_likely(e, holds, after, origins[1]);
    LLVMPositionBuilderAtEnd(e->builder, origins[1]);
    call_service(e, access, staging);
    host_enter(e, after);

    LLVMValueRef address = LLVMBuildPhi(e->builder, e->pointer, "");
    LLVMAddIncoming(address, addresses, origins, ARRAY_LEN(origins));
    if (deserves_prefetch(e, access)) {
        prefetch_ahead(e, access->layout, addresses[0]);
        e->last_prefetched = access->instruction;
    }
    return address;
}

/* A word at a constant address that nothing writes is read once for each call. */
static LLVMValueRef read_once(struct emitter *e, const struct access *access, unsigned word)
{
    LLVMBasicBlockRef back = host_visit(e, e->call_prologue);
    uint64_t start = LLVMConstIntGetZExtValue(access->indices) * access->site.stride +
                     access->site.offset + (uint64_t)word * SCALAR_WORD_BYTES;
    LLVMValueRef end = host_i32(e, (uint32_t)min_u64(start + SCALAR_WORD_BYTES, UINT32_MAX));

    if (!e->zeros) {
        e->zeros = host_stack_room(e, e->i32);
        host_store(e, host_i32(e, 0), e->zeros);
    }
    LLVMValueRef is_in_range = LLVMBuildICmp(e->builder, LLVMIntULE, end, access->records, "");
    LLVMValueRef address = LLVMBuildSelect(e->builder, is_in_range,
                                           host_offset(e, access->memory, start), e->zeros, "");
    LLVMValueRef value = host_load(e, e->i32, address);
    host_visit(e, back);
    return value;
}

/* Word k of a private array lies k whole vectors on, so each word is an access of its own. */
static struct access describe_private(struct emitter *e,
                                      const struct scalar_instruction *instruction, unsigned word)
{
    struct access access = describe(e, instruction, 1, 0);
    LLVMValueRef scale = host_i32(e, access.site.stride * e->width);
    LLVMValueRef starts = LLVMBuildMul(e->builder, access.indices,
                                       is_per_lane(&access) ? host_splat(e, scale) : scale, "");

    access.indices =
        LLVMBuildAdd(e->builder, host_splat(e, starts), host_ramp(e, SCALAR_WORD_BYTES), "");
    access.ramp = 0;
    access.guess = (struct guess){ .offset = starts, .step = SCALAR_WORD_BYTES };
    if (host_width_of(starts))
        access.guess = (struct guess){ .offset = host_i32(e, 0), .spread = access.indices };
    access.site.offset = (access.site.offset + word * SCALAR_WORD_BYTES) * e->width;
    access.site.stride = 1;
    place_bet(e, &access);
    return access;
}

static void read_private(struct emitter *e, const struct scalar_instruction *instruction,
                         struct value parts[SCALAR_LANES])
{
    for (unsigned k = 0; k < SCALAR_LANES; k++) {
        if (!(instruction->lanes >> k & 1))
            continue;
        struct access access = describe_private(e, instruction, k);
        access.service = ABI_HOST_LOAD;
        parts[k].built = host_load(e, e->words, locate(e, &access, e->service_data));
    }
}

static void read_shared(struct emitter *e, const struct scalar_instruction *instruction,
                        struct value parts[SCALAR_LANES])
{
    struct access access =
        describe(e, instruction, instruction->lanes, words_to_hold(instruction->lanes));
    bool is_fixed = scalar_reads_fixed_memory(e->program, instruction);

    access.service = access.is_element ? ABI_HOST_FETCH : ABI_HOST_LOAD;
    place_bet(e, &access);
    if (is_fixed && !access.is_element && LLVMIsAConstantInt(access.indices)) {
        for (unsigned k = 0; k < access.layout.words; k++)
            parts[k].built = read_once(e, &access, k);
    } else if (!is_per_lane(&access) && !instruction->coherent) {
        /* Left in memory until it is used, a word is broadcast by the load itself. */
        LLVMValueRef staging = host_stack_room(e, LLVMArrayType2(e->i32, SCALAR_LANES));
        LLVMValueRef address = locate(e, &access, staging);
        for (unsigned k = 0; k < access.layout.words; k++)
            parts[k].home = host_offset(e, address, (uint64_t)k * SCALAR_WORD_BYTES);
    } else {
        LLVMValueRef words[SCALAR_LANES];
        LLVMValueRef pairs[2];
        host_read_lanes(e, access.layout, locate(e, &access, e->service_data), words, pairs);
        for (unsigned k = 0; k < access.layout.words; k++)
            parts[k] = (struct value){ .built = words[k], .pair = k % 2 ? NULL : pairs[k / 2] };
    }
}

static void build_read(struct emitter *e, scalar_value at)
{
    const struct scalar_instruction *instruction = &e->program->code[at];
    struct value parts[SCALAR_LANES] = { 0 };

    if (instruction->space == SCALAR_SPACE_PRIVATE)
        read_private(e, instruction, parts);
    else
        read_shared(e, instruction, parts);
    for (uint32_t part = e->plan->instructions[at].next_part; part;
         part = e->plan->instructions[part].next_part)
        host_define(e, part, parts[e->program->code[part].immediate]);
}

/* ---- Writing ---- */

/* LDS and private arrays belong to one thread of the host, so it can rewrite what it finds. */
static void keep_inactive_lanes(struct emitter *e, struct layout layout, LLVMValueRef address,
                                LLVMValueRef words[SCALAR_LANES])
{
    LLVMValueRef active = host_conditions_of(e, host_mask(e));
    LLVMValueRef old[SCALAR_LANES];
    LLVMValueRef pairs[2];

    host_read_lanes(e, layout, address, old, pairs);
    for (unsigned k = 0; k < layout.words; k++)
        words[k] = LLVMBuildSelect(e->builder, active, words[k], old[k], "");
}

static void write_staged(struct emitter *e, struct access *access,
                         const LLVMValueRef words[SCALAR_LANES])
{
    access->layout.words = words_to_hold(access->site.words);
    access->layout.step = access->layout.words * SCALAR_WORD_BYTES;
    host_write_lanes(e, access->layout, e->service_data, words);
    call_service(e, access, e->service_data);
}

static void write_words(struct emitter *e, struct access *access,
                        const LLVMValueRef words[SCALAR_LANES])
{
    struct layout layout = access->layout;
    bool has_gaps = !access->is_element && access->site.words != (1U << layout.words) - 1;
    bool is_spaced = layout.words < SCALAR_LANES && layout.step > layout.words * SCALAR_WORD_BYTES;
    if (!access->has_bet || has_gaps || is_spaced) {
        write_staged(e, access, words);
        return;
    }

    bool may_be_partial = is_per_lane(access) && !host_mask_is_full(e);
    bool is_own = access->instruction->space != SCALAR_SPACE_SLOT;
    LLVMBasicBlockRef direct = host_block(e);
    LLVMBasicBlockRef staged = host_block(e);
    LLVMBasicBlockRef after = host_block(e);
    LLVMValueRef address;
    LLVMValueRef holds = test_bet(e, access, &address);
    LLVMValueRef merged[SCALAR_LANES] = { words[0], words[1], words[2], words[3] };

    if (may_be_partial && !is_own)
        holds = LLVMBuildAnd(e->builder, holds, host_all(e, host_mask(e)), "");
    host_branch_likely(e, holds, direct, staged);
    LLVMPositionBuilderAtEnd(e->builder, direct);
    if (may_be_partial && is_own)
        keep_inactive_lanes(e, layout, address, merged);
    host_write_lanes(e, layout, address, merged);
    LLVMBuildBr(e->builder, after);

    LLVMPositionBuilderAtEnd(e->builder, staged);
    write_staged(e, access, words);
    host_enter(e, after);
}

/* A kernel that is meant for fewer than four channels leaves the others constant, or repeats x. */
static unsigned channels_written(const struct emitter *e, const struct scalar_instruction *put)
{
    unsigned mask = 1;

    for (unsigned k = 1; k < SCALAR_LANES; k++) {
        scalar_value word = put->operands[1 + k];
        if (e->program->code[word].op != SCALAR_CONSTANT && word != put->operands[1])
            mask |= 1U << k;
    }
    return e->program->code[put->operands[1]].op == SCALAR_CONSTANT ? SCALAR_LANES
                                                                    : words_to_hold(mask);
}

/* Makes an access at one address into one that each lane does for itself. */
static void spread_out(struct emitter *e, struct access *access)
{
    access->indices = host_splat(e, access->indices);
    access->layout.lanes = e->width;
    access->has_bet = false;
}

static void build_write(struct emitter *e, const struct scalar_instruction *instruction)
{
    LLVMValueRef words[SCALAR_LANES];
    bool is_uniform = true;

    for (unsigned k = 0; k < SCALAR_LANES; k++) {
        words[k] = host_use_vector(e, instruction->operands[1 + k]);
        is_uniform &= shape_is_uniform(host_shape(e, instruction->operands[1 + k]));
    }
    if (instruction->space == SCALAR_SPACE_PRIVATE) {
        for (unsigned k = 0; k < SCALAR_LANES; k++) {
            if (!(instruction->lanes >> k & 1))
                continue;
            struct access access = describe_private(e, instruction, k);
            access.service = ABI_HOST_STORE;
            write_words(e, &access, (LLVMValueRef[SCALAR_LANES]){ words[k] });
        }
        return;
    }

    bool is_put = instruction->op == SCALAR_PUT;
    unsigned channels = is_put ? channels_written(e, instruction) : 0;
    struct access access =
        describe(e, instruction, is_put ? SCALAR_ALL_LANES : instruction->lanes, channels);
    access.service = is_put ? ABI_HOST_PUT : ABI_HOST_STORE;
    access.layout.words = is_put ? channels : access.layout.words;
    place_bet(e, &access);
    if (!is_per_lane(&access) && !is_uniform)
        spread_out(e, &access);
    for (unsigned k = 0; !is_per_lane(&access) && k < SCALAR_LANES; k++)
        words[k] = host_use(e, instruction->operands[1 + k]);
    write_words(e, &access, words);
}

/* ---- What only services do ---- */

static const uint8_t atomics[SCALAR_ATOMIC_COUNT] = {
    [SCALAR_ATOMIC_ADD] = ABI_HOST_ATOMIC_ADD,
    [SCALAR_ATOMIC_SUB] = ABI_HOST_ATOMIC_SUB,
    [SCALAR_ATOMIC_SMIN] = ABI_HOST_ATOMIC_SMIN,
    [SCALAR_ATOMIC_SMAX] = ABI_HOST_ATOMIC_SMAX,
    [SCALAR_ATOMIC_UMIN] = ABI_HOST_ATOMIC_UMIN,
    [SCALAR_ATOMIC_UMAX] = ABI_HOST_ATOMIC_UMAX,
    [SCALAR_ATOMIC_AND] = ABI_HOST_ATOMIC_AND,
    [SCALAR_ATOMIC_OR] = ABI_HOST_ATOMIC_OR,
    [SCALAR_ATOMIC_XOR] = ABI_HOST_ATOMIC_XOR,
    [SCALAR_ATOMIC_EXCHANGE] = ABI_HOST_ATOMIC_EXCHANGE,
    [SCALAR_ATOMIC_INCREMENT] = ABI_HOST_ATOMIC_INCREMENT,
    [SCALAR_ATOMIC_DECREMENT] = ABI_HOST_ATOMIC_DECREMENT,
    [SCALAR_ATOMIC_COMPARE_EXCHANGE] = ABI_HOST_ATOMIC_COMPARE_EXCHANGE,
};

static void build_serviced(struct emitter *e, scalar_value at)
{
    const struct scalar_instruction *instruction = &e->program->code[at];
    bool is_atomic = instruction->op == SCALAR_ATOMIC;
    struct access access = describe(e, instruction, is_atomic ? 3 : 1, 0);
    LLVMValueRef words[SCALAR_LANES] = { host_use_vector(e, instruction->operands[1]),
                                         host_use_vector(e, instruction->operands[2]) };

    if (instruction->op == SCALAR_LOAD_NARROW) {
        access.service = ABI_HOST_LOAD_NARROW;
        access.layout.lanes = is_per_lane(&access) ? e->width : 1;
        access.layout.step = SCALAR_WORD_BYTES;
        call_service(e, &access, e->service_data);
    } else {
        access.service = ABI_HOST_STORE_NARROW;
        if (is_atomic) {
            bool is_shared = instruction->space == SCALAR_SPACE_SLOT;
            access.service = is_shared ? ABI_HOST_ATOMIC : ABI_HOST_GROUP_ATOMIC;
            access.site.mode = atomics[instruction->mode];
        }
        spread_out(e, &access);
        write_staged(e, &access, words);
    }
    if (instruction->type != SCALAR_VOID) {
        LLVMValueRef pairs[2];
        host_read_lanes(e, access.layout, e->service_data, words, pairs);
        host_define(e, at, (struct value){ .built = words[0] });
    }
}

void host_build_access(struct emitter *e, scalar_value at)
{
    const struct scalar_instruction *instruction = &e->program->code[at];

    switch (instruction->op) {
    case SCALAR_LOAD:
    case SCALAR_FETCH:
        build_read(e, at);
        break;
    case SCALAR_STORE:
    case SCALAR_PUT:
        build_write(e, instruction);
        break;
    case SCALAR_CLOCK:
        host_call_service(e, ABI_HOST_CLOCK, (struct abi_host_site){ 0 }, NULL, NULL, NULL,
                          e->service_data);
        host_define(e, at, (struct value){ .built = host_load(e, e->i64, e->service_data) });
        break;
    default:
        build_serviced(e, at);
    }
}
