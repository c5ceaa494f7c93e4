/* Loads, stores and atomics, with the range checks that no descriptor makes. */
#include "lowering.h"

/* How many values of the index keep `lane` inside the window. */
static uint32_t index_limit(struct lowering *lowering, struct address address, unsigned lane)
{
    uint64_t end =
        (uint64_t)address.offset + (uint64_t)lane * SCALAR_WORD_BYTES + address.item_bytes;
    if (end > address.window_bytes)
        return 0;
    if (address.stride == 0)
        return UINT32_MAX;

    uint32_t zero_bits = scalar_range_of(&lowering->builder, address.index).zero_bits;
    uint64_t last = (address.window_bytes - end) / address.stride;
    return (uint32_t)(last >> zero_bits << zero_bits) + 1;
}

/* The first of `lanes`, and those that are inside the window for just the same indices. */
static unsigned lanes_checked_together(struct lowering *lowering, struct address address,
                                       unsigned lanes, uint32_t *limit)
{
    uint64_t largest = scalar_range_of(&lowering->builder, address.index).max;
    unsigned together = 0;

    *limit = index_limit(lowering, address, (unsigned)__builtin_ctz(lanes));
    FOR_EACH_LANE (lane, lanes) {
        uint32_t own = index_limit(lowering, address, lane);
        if (own == *limit || (own > largest && *limit > largest))
            together |= 1U << lane;
    }
    return together;
}

static struct scalar_instruction access_at(struct address address, enum scalar_op op)
{
    return (struct scalar_instruction){
        .op = (uint8_t)op,
        .space = (uint8_t)address.space,
        .coherent = address.coherent,
        .object = address.object,
        .stride = address.stride,
        .operands = { address.index },
        .immediate = (uint64_t)address.window_start + address.offset,
    };
}

struct vector lower_parts(struct lowering *lowering, scalar_value load, unsigned lanes)
{
    struct vector value = { 0 };
    FOR_EACH_LANE (lane, lanes) {
        struct scalar_instruction part = { SCALAR_PART, SCALAR_I32, .operands = { load },
                                           .immediate = lane };
        value.lanes[lane] = scalar_emit(&lowering->builder, part);
    }
    return value;
}

static struct vector load_unchecked(struct lowering *lowering, struct address address,
                                    unsigned lanes)
{
    struct scalar_instruction load = access_at(address, SCALAR_LOAD);
    if (address.item_bytes == SCALAR_WORD_BYTES) {
        load.lanes = (uint8_t)lanes;
        return lower_parts(lowering, scalar_emit(&lowering->builder, load), lanes);
    }

    load.op = SCALAR_LOAD_NARROW;
    load.type = SCALAR_I32;
    load.mode = (uint8_t)address.item_bytes;
    return broadcast(scalar_emit(&lowering->builder, load));
}

struct vector lower_load(struct lowering *lowering, struct address address, unsigned lanes)
{
    if (address.space == SCALAR_SPACE_SLOT && !address.window_bytes)
        return load_unchecked(lowering, address, lanes);

    struct vector value = broadcast(INT(0));
    while (lanes) {
        uint32_t limit;
        unsigned together = lanes_checked_together(lowering, address, lanes, &limit);
        lanes &= ~together;
        if (limit == 0)
            continue;

        struct address safe = address;
        scalar_value is_inside = OP2(ULT, address.index, INT(limit));
        safe.index = OP2(UMIN, address.index, INT(limit - 1));
        struct vector loaded = load_unchecked(lowering, safe, together);
        FOR_EACH_LANE (lane, together)
            value.lanes[lane] = OP3(SELECT, is_inside, loaded.lanes[lane], INT(0));
    }
    return value;
}

static void store_unchecked(struct lowering *lowering, struct address address, struct vector value,
                            unsigned lanes)
{
    struct scalar_instruction store = access_at(address, SCALAR_STORE);
    FOR_EACH_LANE (lane, lanes)
        store.operands[1 + lane] = AS(I32, value.lanes[lane]);

    if (address.item_bytes == SCALAR_WORD_BYTES) {
        store.lanes = (uint8_t)lanes;
    } else {
        store.op = SCALAR_STORE_NARROW;
        store.mode = (uint8_t)address.item_bytes;
    }
    scalar_emit(&lowering->builder, store);
}

void lower_store(struct lowering *lowering, struct address address, struct vector value,
                 unsigned lanes)
{
    if (lanes && address.space == SCALAR_SPACE_SLOT && !address.window_bytes) {
        store_unchecked(lowering, address, value, lanes);
        return;
    }

    while (lanes) {
        uint32_t limit;
        unsigned together = lanes_checked_together(lowering, address, lanes, &limit);
        scalar_open(&lowering->builder, SCALAR_IF, OP2(ULT, address.index, INT(limit)));
        store_unchecked(lowering, address, value, together);
        scalar_end(&lowering->builder);
        lanes &= ~together;
    }
}

scalar_value lower_atomic(struct lowering *lowering, struct address address,
                          enum scalar_atomic kind, scalar_value operand, scalar_value comparand)
{
    struct scalar_builder *builder = &lowering->builder;
    struct scalar_instruction atomic = access_at(address, SCALAR_ATOMIC);
    atomic.type = SCALAR_I32;
    atomic.mode = (uint8_t)kind;
    atomic.operands[1] = operand;
    atomic.operands[2] = comparand;
    if (address.space == SCALAR_SPACE_SLOT && !address.window_bytes)
        return scalar_emit(builder, atomic);

    uint32_t old = scalar_new_variable(builder, SCALAR_I32);
    scalar_set(builder, old, INT(0));
    scalar_open(builder, SCALAR_IF,
                OP2(ULT, address.index, INT(index_limit(lowering, address, 0))));
    scalar_set(builder, old, scalar_emit(builder, atomic));
    scalar_end(builder);
    return scalar_get(builder, old);
}

struct update lower_begin_update(struct lowering *lowering, struct address address,
                                 scalar_value guess)
{
    struct scalar_builder *builder = &lowering->builder;
    struct update update = { address, .variable = scalar_new_variable(builder, SCALAR_I32) };

    scalar_set(builder, update.variable, guess);
    update.loop = scalar_open(builder, SCALAR_LOOP, 0);
    update.old = scalar_get(builder, update.variable);
    return update;
}

/* Out of range every exchange gives 0, so the loop ends there too. */
scalar_value lower_commit_update(struct lowering *lowering, const struct update *update,
                                 scalar_value word)
{
    struct scalar_builder *builder = &lowering->builder;
    scalar_value seen = lower_atomic(lowering, update->address, SCALAR_ATOMIC_COMPARE_EXCHANGE,
                                     AS(I32, word), update->old);

    scalar_set(builder, update->variable, seen);
    scalar_open(builder, SCALAR_IF, OP2(EQ, seen, update->old));
    scalar_break(builder, update->loop);
    scalar_end(builder);
    scalar_end(builder);
    return scalar_get(builder, update->variable);
}
