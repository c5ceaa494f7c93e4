/* Vector memory without a descriptor: the flat, global and scratch instructions. */
#include "families.h"
#include "memory.h"
#include "numeric.h"

static void check_canonical(struct wave *wave, const struct addresses *addresses)
{
    for (uint64_t left = addresses->lanes; left;) {
        unsigned lane = take_lane(&left);
        uint64_t top = addresses->of[lane] >> ADDRESS_BITS;

        if (top != 0 && top != UINT16_MAX)
            violation(wave->run, "lane %u's address %#llx is outside global memory", lane,
                      (unsigned long long)addresses->of[lane]);
    }
}

static void run_global(struct wave *wave, const struct instruction *instruction)
{
    const struct memory_form *form = &instruction->memory;
    const struct operand *address = &instruction->sources[SOURCE_ADDRESS];
    uint64_t base = read_scalar(wave, &instruction->sources[SOURCE_BASE]);
    struct addresses addresses;

    base += (uint64_t)(int64_t)form->offset;
    addresses.lanes = active_lanes(wave);
    for (unsigned lane = 0; lane < LANES; lane++)
        addresses.of[lane] = base + read_lane(wave, address->index, address->count, lane);
    check_canonical(wave, &addresses);
    if (form->atomic)
        atomic_lanes(wave, instruction, &addresses);
    else
        transfer_lanes(wave, instruction, &addresses, 0, form->size, form->path);
    count_vector_access(wave, instruction);
}

/* The lanes' private memories are interleaved, a dword at a time. */
static void run_scratch(struct wave *wave, const struct instruction *instruction)
{
    const struct memory_form *form = &instruction->memory;
    const struct operand *address = &instruction->sources[SOURCE_ADDRESS];
    const struct run *run = wave->run;
    uint64_t base = run->facts->has_scratch_base ? run->scratch_base + wave->scratch_offset
                                                 : sgpr_pair(wave, SGPR_FLAT_SCRATCH);
    uint32_t start = (uint32_t)read_scalar(wave, &instruction->sources[SOURCE_BASE]);
    uint64_t row = 4 * (uint64_t)run->wave_size;
    unsigned piece = LESSER(form->size, 4U), count = registers_for(form->size);
    struct addresses addresses = { .lanes = active_lanes(wave) };

    for (uint64_t left = addresses.lanes; left;) {
        size_t lane = take_lane(&left);
        uint32_t offset = start + (uint32_t)form->offset;

        offset += address->kind ? vgpr(wave, address->index)[lane] : 0;
        if (offset % piece)
            violation(wave->run, "lane %zu's scratch offset %#x is not aligned", lane, offset);
        check_scratch(wave, (offset / 4 + (uint64_t)count) * row);
        addresses.of[lane] = base + offset / 4 * row + lane * 4 + offset % 4;
    }
    for (unsigned i = 0; i < count; i++) {
        transfer_lanes(wave, instruction, &addresses, 4 * i, piece, ISA_PATH_SCRATCH);
        FOR_ALL_LANES (lane)
            addresses.of[lane] += row;
    }
    count_vector_access(wave, instruction);
}

bool bind_flat(struct statement *statement, struct instruction *instruction)
{
    struct memory_form *form = &instruction->memory;
    struct operand *sources = instruction->sources;
    bool is_scratch = after(statement->name, "scratch_"), is_flat = after(statement->name, "flat_");

    if (!is_scratch && !is_flat && !after(statement->name, "global_"))
        return false;
    if (!read_memory_operation(strchr(statement->name, '_') + 1, form) || form->has_format ||
        form->size > MAX_LANE_BYTES || (is_scratch && form->atomic))
        return false;

    unsigned count = registers_for(form->size);
    bool returns = take_cache_policy(statement, form);
    bool has_base = !is_flat && statement->operand_count > 0 &&
                    statement->operands[statement->operand_count - 1].kind != OPERAND_NONE;

    if (form->atomic ? returns : !form->stores)
        instruction->target = take_registers(statement, OPERAND_VGPR, count);
    if (!is_scratch || !take_off(statement))
        sources[SOURCE_ADDRESS] =
            take_registers(statement, OPERAND_VGPR, is_scratch || has_base ? 1 : 2);
    if (form->atomic)
        count *= atomic_operand_count(form->atomic);
    if (form->atomic || form->stores)
        sources[SOURCE_DATA] = take_registers(statement, OPERAND_VGPR, count);
    if (has_base)
        sources[SOURCE_BASE] = take_registers(statement, OPERAND_SGPR, is_scratch ? 1 : 2);
    else
        take_off(statement);
    form->offset = take_number(statement, "offset", 0);
    instruction->run = is_scratch ? run_scratch : run_global;
    return true;
}
