/* Branches, barriers, the MODE register, and the instructions that only affect timing. */
#include "families.h"
#include "memory.h"
#include "waits.h"

enum {
    HARDWARE_MODE = 1,
    HARDWARE_MEMORY_BASES = 15,
    HARDWARE_FLAT_SCRATCH_LOW = 20,
    HARDWARE_FLAT_SCRATCH_HIGH = 21
};
enum {
    HARDWARE_CYCLES = 29,
    HARDWARE_CYCLES_HIGH = 30
};
enum {
    MESSAGE_DEALLOCATE_VGPRS = 3,
    MESSAGE_GET_REALTIME = 0x83,
    GROUP_BARRIER = 0xffff
};

static const char *const hints[] = {
    "s_nop",
    "s_sleep",
    "s_setprio",
    "s_clause",
    "s_delay_alu",
    "s_waitcnt_depctr",
    "s_wait_alu",
    "s_inst_prefetch",
    "s_dcache_inv",
    "s_set_inst_prefetch_distance",
    "s_dcache_wb",
    "s_gl1_inv",
    "v_nop",
    "buffer_wbinvl1",
    "buffer_gl0_inv",
    "buffer_wbinvl1_vol",
    "buffer_gl1_inv",
    "global_wb",
    "global_inv",
    "global_wbinv",
    "buffer_wbl2",
    "buffer_invl2",
    "buffer_inv",
    "s_dcache_inv_vol",
    "s_icache_inv",
    "s_version",
    "s_prefetch_inst",
    "s_prefetch_inst_pc_rel",
    "s_prefetch_data",
    "s_prefetch_data_pc_rel",
    "s_buffer_prefetch_data",
};

static void run_nothing(struct wave *wave, const struct instruction *instruction)
{
    (void)wave;
    (void)instruction;
}

static void run_end(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    wave->state = WAVE_ENDED;
}

static void run_branch(struct wave *wave, const struct instruction *instruction)
{
    wave->pc += (uint64_t)((int64_t)signed_field(instruction->immediate, 0, 16) * 4);
}

static void run_branch_if_zero(struct wave *wave, const struct instruction *instruction)
{
    if (read_scalar(wave, &instruction->sources[0]) == 0)
        run_branch(wave, instruction);
}

static void run_branch_unless_zero(struct wave *wave, const struct instruction *instruction)
{
    if (read_scalar(wave, &instruction->sources[0]) != 0)
        run_branch(wave, instruction);
}

/* Source: hasGetPCZeroExtension in LLVM's GCNSubtarget.h. */
static void run_get_pc(struct wave *wave, const struct instruction *instruction)
{
    uint64_t next = instruction->address + instruction->size;

    if (next >> (ADDRESS_BITS - 1) && !wave->run->facts->zero_extends_pc)
        next |= ~low_bits(ADDRESS_BITS);
    write_scalar(wave, &instruction->target, next);
}

static void run_set_pc(struct wave *wave, const struct instruction *instruction)
{
    wave->pc = read_scalar(wave, &instruction->sources[0]) & low_bits(ADDRESS_BITS);
    if (wave->pc % 4)
        violation(wave->run, "the jump's target is not aligned to 4 bytes");
}

static void run_swap_pc(struct wave *wave, const struct instruction *instruction)
{
    run_set_pc(wave, instruction);
    run_get_pc(wave, instruction);
}

static void run_call(struct wave *wave, const struct instruction *instruction)
{
    run_get_pc(wave, instruction);
    run_branch(wave, instruction);
}

static void run_barrier(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    wave->state = WAVE_AT_BARRIER;
}

static void run_barrier_signal(struct wave *wave, const struct instruction *instruction)
{
    if (field((uint32_t)instruction->sources[0].value, 0, 16) != GROUP_BARRIER)
        violation(wave->run, "only the group's barrier is supported");
    wave->has_signalled = true;
}

static void run_barrier_wait(struct wave *wave, const struct instruction *instruction)
{
    if (instruction->immediate != GROUP_BARRIER || !wave->has_signalled)
        violation(wave->run, "the wave waits at a barrier that it has not signalled");
    wave->has_signalled = false;
    wave->state = WAVE_AT_BARRIER;
}

static void run_message(struct wave *wave, const struct instruction *instruction)
{
    if (wave->run->facts->generation < GFX11 || instruction->immediate != MESSAGE_DEALLOCATE_VGPRS)
        violation(wave->run, "unknown message");
}

/* Every clock is the count of instructions begun, so that runs repeat exactly. */
static void run_read_clock(struct wave *wave, const struct instruction *instruction)
{
    write_scalar(wave, &instruction->target, wave->run->clock++);
    waits_issue(wave, QUEUE_SCALAR, &instruction->target);
}

static void run_request(struct wave *wave, const struct instruction *instruction)
{
    if (field(instruction->immediate, 0, 8) != MESSAGE_GET_REALTIME)
        violation(wave->run, "unknown message");
    run_read_clock(wave, instruction);
}

void set_mode(struct wave *wave, uint32_t mode)
{
    if (mode & MODE_ROUNDING)
        violation(wave->run, "only rounding to nearest is supported, and the mode is %#x", mode);
    if (mode >> MODE_KNOWN_BITS)
        violation(wave->run, "unknown bits in the mode %#x", mode);
    if (!wave->run->facts->has_ieee_mode)
        mode = (mode | MODE_DX10_CLAMP) & ~(uint32_t)MODE_IEEE;
    wave->mode = mode;
}

static uint32_t with_field(uint32_t word, unsigned first, unsigned count, uint32_t value)
{
    uint32_t mask = (uint32_t)(low_bits(count) << first);
    return (word & ~mask) | (value << first & mask);
}

static void run_round_mode(struct wave *wave, const struct instruction *instruction)
{
    set_mode(wave, with_field(wave->mode, 0, 4, instruction->immediate));
}

static void run_denormal_mode(struct wave *wave, const struct instruction *instruction)
{
    set_mode(wave, with_field(wave->mode, MODE_DENORMALS_SHIFT, 4, instruction->immediate));
}

struct hardware_field {
    unsigned id, first, count;
};

static struct hardware_field hardware_field(const struct instruction *instruction)
{
    uint32_t code = instruction->immediate;
    return (struct hardware_field){ field(code, 0, 6), field(code, 6, 5), field(code, 11, 5) + 1 };
}

static void run_set_register(struct wave *wave, const struct instruction *instruction)
{
    struct hardware_field to = hardware_field(instruction);
    uint32_t value = (uint32_t)read_scalar(wave, &instruction->sources[0]);
    bool is_flat_scratch =
        to.id == HARDWARE_FLAT_SCRATCH_LOW || to.id == HARDWARE_FLAT_SCRATCH_HIGH;

    if (to.id == HARDWARE_MODE) {
        set_mode(wave, with_field(wave->mode, to.first, to.count, value));
    } else if (is_flat_scratch && wave->run->facts->generation == GFX10) {
        uint32_t *half = &wave->sgprs[SGPR_FLAT_SCRATCH + to.id - HARDWARE_FLAT_SCRATCH_LOW];
        *half = with_field(*half, to.first, to.count, value);
    } else {
        violation(wave->run, "unknown hardware register %u", to.id);
    }
}

static uint32_t read_hardware_register(struct wave *wave, unsigned id)
{
    struct run *run = wave->run;

    if (id == HARDWARE_MODE)
        return wave->mode;
    if (id == HARDWARE_MEMORY_BASES && run->facts->generation >= GFX9 &&
        run->facts->generation <= GFX11)
        return (uint32_t)(LDS_APERTURE >> 48 << 16 | SCRATCH_APERTURE >> 48);
    if (id == HARDWARE_CYCLES && run->facts->cycle_counter_bits)
        return (uint32_t)(run->clock++ & low_bits(run->facts->cycle_counter_bits));
    if (id == HARDWARE_CYCLES_HIGH && run->facts->cycle_counter_bits > 32)
        return (uint32_t)(run->clock >> 32);
    violation(run, "unknown hardware register %u", id);
}

static void run_get_register(struct wave *wave, const struct instruction *instruction)
{
    struct hardware_field from = hardware_field(instruction);
    uint32_t value = read_hardware_register(wave, from.id);

    write_scalar(wave, &instruction->target, field(value, from.first, from.count));
}

/* M0 holds the index in bits 7:0, and the operands that it applies to in bits 15:12. */
static void run_set_index(struct wave *wave, const struct instruction *instruction)
{
    uint32_t index = (uint32_t)read_scalar(wave, &instruction->sources[0]);
    wave->sgprs[SGPR_M0] = with_field(wave->sgprs[SGPR_M0], 0, 8, index);
}

static void run_set_index_mode(struct wave *wave, const struct instruction *instruction)
{
    wave->sgprs[SGPR_M0] = with_field(wave->sgprs[SGPR_M0], 12, 4, instruction->immediate);
}

static void run_index_on(struct wave *wave, const struct instruction *instruction)
{
    run_set_index(wave, instruction);
    wave->sgprs[SGPR_M0] = with_field(wave->sgprs[SGPR_M0], 12, 4, instruction->immediate >> 8);
    wave->indexes_vgprs = true;
}

static void run_index_off(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    wave->indexes_vgprs = false;
}

static const struct control_op {
    const char *name;
    instruction_handler *run;
    bool ends_block;
    enum value_type target, source;
    unsigned tested; /* The register that decides a branch. */
} control_ops[] = {
    { "s_endpgm", run_end, .ends_block = true },
    { "s_branch", run_branch, .ends_block = true },
    { "s_cbranch_scc0", run_branch_if_zero, true, .tested = SGPR_SCC },
    { "s_cbranch_scc1", run_branch_unless_zero, true, .tested = SGPR_SCC },
    { "s_cbranch_vccz", run_branch_if_zero, true, .tested = SGPR_VCC },
    { "s_cbranch_vccnz", run_branch_unless_zero, true, .tested = SGPR_VCC },
    { "s_cbranch_execz", run_branch_if_zero, true, .tested = SGPR_EXEC },
    { "s_cbranch_execnz", run_branch_unless_zero, true, .tested = SGPR_EXEC },
    { "s_getpc_b64", run_get_pc, .target = TYPE_U64 },
    { "s_setpc_b64", run_set_pc, true, .source = TYPE_U64 },
    { "s_swappc_b64", run_swap_pc, true, .target = TYPE_U64, .source = TYPE_U64 },
    { "s_call_b64", run_call, true, .target = TYPE_U64 },
    { "s_barrier", run_barrier, .ends_block = true },
    { "s_barrier_signal", run_barrier_signal, .source = TYPE_U32 },
    { "s_barrier_wait", run_barrier_wait, .ends_block = true },
    { "s_sendmsg", run_message, .ends_block = false },
    { "s_sendmsg_rtn_b32", run_request, .target = TYPE_U32 },
    { "s_sendmsg_rtn_b64", run_request, .target = TYPE_U64 },
    { "s_memtime", run_read_clock, .target = TYPE_U64 },
    { "s_memrealtime", run_read_clock, .target = TYPE_U64 },
    { "s_round_mode", run_round_mode, .ends_block = false },
    { "s_denorm_mode", run_denormal_mode, .ends_block = false },
    { "s_setreg_b32", run_set_register, .source = TYPE_U32 },
    { "s_setreg_imm32_b32", run_set_register, .source = TYPE_U32 },
    { "s_getreg_b32", run_get_register, .target = TYPE_U32 },
    { "s_set_gpr_idx_on", run_index_on, .source = TYPE_U32 },
    { "s_set_gpr_idx_idx", run_set_index, .source = TYPE_U32 },
    { "s_set_gpr_idx_mode", run_set_index_mode, .ends_block = false },
    { "s_set_gpr_idx_off", run_index_off, .ends_block = false },
};

static void bind_op(const struct control_op *op, struct statement *statement,
                    struct instruction *instruction)
{
    instruction->run = op->run;
    instruction->ends_block = op->ends_block;
    instruction->immediate = field(instruction->words[0], 0, 16);
    if (op->target)
        instruction->target = take_scalar_target(statement, op->target);
    if (op->source)
        instruction->sources[0] = take_source(statement, op->source);
    if (op->tested)
        instruction->sources[0] = mask_operand(statement, op->tested);
    take_everything(statement);
}

bool bind_control(struct statement *statement, struct instruction *instruction)
{
    for (size_t i = 0; i < LENGTH(control_ops); i++) {
        if (same(statement->name, control_ops[i].name)) {
            bind_op(&control_ops[i], statement, instruction);
            return true;
        }
    }
    for (size_t i = 0; i < LENGTH(hints); i++) {
        if (same(statement->name, hints[i])) {
            instruction->run = run_nothing;
            take_everything(statement);
            return true;
        }
    }
    return false;
}
