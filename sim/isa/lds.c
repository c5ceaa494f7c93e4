/* DS: the local data share, and the lane exchanges that use its crossbar. */
#include "families.h"
#include "memory.h"
#include "numeric.h"
#include "waits.h"

#include <stdio.h>

#define BEYOND_LDS "lane %u uses LDS at %#x, beyond the %u bytes that RSRC2 declares"

/* The first pattern of each mode of ds_swizzle. */
enum {
    QUAD_MODE = 0x8000,
    ROTATE_MODE = 0xc000,
    FFT_MODE = 0xe000
};

static _Noreturn void report_access(struct wave *wave, unsigned lane, uint32_t address,
                                    unsigned size, unsigned alignment)
{
    struct run *run = wave->run;

    if ((uint64_t)address + size > run->lds_size)
        violation(run, BEYOND_LDS, lane, address, run->lds_size);
    if (address % alignment)
        violation(run, "lane %u's LDS address %#x is not aligned to %u bytes", lane, address,
                  alignment);
    violation(run, "lane %u uses LDS at %#x, but M0 is unset or limits it: %#x", lane, address,
              wave->sgprs[SGPR_M0]);
}

/*
 * Past the declared size, a load gives 0 and a store is dropped ("Out-of-Range Behavior" in AMD's
 * manuals). ggml's shaders count on that. Returns an address that behaves so.
 */
static uint32_t lead_nowhere(struct run *run, unsigned lane, uint32_t address)
{
    if (!run->has_left_lds) {
        char message[ISA_MESSAGE_SIZE];
        snprintf(message, sizeof(message), BEYOND_LDS ", at %#llx", lane, address, run->lds_size,
                 (unsigned long long)run->instruction->address);
        run->dispatch->report_hazard(run->dispatch->memory.context, message, "past the LDS");
    }
    run->has_left_lds = true;
    memset(run->lds + MAX_LDS_BYTES, 0, sizeof(run->lds) - MAX_LDS_BYTES);
    return MAX_LDS_BYTES;
}

/* Finds each lane's checked address; inactive lanes get 0. */
WIDE static void locate_from(struct wave *wave, const uint32_t *bases, int32_t offset,
                             uint32_t size, uint32_t *addresses)
{
    uint32_t limit = wave->run->lds_size;
    uint32_t alignment = LESSER(size, 4U);
    uint64_t lanes = active_lanes(wave);

    if (wave->run->facts->m0_limits_lds) {
        limit = wave->sgprs[SGPR_M0] == POISON ? 0 : LESSER(limit, wave->sgprs[SGPR_M0]);
        alignment = size == 12 ? 16 : size;
    }

    uint32_t end = limit < size ? 0 : limit - size + 1, faults = 0;
#pragma omp simd reduction(| : faults)
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint32_t address = bases[lane] + (uint32_t)offset, mask = lane_mask(lanes, lane);
        faults |= ((address >= end) | (address & (alignment - 1))) & mask;
        addresses[lane] = address & mask;
    }
    while (faults && lanes) {
        unsigned lane = take_lane(&lanes);
        bool is_past = addresses[lane] >= limit && limit == wave->run->lds_size;
        if (is_past && limit && !wave->run->instruction->memory.atomic)
            addresses[lane] = lead_nowhere(wave->run, lane, addresses[lane]);
        else if (addresses[lane] >= end || addresses[lane] % alignment)
            report_access(wave, lane, addresses[lane], size, alignment);
    }
}

static void locate(struct wave *wave, const struct instruction *instruction, int32_t offset,
                   uint32_t *addresses)
{
    locate_from(wave, vgpr(wave, instruction->sources[SOURCE_ADDRESS].index), offset,
                instruction->memory.size, addresses);
}

INLINE void copy_lanes(struct wave *wave, const uint32_t *addresses, union staging *staging,
                       size_t size, bool stores)
{
    uint8_t *lds = wave->run->lds;

    if (!stores) {
        for (size_t lane = 0; lane < LANES; lane++)
            memcpy(&staging->bytes[lane * size], lds + addresses[lane], size);
        return;
    }
    for (uint64_t left = active_lanes(wave); left;) {
        size_t lane = take_lane(&left);
        memcpy(lds + addresses[lane], &staging->bytes[lane * size], size);
    }
}

static void transfer(struct wave *wave, const struct memory_form *form, const uint32_t *addresses,
                     unsigned first)
{
    union staging staging;

    if (form->stores)
        stage_registers(wave, form->transfer, first, form->size, &staging);
    /* A constant size turns each copy into one move. */
    if (form->size == 4)
        copy_lanes(wave, addresses, &staging, 4, form->stores);
    else if (form->size == 8)
        copy_lanes(wave, addresses, &staging, 8, form->stores);
    else if (form->size == 16)
        copy_lanes(wave, addresses, &staging, 16, form->stores);
    else
        copy_lanes(wave, addresses, &staging, form->size, form->stores);
    if (!form->stores)
        unstage_registers(wave, form->transfer, first, form->size, &staging);
}

static unsigned data_of(const struct instruction *instruction)
{
    return instruction->memory.stores ? instruction->sources[SOURCE_DATA].index
                                      : instruction->target.index;
}

static void run_transfer(struct wave *wave, const struct instruction *instruction)
{
    uint32_t addresses[LANES];

    locate(wave, instruction, instruction->memory.offset, addresses);
    transfer(wave, &instruction->memory, addresses, data_of(instruction));
    waits_issue(wave, QUEUE_LDS, &instruction->target);
}

static void run_two_transfers(struct wave *wave, const struct instruction *instruction)
{
    const struct memory_form *form = &instruction->memory;
    uint32_t first[LANES], second[LANES];

    locate(wave, instruction, form->offset, first);
    locate(wave, instruction, form->second_offset, second);
    transfer(wave, form, first, data_of(instruction));
    transfer(wave, form, second,
             form->stores ? instruction->sources[SOURCE_DATA_2].index
                          : instruction->target.index + form->size / 4U);
    waits_issue(wave, QUEUE_LDS, &instruction->target);
}

/* `second_data` is the first register of the atomic's second operand. */
static void update(struct wave *wave, const struct instruction *instruction,
                   const uint32_t *addresses, unsigned second_data)
{
    const struct memory_form *form = &instruction->memory;
    unsigned count = form->size / 4U;

    for (uint64_t left = active_lanes(wave); left;) {
        unsigned lane = take_lane(&left);
        uint64_t data = read_lane(wave, instruction->sources[SOURCE_DATA].index, count, lane);
        uint64_t second = read_lane(wave, second_data, count, lane);

        if (addresses[lane] % form->size)
            report_access(wave, lane, addresses[lane], form->size, form->size);
        uint64_t old =
            apply_atomic(form->atomic, wave->run->lds + addresses[lane], form->size, data, second);
        for (unsigned i = 0; i < instruction->target.count; i++, old >>= 32)
            vgpr(wave, instruction->target.index + i)[lane] = (uint32_t)old;
    }
}

static void run_atomic(struct wave *wave, const struct instruction *instruction)
{
    uint32_t addresses[LANES];

    locate(wave, instruction, instruction->memory.offset, addresses);
    update(wave, instruction, addresses, instruction->sources[SOURCE_DATA_2].index);
    waits_issue(wave, QUEUE_LDS, &instruction->target);
}

void access_lds(struct wave *wave, const struct instruction *instruction, const uint32_t *offsets)
{
    const struct memory_form *form = &instruction->memory;
    const struct operand *data = &instruction->sources[SOURCE_DATA];
    uint32_t addresses[LANES];

    locate_from(wave, offsets, 0, form->size, addresses);
    if (form->atomic)
        update(wave, instruction, addresses, (unsigned)data->index + data->count - form->size / 4U);
    else
        transfer(wave, form, addresses, data_of(instruction));
    waits_issue(wave, QUEUE_LDS, &instruction->target);
}

static void finish_exchange(struct wave *wave, const struct instruction *instruction,
                            const uint32_t *row)
{
    write_row(wave, instruction->target.index, row);
    waits_issue(wave, QUEUE_LDS, &instruction->target);
}

/* The lane that an address names. RDNA exchanges only within each half of a wave64. */
static unsigned addressed_lane(struct wave *wave, const struct instruction *instruction,
                               unsigned lane)
{
    unsigned reach = wave->run->facts->has_wave32 ? 32 : 64;
    uint32_t address = vgpr(wave, instruction->sources[SOURCE_ADDRESS].index)[lane];

    return lane / reach * reach + (address + (uint32_t)instruction->memory.offset) / 4 % reach;
}

static uint32_t active_value(struct wave *wave, const struct operand *operand, unsigned lane)
{
    return has_bit(active_lanes(wave), lane) ? vgpr(wave, operand->index)[lane] : 0;
}

static void run_pull(struct wave *wave, const struct instruction *instruction)
{
    uint32_t row[LANES];

    for (unsigned lane = 0; lane < LANES; lane++)
        row[lane] = active_value(wave, &instruction->sources[SOURCE_DATA],
                                 addressed_lane(wave, instruction, lane));
    finish_exchange(wave, instruction, row);
}

static void run_push(struct wave *wave, const struct instruction *instruction)
{
    uint32_t row[LANES] = { 0 };

    for (uint64_t left = active_lanes(wave); left;) {
        unsigned lane = take_lane(&left);
        row[addressed_lane(wave, instruction, lane)] =
            active_value(wave, &instruction->sources[SOURCE_DATA], lane);
    }
    finish_exchange(wave, instruction, row);
}

static unsigned swizzled_lane(uint32_t pattern, unsigned lane)
{
    uint32_t kept = 32 | field(pattern, 0, 5), middle = field(pattern, 5, 5);

    if (pattern >= ROTATE_MODE)
        return (lane & kept) |
               ((has_bit(pattern, 10) ? lane - middle : lane + middle) % 32 & ~kept);
    if (pattern >= QUAD_MODE)
        return lane / 4 * 4 + field(pattern, lane % 4 * 2, 2);
    return ((lane & kept) | middle) ^ field(pattern, 10, 5);
}

static void run_swizzle(struct wave *wave, const struct instruction *instruction)
{
    uint32_t pattern = field(instruction->words[0], 0, 16);
    uint32_t row[LANES];

    if (pattern >= (wave->run->facts->generation == GFX8 ? ROTATE_MODE : FFT_MODE))
        violation(wave->run, "this mode of swizzle is not supported");
    for (unsigned lane = 0; lane < LANES; lane++)
        row[lane] =
            active_value(wave, &instruction->sources[SOURCE_ADDRESS], swizzled_lane(pattern, lane));
    finish_exchange(wave, instruction, row);
}

struct shape {
    instruction_handler *run;
    unsigned target_count, data_operands;
};

/* Reads `load_b32`, `store2_b64`, `load2st64_b32` and the like. */
static struct shape read_transfer(struct statement *statement, const char *name,
                                  struct memory_form *form)
{
    form->stores = after(name, "store") != NULL;
    const char *rest = after(name, form->stores ? "store" : "load");
    const char *size = rest ? strchr(rest, '_') : NULL;

    form->transfer = size ? transfer_named(size + 1) : NULL;
    if (!form->transfer || form->transfer->size > MAX_LANE_BYTES)
        return (struct shape){ 0 };
    form->size = form->transfer->size;

    unsigned pieces = rest[0] == '2' ? 2 : 1;
    if (pieces == 2) {
        int32_t unit = form->size * (after(rest, "2st64") ? 64 : 1);
        form->offset = (uint8_t)take_number(statement, "offset0", 0) * unit;
        form->second_offset = (uint8_t)take_number(statement, "offset1", 0) * unit;
    }
    return (struct shape){ pieces == 2 ? run_two_transfers : run_transfer,
                           form->stores ? 0 : pieces * registers_for(form->size),
                           form->stores ? pieces : 0 };
}

static struct shape read_shape(struct statement *statement, const char *name,
                               struct memory_form *form)
{
    form->size = 4;
    if (same(name, "swizzle_b32")) {
        take_flag(statement, "offset");
        return (struct shape){ run_swizzle, 1, 0 };
    }
    form->offset = take_number(statement, "offset", 0);
    if (same(name, "bpermute_b32"))
        return (struct shape){ run_pull, 1, 1 };
    if (same(name, "permute_b32"))
        return (struct shape){ run_push, 1, 1 };
    if (read_atomic(name, form))
        return (struct shape){ run_atomic, strstr(name, "_rtn") ? form->size / 4U : 0,
                               atomic_operand_count(form->atomic) };
    return read_transfer(statement, name, form);
}

bool bind_lds(struct statement *statement, struct instruction *instruction)
{
    const char *name = after(statement->name, "ds_");
    if (!name)
        return false;

    struct shape shape = read_shape(statement, name, &instruction->memory);
    if (!shape.run)
        return false;
    instruction->run = shape.run;
    if (shape.target_count)
        instruction->target = take_registers(statement, OPERAND_VGPR, shape.target_count);
    instruction->sources[SOURCE_ADDRESS] = take_registers(statement, OPERAND_VGPR, 1);
    for (unsigned i = 0; i < shape.data_operands; i++)
        instruction->sources[SOURCE_DATA + i] =
            take_registers(statement, OPERAND_VGPR, registers_for(instruction->memory.size));
    return true;
}
