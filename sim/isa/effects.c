#include "effects.h"

#include "encoding.h"
#include "register_set.h"
#include "vector_ops.h"
#include "waits.h"

/* An instruction has the classes of every row that its name starts with. */
static const struct {
    const char *prefix;
    uint64_t classes;
} classes_by_name[] = {
    { "v_", CLASS(VALU) },
    { "v_rcp_", CLASS(TRANSCENDENTAL) },
    { "v_rsq_", CLASS(TRANSCENDENTAL) },
    { "v_sqrt_", CLASS(TRANSCENDENTAL) },
    { "v_exp_", CLASS(TRANSCENDENTAL) },
    { "v_log_", CLASS(TRANSCENDENTAL) },
    { "v_sin_", CLASS(TRANSCENDENTAL) },
    { "v_cos_", CLASS(TRANSCENDENTAL) },
    { "v_readlane_", CLASS(LANE_ACCESS) },
    { "v_writelane_", CLASS(LANE_ACCESS) },
    { "v_readfirstlane_", CLASS(LANE_ACCESS) },
    { "v_fma_f64", CLASS(FMA_F64) },
    { "v_fmac_f64", CLASS(FMA_F64) },
    { "v_dot", CLASS(DOT) },
    { "v_accvgpr_read", CLASS(AGPR_READ) },
    { "v_accvgpr_write", CLASS(AGPR_WRITE) },
    { "v_wmma_", CLASS(WMMA) },
    { "v_permlane", CLASS(PERMLANE) },
    { "v_div_fmas_", CLASS(DIV_FMAS) },
    { "s_load_", CLASS(SMEM) },
    { "s_buffer_load_", CLASS(SMEM) },
    { "s_dcache_", CLASS(SMEM) },
    { "s_gl1_inv", CLASS(SMEM) },
    { "s_mem", CLASS(SMEM) },
    { "s_setreg_", CLASS(SETREG) },
    { "s_getreg_", CLASS(GETREG) },
    { "s_movrel", CLASS(MOVREL) },
    { "s_denorm_mode", CLASS(DENORM_MODE) },
    { "s_branch", CLASS(BRANCH) },
    { "s_cbranch_", CLASS(BRANCH) },
    { "s_setpc_", CLASS(BRANCH) | CLASS(CALL_OR_RETURN) },
    { "s_swappc_", CLASS(CALL_OR_RETURN) },
    { "s_call_", CLASS(CALL_OR_RETURN) },
    { "buffer_", CLASS(VMEM) | CLASS(VMEM_BUT_FLAT) },
    { "tbuffer_", CLASS(VMEM) | CLASS(VMEM_BUT_FLAT) },
    { "global_", CLASS(VMEM) | CLASS(VMEM_BUT_FLAT) },
    { "scratch_", CLASS(VMEM) | CLASS(VMEM_BUT_FLAT) },
    { "flat_", CLASS(VMEM) },
    { "ds_", CLASS(LDS) },
};

/* The fields of s_waitcnt_depctr and s_wait_alu. Source: parse_depctr_wait in Mesa's aco_ir.cpp. */
static const struct {
    unsigned first, count;
    uint64_t class;
} dependency_counters[] = {
    { 12, 4, CLASS(VA_VDST_0) }, { 9, 3, CLASS(VA_SDST_0) }, { 2, 3, CLASS(VM_VSRC_0) },
    { 1, 1, CLASS(VA_VCC_0) },   { 0, 1, CLASS(SA_SDST_0) },
};

static uint64_t class_if(bool holds, uint64_t classes)
{
    return holds ? classes : 0;
}

static bool is_sgpr_in(const struct operand *operand, unsigned first, unsigned end)
{
    return operand->kind == OPERAND_SGPR && operand->index >= first && operand->index < end;
}

static bool uses_sgpr_in(const struct instruction *instruction, unsigned first, unsigned end)
{
    return is_sgpr_in(&instruction->target, first, end) ||
           is_sgpr_in(&instruction->sources[0], first, end) ||
           is_sgpr_in(&instruction->sources[1], first, end);
}

static uint64_t classify_wait(const char *name, const struct instruction *instruction)
{
    uint64_t classes = 0;

    if (same(name, "s_waitcnt_depctr") || same(name, "s_wait_alu")) {
        for (size_t i = 0; i < LENGTH(dependency_counters); i++) {
            if (!field(instruction->words[0], dependency_counters[i].first,
                       dependency_counters[i].count))
                classes |= dependency_counters[i].class;
        }
        return classes;
    }
    if (same(name, "s_waitcnt_vscnt") && field(instruction->words[0], 0, 16) == 0)
        classes |= CLASS(VSCNT_0);
    return classes | CLASS(WAITCNT) |
           class_if(wait_empties(instruction, QUEUE_VECTOR), CLASS(VMCNT_0)) |
           class_if(wait_empties(instruction, QUEUE_LDS), CLASS(LGKMCNT_0));
}

static uint64_t classify_scalar(const char *name, const struct instruction *instruction)
{
    if (after(name, "s_wait"))
        return classify_wait(name, instruction);
    /* This is the only message that the emulator runs. */
    if (same(name, "s_sendmsg"))
        return CLASS(DEALLOC_VGPRS);
    if (is_sopp(instruction->words[0]))
        return 0;

    bool writes_exec =
        instruction->also_writes_exec || is_sgpr_in(&instruction->target, SGPR_EXEC, SGPR_EXEC + 2);
    return CLASS(SALU) | class_if(writes_exec, CLASS(SALU_TO_EXEC));
}

/* Source: isDGEMM and isXDL in LLVM's GCNHazardRecognizer.cpp. */
static uint64_t classify_mfma(const struct statement *statement, const struct matrix_form *form)
{
    if (after(statement->name, "v_mfma_f64_"))
        return form->side == 4 ? CLASS(DGEMM_4) : CLASS(DGEMM_16);

    bool has_f32_factors = same(strrchr(statement->name, '_'), "_f32");
    return has_f32_factors && statement->run->chip->hazards == HAZARDS_GFX942 ? CLASS(SGEMM)
                                                                              : CLASS(XDL);
}

static uint64_t classify_vector(const struct statement *statement,
                                const struct instruction *instruction, uint64_t classes)
{
    if (after(statement->name, "v_mfma_"))
        classes |= classify_mfma(statement, &instruction->matrix);

    bool is_matrix = classes & (MFMA_CLASSES | CLASS(WMMA));
    bool is_partial = statement->is_sdwa ? instruction->target.part != PART_DWORD
                                         : instruction->target.part == PART_HIGH &&
                                               !strstr(statement->name, "_mixhi_");
    bool writes_sgpr = instruction->target.kind == OPERAND_SGPR || instruction->mask_target.kind;
    bool carries = instruction->target.kind == OPERAND_VGPR && instruction->mask_target.kind;

    return classes | class_if(!same(statement->name, "v_nop"), CLASS(VALU_BUT_NOP)) |
           class_if(!(classes & CLASS(TRANSCENDENTAL)), CLASS(VALU_BUT_TRANSCENDENTAL)) |
           class_if(!is_matrix, CLASS(VALU_BUT_MATRIX)) |
           class_if(!is_matrix && !(classes & CLASS(DOT)), CLASS(VALU_BUT_PRODUCTS)) |
           class_if(is_partial, CLASS(PARTIAL_WRITE)) | class_if(writes_sgpr, CLASS(VALU_TO_SGPR)) |
           class_if(carries, CLASS(CARRY_OUT)) | class_if(statement->is_dpp, CLASS(DPP));
}

static uint64_t classify_memory(const char *name, const struct instruction *instruction)
{
    const struct operand *data = &instruction->sources[SOURCE_DATA];
    bool is_wide = data->count > 2 && instruction->sources[SOURCE_OFFSET].kind != OPERAND_SGPR;

    return (instruction->target.kind ? CLASS(LOAD) : class_if(data->kind, CLASS(STORE))) |
           class_if(is_wide, CLASS(WIDE_STORE)) |
           class_if(strstr(name, "_atomic_f"), CLASS(FLOAT_ATOMIC));
}

/* The counters that the hardware waits for unasked. Source: parse_depctr_wait, as above. */
static uint64_t implied_waits(const char *name, const struct instruction *instruction,
                              uint64_t classes)
{
    uint64_t waits = 0;

    if (classes & (CLASS(VMEM) | CLASS(LDS)))
        waits |= CLASS(VA_VDST_0);
    if (classes & (CLASS(VMEM) | CLASS(SMEM)))
        waits |= CLASS(SA_SDST_0) | CLASS(VA_SDST_0) | CLASS(VA_VCC_0);
    if (classes & CLASS(VALU_TO_SGPR) || after(name, "s_cbranch_scc"))
        waits |= CLASS(SA_SDST_0);
    if (after(name, "s_cbranch_vcc"))
        waits |= CLASS(SA_SDST_0) | CLASS(VA_VCC_0);
    if (classes & CLASS(SALU) && uses_sgpr_in(instruction, 0, SGPR_GENERAL_COUNT))
        waits |= CLASS(VA_SDST_0);
    if (classes & CLASS(SALU) && uses_sgpr_in(instruction, SGPR_VCC, SGPR_VCC + 2))
        waits |= CLASS(VA_VCC_0);
    return waits;
}

uint64_t classify(const struct statement *statement, const struct instruction *instruction)
{
    const char *name = statement->name;
    uint64_t classes = CLASS(ANY) | class_if(!same(name, "s_nop"), CLASS(NOT_S_NOP));

    for (size_t i = 0; i < LENGTH(classes_by_name); i++) {
        if (after(name, classes_by_name[i].prefix))
            classes |= classes_by_name[i].classes;
    }
    if (classes & CLASS(VALU))
        classes = classify_vector(statement, instruction, classes);
    else if (classes & CLASS(VMEM))
        classes |= classify_memory(name, instruction);
    else if (!(classes & (CLASS(SMEM) | CLASS(LDS))))
        classes |= classify_scalar(name, instruction);
    /* Neither compiler relies on these before gfx11. */
    if (statement->run->facts->generation >= GFX11)
        classes |= implied_waits(name, instruction, classes);
    return classes;
}

static void add_registers(const struct instruction *instruction, struct register_set *registers)
{
    const struct operand exec = sgpr_operand(SGPR_EXEC, 2), m0 = sgpr_operand(SGPR_M0, 1);

    for (unsigned i = 0; i < MAX_SOURCES; i++)
        add_to_set(&registers[ROLE_READ], &instruction->sources[i]);
    if (instruction->classes & CLASS(MOVREL))
        add_to_set(&registers[ROLE_READ], &m0);
    registers[ROLE_READ_OR_EXEC] = registers[ROLE_READ];
    add_to_set(&registers[ROLE_READ_OR_EXEC], &exec);

    add_to_set(&registers[ROLE_TARGET], &instruction->target);
    add_to_set(&registers[ROLE_TARGET], &instruction->mask_target);
    registers[ROLE_WRITTEN] = registers[ROLE_TARGET];
    if (instruction->also_writes_exec)
        add_to_set(&registers[ROLE_WRITTEN], &exec);

    add_to_set(&registers[ROLE_FIRST_SOURCE], &instruction->sources[0]);
    add_to_set(&registers[ROLE_SECOND_SOURCE], &instruction->sources[1]);
    if (instruction->classes & CLASS(VALU))
        add_to_set(&registers[ROLE_LANE_MASK], &instruction->sources[MASK_SOURCE]);
    add_to_set(&registers[ROLE_ADDEND], &instruction->sources[2]);

    bool is_matrix = instruction->classes & (MFMA_CLASSES | CLASS(WMMA));
    set_add_all(&registers[ROLE_NOT_CHAINED],
                &registers[is_matrix ? ROLE_FIRST_SOURCE : ROLE_READ]);
    set_add_all(&registers[ROLE_NOT_CHAINED],
                &registers[is_matrix ? ROLE_SECOND_SOURCE : ROLE_WRITTEN]);
}

unsigned find_effects(const struct instruction *first, unsigned available, struct effects *effects)
{
    unsigned count = 0;

    *effects = (struct effects){ .instruction = first, .wait_states = 1 };
    if (!(first->classes & CLASS(NOT_S_NOP)))
        effects->wait_states += field(first->words[0], 0, 4);
    for (; count < available && first[count].address == first->address; count++) {
        effects->classes |= first[count].classes;
        add_registers(&first[count], effects->registers);
    }
    return count;
}
