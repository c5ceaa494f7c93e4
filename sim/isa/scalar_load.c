/* SMEM: loads into SGPRs. The hardware ignores the address bits below a dword. */
#include "families.h"
#include "memory.h"
#include "numeric.h"
#include "waits.h"

static uint64_t offset_of(const struct wave *wave, const struct instruction *instruction)
{
    return read_scalar(wave, &instruction->sources[SOURCE_OFFSET]) +
           (uint64_t)(int64_t)instruction->memory.offset;
}

static uint64_t aligned(const struct instruction *instruction, uint64_t address)
{
    return address & ~(uint64_t)(LESSER(instruction->memory.size, 4U) - 1);
}

/* Loads the first `size` bytes, and zeros for the rest. */
static void load(struct wave *wave, const struct instruction *instruction, uint64_t address,
                 size_t size)
{
    const struct transfer *transfer = instruction->memory.transfer;
    uint32_t *target = &wave->sgprs[instruction->target.index];

    if (size < transfer->size || transfer->size < 4)
        memset(target, 0, instruction->target.count * sizeof(*target));
    access_bytes(wave->run, aligned(instruction, address), target, size, ISA_PATH_SCALAR, ISA_READ);
    if (transfer->is_signed)
        *target = (uint32_t)signed_field(*target, 0, 8U * transfer->size);
    waits_issue(wave, QUEUE_SCALAR, &instruction->target);
}

static void run_load(struct wave *wave, const struct instruction *instruction)
{
    uint64_t base = read_scalar(wave, &instruction->sources[SOURCE_BASE]);
    load(wave, instruction, base + offset_of(wave, instruction), instruction->memory.size);
}

/* Only the base, stride and size of the descriptor count, and each dword is checked by itself. */
static void run_buffer_load(struct wave *wave, const struct instruction *instruction)
{
    unsigned first = instruction->sources[SOURCE_BASE].index;
    uint32_t stride = field(wave->sgprs[first + 1], 16, 14);
    uint64_t limit = (uint64_t)wave->sgprs[first + 2] * GREATER(stride, 1U);
    uint64_t offset = aligned(instruction, offset_of(wave, instruction));
    uint64_t room = offset < limit ? aligned(instruction, limit - offset) : 0;

    if (instruction->memory.offset < 0)
        violation(wave->run, "a scalar buffer load cannot have a negative offset");
    load(wave, instruction, (sgpr_pair(wave, first) & low_bits(ADDRESS_BITS)) + offset,
         LESSER(room, instruction->memory.size));
}

bool bind_scalar_load(struct statement *statement, struct instruction *instruction)
{
    struct memory_form *form = &instruction->memory;
    bool is_buffer = after(statement->name, "s_buffer_load_");
    const char *size = after(statement->name, is_buffer ? "s_buffer_load_" : "s_load_");

    if (!size || !transfer_named(size))
        return false;
    form->transfer = transfer_named(size);
    form->size = form->transfer->size;
    take_cache_policy(statement, form);
    instruction->target = take_registers(statement, OPERAND_SGPR, registers_for(form->size));
    instruction->sources[SOURCE_BASE] = take_registers(statement, OPERAND_SGPR, is_buffer ? 4 : 2);

    struct operand offset = take_source(statement, TYPE_U32);
    form->offset = take_number(statement, "offset", 0);
    if (offset.kind == OPERAND_CONSTANT)
        form->offset = (int32_t)((uint32_t)form->offset + offset.value);
    else
        instruction->sources[SOURCE_OFFSET] = offset;
    instruction->run = is_buffer ? run_buffer_load : run_load;
    return true;
}
