/*
 * Sources: "ACO" is Mesa's aco_insert_NOPs.cpp. "LLVM" is GCNHazardRecognizer.cpp, with the
 * function's name, or AMDGPUWaitSGPRHazards.cpp. "Manual" is the table of manually inserted wait
 * states in AMD's instruction set manuals.
 *
 * Both compilers' code works on cards, so a rule holds only what both of them guard against. ACO
 * has no rules of CDNA's own, so there the rules are LLVM's.
 */
#include "hazard_rules.h"

#include "register_set.h"

/* The bits of `count` SGPRs from `first`, which is in the second word of a set. */
#define UPPER_SGPRS(first, count) (((UINT64_C(1) << (count)) - 1) << ((first) - 64))

static const struct register_set scalars = { { UINT64_MAX, UINT64_MAX } };
static const struct register_set sgprs = { { UINT64_MAX, UPPER_SGPRS(64, SGPR_VCC - 64) } };
static const struct register_set sgprs_and_vcc = { { UINT64_MAX,
                                                     UPPER_SGPRS(64, SGPR_TTMP - 64) } };
static const struct register_set vcc = { { 0, UPPER_SGPRS(SGPR_VCC, 2) } };
static const struct register_set exec = { { 0, UPPER_SGPRS(SGPR_EXEC, 2) } };
static const struct register_set m0 = { { 0, UPPER_SGPRS(SGPR_M0, 1) } };

#define WHOLE_FILE UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX
static const struct register_set vgprs = { { 0, 0, WHOLE_FILE } };
static const struct register_set agprs = { { 0, 0, 0, 0, 0, 0, WHOLE_FILE } };
static const struct register_set vectors = { { 0, 0, WHOLE_FILE, WHOLE_FILE } };

/* The latest of the writes that the rule of `like` has open for an operand, or NULL. */
static const struct open_hazard *latest_write(const struct hazard_state *state,
                                              const struct open_hazard *like,
                                              const struct operand *operand)
{
    struct register_set read = { 0 };
    const struct open_hazard *latest = NULL;

    add_to_set(&read, operand);
    for (const struct open_hazard *open = state->open; open < state->open + state->count; open++) {
        if (open->rule == like->rule && sets_meet(&open->registers, &read))
            latest = open;
    }
    return latest;
}

/* One source was written just before a change of EXEC, and another just after it. */
static bool is_partly_forwarded(const struct hazard_state *state, const struct open_hazard *before,
                                const struct effects *second)
{
    enum {
        MOST_BETWEEN_WRITES = 2,
        MOST_BEFORE_READ = 4
    };
    const struct open_hazard *last = before;
    bool is_latest_of_a_source = false;

    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        const struct open_hazard *write =
            latest_write(state, before, &second->instruction->sources[i]);
        is_latest_of_a_source |= write == before;
        if (write && write > last)
            last = write;
    }
    return is_latest_of_a_source && last->between < before->between &&
           last->ages[0] <= MOST_BEFORE_READ &&
           before->ages[0] - last->ages[0] - 1 <= MOST_BETWEEN_WRITES;
}

/* A product that adds to exactly the result of the last one gets it by a path of its own. */
static bool is_chained(const struct hazard_state *state, const struct open_hazard *before,
                       const struct effects *second)
{
    const struct operand *result = &before->first->target;
    const struct operand *addend = &second->instruction->sources[2];

    (void)state;
    return result->index == addend->index && result->count == addend->count;
}

static bool is_not_chained(const struct hazard_state *state, const struct open_hazard *before,
                           const struct effects *second)
{
    return !is_chained(state, before, second);
}

static bool is_chained_to_two_passes(const struct hazard_state *state,
                                     const struct open_hazard *before, const struct effects *second)
{
    return before->first->matrix.passes == 2 && is_chained(state, before, second);
}

/* Only the same dot product can use the last one's result at once, and only as its sum. */
static bool breaks_dot_chain(const struct hazard_state *state, const struct open_hazard *before,
                             const struct effects *second)
{
    (void)state;
    return second->instruction->mnemonic != before->first->mnemonic ||
           sets_meet(&before->registers, &second->registers[ROLE_FIRST_SOURCE]) ||
           sets_meet(&before->registers, &second->registers[ROLE_SECOND_SOURCE]);
}

#define PASSES_AND(count) WAIT_STATES(count), .adds_passes = true
#define MEMORY (CLASS(VMEM) | CLASS(LDS))
#define WAIT_STATES(count) .distances = { { CLASS(ANY), count } }
#define VALU_WRITES { CLASS(VALU), ROLE_WRITTEN }
#define SALU_WRITES { CLASS(SALU), ROLE_WRITTEN }
#define VALU_READS { CLASS(VALU), ROLE_READ }

enum {
    CDNA_1 = HAZARDS_GFX908,
    CDNA_2 = HAZARDS_GFX90A,
    CDNA_3 = HAZARDS_GFX942,
    VEGA = HAZARDS_GFX9 | CDNA_1 | CDNA_2 | CDNA_3,
    GCN = HAZARDS_GFX8 | VEGA,
    RDNA_3 = HAZARDS_GFX11_0 | HAZARDS_GFX11_5
};

/* clang-format off */
const struct hazard_rule hazard_rules[] = {
    /* Manual; ACO; LLVM's checkVMEMHazards, which alone counts the implied read of EXEC. */
    { "VALUWriteSGPRToVMEMHazard", GCN, .registers = &scalars,
      .first = VALU_WRITES, .second = { CLASS(VMEM), ROLE_READ }, WAIT_STATES(5) },
    /* Manual; ACO; LLVM's checkRWLaneHazards. */
    { "VALUWriteSGPRToLaneSelectHazard", GCN, .registers = &scalars,
      .first = VALU_WRITES, .second = { CLASS(LANE_ACCESS), ROLE_SECOND_SOURCE }, WAIT_STATES(4) },
    /* Manual; ACO; LLVM's checkDivFMasHazards. */
    { "VALUWriteVCCToDivFmasHazard", GCN, .registers = &vcc,
      .first = VALU_WRITES, .second = { CLASS(DIV_FMAS), ROLE_LANE_MASK }, WAIT_STATES(4) },
    /* Manual; ACO; LLVM's checkDPPHazards, which alone counts the sources after the first. */
    { "VALUWriteVGPRToDPPHazard", GCN, .registers = &vgprs,
      .first = VALU_WRITES, .second = { CLASS(DPP), ROLE_FIRST_SOURCE }, WAIT_STATES(2) },
    { "VALUWriteEXECToDPPHazard", GCN, .registers = &exec,
      .first = VALU_WRITES, .second = { CLASS(DPP), ROLE_READ_OR_EXEC }, WAIT_STATES(5) },
    /* Manual; ACO; LLVM's createsVALUHazard. */
#define WIDE_STORE_DATA(chips, count)                                                   \
    { "WideStoreDataHazard", chips, .registers = &vectors,                              \
      .first = { CLASS(WIDE_STORE), ROLE_SECOND_SOURCE }, .second = VALU_WRITES, WAIT_STATES(count) }
    WIDE_STORE_DATA(GCN & ~CDNA_3, 1),
    WIDE_STORE_DATA(CDNA_3, 2),
    /*
     * Manual; ACO; LLVM's checkGetRegHazards and checkSetRegHazards. Both must name one hardware
     * register, which they do, since only MODE is emulated on these chips.
     */
    { "SetRegHazard", GCN,
      .first = { CLASS(SETREG), ROLE_NONE },
      .second = { CLASS(SETREG) | CLASS(GETREG), ROLE_NONE }, WAIT_STATES(2) },
    /* Manual; ACO; LLVM's checkReadM0Hazards. */
    { "SALUWriteM0ToMovrelHazard", VEGA, .registers = &m0,
      .first = SALU_WRITES, .second = { CLASS(MOVREL), ROLE_READ }, WAIT_STATES(1) },

    /* Most of CDNA's rules have one form: a register is written, and then used in some role. */
#define AFTER_WRITE(name, chips, set, writers, users, role)                             \
    name, chips, .registers = &(set), .first = { writers, ROLE_WRITTEN }, .second = { users, role }

    /* LLVM's checkMAIHazards908 and checkMAILdStHazards. */
    { AFTER_WRITE("VALUWriteVGPRToMFMAHazard", CDNA_1, vgprs, CLASS(VALU),
                  MFMA_CLASSES | CLASS(AGPR_WRITE), ROLE_READ), WAIT_STATES(2) },
    { AFTER_WRITE("VALUWriteEXECToMFMAHazard", CDNA_1, exec, CLASS(VALU),
                  MFMA_CLASSES | CLASS(AGPR_WRITE), ROLE_READ_OR_EXEC), WAIT_STATES(4) },
    { AFTER_WRITE("MFMAOverlapHazard", CDNA_1, agprs, MFMA_CLASSES, MFMA_CLASSES, ROLE_ADDEND),
      .also = is_not_chained, WAIT_STATES(2) },
    { AFTER_WRITE("MFMAResultHazard", CDNA_1, agprs, MFMA_CLASSES, MFMA_CLASSES, ROLE_NOT_CHAINED),
      WAIT_STATES(4) },
    { AFTER_WRITE("MFMAResultHazard", CDNA_1, agprs, MFMA_CLASSES, CLASS(AGPR_READ), ROLE_READ),
      PASSES_AND(2) },
    { AFTER_WRITE("MFMAResultHazard", CDNA_1, agprs, MFMA_CLASSES, CLASS(AGPR_WRITE), ROLE_WRITTEN),
      PASSES_AND(-1) },
    { AFTER_WRITE("AGPRWriteHazard", CDNA_1, agprs, CLASS(AGPR_WRITE), MFMA_CLASSES, ROLE_ADDEND),
      WAIT_STATES(1) },
    { AFTER_WRITE("AGPRWriteHazard", CDNA_1, agprs, CLASS(AGPR_WRITE),
                  MFMA_CLASSES | CLASS(AGPR_READ), ROLE_NOT_CHAINED), WAIT_STATES(3) },
    { AFTER_WRITE("AGPRReadToMemoryHazard", CDNA_1, vgprs, CLASS(AGPR_READ), MEMORY, ROLE_READ),
      WAIT_STATES(2) },
    { "MFMAAddendWARHazard", CDNA_1, .registers = &agprs, .first = { MFMA_CLASSES, ROLE_ADDEND },
      .second = { CLASS(AGPR_WRITE), ROLE_WRITTEN }, PASSES_AND(-3) },

    /* LLVM's checkMAIHazards90A. */
    { AFTER_WRITE("VALUWriteVGPRToMFMAHazard", CDNA_2 | CDNA_3, vectors, CLASS(VALU_BUT_PRODUCTS),
                  MFMA_CLASSES, ROLE_READ), WAIT_STATES(2) },
    { AFTER_WRITE("VALUWriteEXECToMFMAHazard", CDNA_2 | CDNA_3, exec, CLASS(VALU), MFMA_CLASSES,
                  ROLE_READ_OR_EXEC), WAIT_STATES(4) },
#define OVERLAP(chips, writers, users, condition)                                       \
    AFTER_WRITE("MFMAOverlapHazard", chips, vectors, writers, users, ROLE_ADDEND), .also = condition
    { OVERLAP(CDNA_2, CLASS(XDL), CLASS(XDL), is_not_chained), PASSES_AND(0) },
    { OVERLAP(CDNA_2, CLASS(XDL), DGEMM_CLASSES, is_not_chained), PASSES_AND(1) },
    { OVERLAP(CDNA_3, CLASS(XDL), MFMA_CLASSES, is_not_chained), PASSES_AND(1) },
    { OVERLAP(CDNA_3, CLASS(SGEMM), CLASS(SGEMM) | DGEMM_CLASSES, is_not_chained), PASSES_AND(0) },
    { OVERLAP(CDNA_3, MFMA_CLASSES, MFMA_CLASSES, is_chained_to_two_passes), WAIT_STATES(2) },
    { OVERLAP(CDNA_2 | CDNA_3, CLASS(DGEMM_4), CLASS(SGEMM) | DGEMM_CLASSES, NULL), WAIT_STATES(4) },
    { OVERLAP(CDNA_2 | CDNA_3, CLASS(DGEMM_16), CLASS(SGEMM) | DGEMM_CLASSES, is_not_chained),
      WAIT_STATES(9) },
    /* The same, and checkMAIVALUHazards. */
#define RESULT(writer, users, role)                                                     \
    AFTER_WRITE("MFMAResultHazard", CDNA_2 | CDNA_3, vectors, CLASS(writer), users, role)
    { RESULT(XDL, CLASS(VALU) | MEMORY, ROLE_NOT_CHAINED), PASSES_AND(3) },
    { RESULT(SGEMM, CLASS(VALU) | MEMORY, ROLE_NOT_CHAINED), PASSES_AND(2) },
    { RESULT(DGEMM_4, CLASS(VALU), ROLE_NOT_CHAINED), WAIT_STATES(6) },
    { RESULT(DGEMM_16, CLASS(VALU), ROLE_NOT_CHAINED), WAIT_STATES(11) },
    { RESULT(DGEMM_4, MEMORY, ROLE_READ), WAIT_STATES(9) },
    { RESULT(DGEMM_16, MEMORY, ROLE_READ), WAIT_STATES(18) },
    { "MFMAAddendWARHazard", CDNA_2 | CDNA_3, .registers = &vectors,
      .first = { CLASS(XDL), ROLE_ADDEND }, .second = { CLASS(VALU_BUT_MATRIX), ROLE_WRITTEN },
      PASSES_AND(-1) },
    { AFTER_WRITE("DotResultHazard", CDNA_2 | CDNA_3, vgprs, CLASS(DOT),
                  CLASS(VALU_BUT_MATRIX) | MEMORY, ROLE_NOT_CHAINED),
      .also = breaks_dot_chain, WAIT_STATES(3) },
    { "DGEMMToFMAHazard", CDNA_2 | CDNA_3,
      .first = { DGEMM_CLASSES, ROLE_NONE }, .second = { CLASS(FMA_F64), ROLE_NONE }, WAIT_STATES(2) },
    { AFTER_WRITE("DGEMMBeforeMemoryHazard", CDNA_2, vectors, CLASS(VALU), MEMORY, ROLE_READ),
      .between = DGEMM_CLASSES, WAIT_STATES(2) },

    /* LLVM's checkVALUHazards. */
    { AFTER_WRITE("TransForwardingHazard", CDNA_3, vgprs, CLASS(TRANSCENDENTAL),
                  CLASS(VALU_BUT_TRANSCENDENTAL), ROLE_READ), WAIT_STATES(1) },
    { AFTER_WRITE("DstSelForwardingHazard", CDNA_3, vgprs, CLASS(PARTIAL_WRITE), CLASS(VALU),
                  ROLE_READ), WAIT_STATES(1) },
    { AFTER_WRITE("VALUWriteSGPRToVALUHazard", CDNA_3, scalars, CLASS(VALU), CLASS(VALU), ROLE_READ),
      WAIT_STATES(2) },
    { AFTER_WRITE("VALUWriteVGPRToReadlaneHazard", CDNA_3, vgprs, CLASS(VALU), CLASS(LANE_ACCESS),
                  ROLE_FIRST_SOURCE), WAIT_STATES(1) },
    { AFTER_WRITE("VALUWriteEXECToLaneHazard", CDNA_3, exec, CLASS(VALU), CLASS(LANE_ACCESS),
                  ROLE_READ_OR_EXEC), WAIT_STATES(4) },

    /*
     * ACO; LLVM's fixVMEMtoScalarWriteHazards. ACO alone counts the implied write of EXEC, and
     * alone trusts a wait for just the access's own counter.
     */
#define VMEM_TO_SCALAR_WRITE(access, counter)                                \
    { "VMEMtoScalarWriteHazard", HAZARDS_GFX10_1, .registers = &scalars,     \
      .first = { CLASS(access), ROLE_READ_OR_EXEC },                         \
      .second = { CLASS(SALU) | CLASS(SMEM), ROLE_TARGET },                  \
      .closers = CLASS(VALU) | CLASS(VM_VSRC_0) | CLASS(counter),            \
      .cure = "s_waitcnt_depctr depctr_vm_vsrc(0)" }
    VMEM_TO_SCALAR_WRITE(LOAD, VMCNT_0),
    VMEM_TO_SCALAR_WRITE(STORE, VSCNT_0),
    VMEM_TO_SCALAR_WRITE(LDS, LGKMCNT_0),
    /* ACO; LLVM's fixSMEMtoVectorWriteHazards. */
    { "SMEMtoVectorWriteHazard", HAZARDS_GFX10_1, .registers = &scalars,
      .first = { CLASS(SMEM), ROLE_READ }, .second = VALU_WRITES,
      .closers = CLASS(SALU) | CLASS(LGKMCNT_0), .cure = "s_mov_b32 null, 0" },
    /* ACO; LLVM's fixVcmpxExecWARHazard, which alone counts implied reads of EXEC. */
    { "VcmpxExecWARHazard", HAZARDS_GFX10_1, .registers = &exec,
      .first = { CLASS(SALU), ROLE_READ }, .second = VALU_WRITES,
      .closers = CLASS(VALU_TO_SGPR) | CLASS(SA_SDST_0),
      .cure = "s_waitcnt_depctr depctr_sa_sdst(0)" },
    /* ACO; LLVM's fixLdsBranchVmemWARHazard. */
#define ACROSS_A_BRANCH(one, other)                                                     \
    { "LdsBranchVmemWARHazard", HAZARDS_GFX10_1,                                        \
      .first = { CLASS(one), ROLE_NONE }, .between = CLASS(BRANCH),                     \
      .second = { CLASS(other), ROLE_NONE },                                            \
      .closers = CLASS(LDS) | CLASS(VMEM_BUT_FLAT) | CLASS(VSCNT_0),                    \
      .cure = "s_waitcnt_vscnt null, 0" }
    ACROSS_A_BRANCH(LDS, VMEM_BUT_FLAT),
    ACROSS_A_BRANCH(VMEM_BUT_FLAT, LDS),
    /* ACO; LLVM's checkFPAtomicToDenormModeHazard. */
    { "FPAtomicToDenormModeHazard", HAZARDS_GFX10_1 | HAZARDS_GFX10_3,
      .first = { CLASS(FLOAT_ATOMIC), ROLE_NONE }, .second = { CLASS(DENORM_MODE), ROLE_NONE },
      WAIT_STATES(3), .closers = CLASS(VALU) | CLASS(WAITCNT) },
    /* ACO; LLVM's fixVcmpxPermlaneHazards. From gfx11 ACO finds a v_nop enough. */
#define CMPX_TO_PERMLANE(chips, closer)                                                 \
    { "VcmpxPermlaneHazard", chips, .registers = &exec,                                 \
      .first = VALU_WRITES, .second = { CLASS(PERMLANE), ROLE_READ_OR_EXEC },           \
      .closers = CLASS(closer), .cure = "v_mov_b32 v0, v0" }
    CMPX_TO_PERMLANE(HAZARDS_GFX10_1, VALU_BUT_NOP),
    CMPX_TO_PERMLANE(RDNA_3 | HAZARDS_GFX12, VALU),

    /* ACO; LLVM's fixVALUTransUseHazard. */
    { "VALUTransUseHazard", HAZARDS_GFX11_0, .registers = &vgprs,
      .first = { CLASS(TRANSCENDENTAL), ROLE_WRITTEN }, .second = VALU_READS,
      .distances = { { CLASS(VALU), 6 }, { CLASS(TRANSCENDENTAL), 2 } },
      .closers = CLASS(VA_VDST_0), .cure = "s_waitcnt_depctr depctr_va_vdst(0)" },
    /* ACO; LLVM's fixVALUPartialForwardingHazard, which tries fewer pairs of writes. */
    { "VALUPartialForwardingHazard", RDNA_3, .is_wave64_only = true, .registers = &vgprs,
      .first = VALU_WRITES, .between = CLASS(SALU_TO_EXEC), .second = VALU_READS,
      .also = is_partly_forwarded, .distances = { { CLASS(VALU), 8 } },
      .closers = CLASS(VA_VDST_0), .cure = "s_waitcnt_depctr depctr_va_vdst(0)" },
    /* ACO; LLVM's fixVALUMaskWriteHazard, which waits after the write whether or not it is read. */
#define MASK_WRITE(set, writer, readers, waits, counter)                                \
    { "VALUMaskWriteHazard", RDNA_3, .is_wave64_only = true, .registers = &(set),       \
      .needs_priming = true, .first = { CLASS(writer), ROLE_WRITTEN },                  \
      .second = { readers, ROLE_READ }, .closers = (waits),                             \
      .cure = "s_waitcnt_depctr depctr_" counter "(0)" }
    MASK_WRITE(sgprs_and_vcc, SALU, CLASS(SALU) | CLASS(VALU), CLASS(SA_SDST_0), "sa_sdst"),
    MASK_WRITE(sgprs, VALU, CLASS(VALU), CLASS(VA_SDST_0) | CLASS(VA_VDST_0), "va_sdst"),
    MASK_WRITE(vcc, VALU, CLASS(VALU), CLASS(VA_VCC_0) | CLASS(VA_VDST_0), "va_vcc"),
    /* ACO; LLVM's fixWMMAHazards. */
    { AFTER_WRITE("WMMAHazard", RDNA_3 | HAZARDS_GFX12, vgprs, CLASS(WMMA), CLASS(WMMA),
                  ROLE_NOT_CHAINED), .closers = CLASS(VALU), .cure = "v_nop" },
    /* ACO; requiresNopBeforeDeallocVGPRs in LLVM's SIInsertWaitcnts.cpp, which LLVM 15 lacks. */
    { "DeallocVGPRsHazard", RDNA_3 | HAZARDS_GFX12, .mild_after = CLASS(ANY),
      .first = { CLASS(NOT_S_NOP), ROLE_NONE }, .second = { CLASS(DEALLOC_VGPRS), ROLE_NONE },
      WAIT_STATES(1) },

    /* ACO; LLVM's AMDGPUWaitSGPRHazards.cpp. ACO alone lets a scalar write expire. */
#define READ_SGPR(set, writer, reader, wait, counter)                                   \
    "VALUReadSGPRHazard", HAZARDS_GFX12, .registers = &(set), .needs_priming = true,    \
    .first = { CLASS(writer), ROLE_WRITTEN }, .second = { CLASS(reader), ROLE_READ },   \
    .closers = CLASS(wait), .cure = "s_wait_alu depctr_" counter "(0)"
    { READ_SGPR(sgprs_and_vcc, SALU, SALU, SA_SDST_0, "sa_sdst"),
      .distances = { { CLASS(SALU), 10 } } },
    { READ_SGPR(sgprs_and_vcc, SALU, VALU, SA_SDST_0, "sa_sdst"),
      .distances = { { CLASS(SALU), 11 } } },
    /* The ACO of Mesa 25.0 guards the result of a comparison, but overlooks a carry. */
    { READ_SGPR(sgprs, VALU, VALU, VA_SDST_0, "va_sdst"), .mild_after = CLASS(CARRY_OUT) },
    { READ_SGPR(vcc, VALU, VALU, VA_VCC_0, "va_vcc"), .mild_after = CLASS(CARRY_OUT) },
};
/* clang-format on */

const unsigned hazard_rule_count = LENGTH(hazard_rules);
_Static_assert(LENGTH(hazard_rules) <= 8 * sizeof(rule_set), "a set has a bit for each rule");

/* On gfx12, any read by the vector ALU primes an aligned pair of SGPRs for good. */
static void prime_pairs(struct register_set *primed, const struct effects *effects)
{
    const uint64_t even = UINT64_C(0x5555555555555555);

    for (unsigned i = 0; effects->classes & CLASS(VALU) && i < SGPR_TRACKED_COUNT / 64; i++) {
        uint64_t read = effects->registers[ROLE_READ].words[i];
        primed->words[i] |= read | (read & even) << 1 | (read >> 1 & even);
    }
}

/*
 * On gfx11, a read as a lane mask primes. ACO holds that this lasts until the vector ALU reads any
 * scalar register but EXEC, and LLVM that it lasts until the register is written.
 */
static struct register_set prime_masks(struct register_set *primed, const struct effects *effects)
{
    struct register_set read = effects->registers[ROLE_READ];

    set_remove_all(&read, &exec);
    if (effects->classes & CLASS(VALU) && sets_meet(&read, &scalars))
        *primed = (struct register_set){ 0 };

    struct register_set found = *primed;
    set_remove_all(primed, &effects->registers[ROLE_WRITTEN]);
    set_add_all(primed, &effects->registers[ROLE_LANE_MASK]);
    return found;
}

struct register_set prime_registers(const struct run *run, struct register_set *primed,
                                    const struct effects *effects)
{
    if (run->chip->hazards & RDNA_3)
        return prime_masks(primed, effects);
    if (run->chip->hazards & HAZARDS_GFX12)
        prime_pairs(primed, effects);
    return *primed;
}
