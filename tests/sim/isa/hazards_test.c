/* Each hazard, seen to be reported on just its chips, and to be silenced by its cure. */
#include "suite.h"

#include <stdio.h>
#include <string.h>

/* The chips of the rig that have a hazard. */
#define GCN "gfx803 gfx900 gfx906 gfx908 gfx90a gfx942"
#define NAVI_1 "gfx1010"
#define RDNA_3 "gfx1100"
#define RDNA_4 "gfx1201"

#define CMP "v_cmp_eq_u32 vcc, 0, v0;"
#define CMP_S20 "v_cmp_eq_u32 s[20:21], 0, v0;"
#define CMPX "v_cmpx_eq_u32 v0, v0;"
#define SELECT "v_cndmask_b32 v1, v0, v0, vcc;"
#define SELECT_S20 "v_cndmask_b32 v1, v0, v0, s[20:21];"
#define DPP "v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf"
#define LOAD "buffer_load_dword v1, off, s[0:3], s8;"
#define STORE "buffer_store_dword v0, off, s[4:7], s8;"
#define LDS "ds_swizzle_b32 v2, v0;"
#define BRANCH "s_branch next; next:;"
#define VALU "v_mov_b32 v9, 0;"
#define SALU "s_mov_b32 s30, 0;"
#define REPEAT(count, code) ".rept " #count ";" code ".endr;"
#define READ_THEN_WRITE "v_mov_b32 v1, s20; s_mov_b32 s20, 0;"
#define ACROSS_EXEC "v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, 0;"

/*
 * A program is `first`, something between, and `second`. With nothing between, the chips report the
 * hazard with this cure. `too_little` leaves it open, and `enough` ends it without the cure.
 */
static const struct hazard_case {
    const char *name, *chips;
    unsigned generations; /* That can run the program. */
    const char *first, *second, *cure, *too_little, *enough;
} hazard_cases[] = {
    { "VALUWriteSGPRToVMEMHazard", GCN, ON_ALL | ON_CDNA, "v_readfirstlane_b32 s8, v0;", LOAD,
      "s_nop 4", "s_nop 3", "s_mov_b32 s8, 0" },
    { "VALUWriteSGPRToLaneSelectHazard", GCN, ON_ALL, "v_readfirstlane_b32 s20, v0;",
      "v_readlane_b32 s22, v0, s20", "s_nop 3", REPEAT(3, VALU), REPEAT(4, VALU) },
    { "VALUWriteVCCToDivFmasHazard", GCN, ON_ALL, CMP, "v_div_fmas_f32 v1, v0, v0, v0", "s_nop 3",
      "s_nop 2", "s_nop 1; s_nop 1" },
    { "VALUWriteVGPRToDPPHazard", GCN, ON_ALL, "v_mov_b32 v1, 0;", DPP, "s_nop 1", BRANCH,
      BRANCH SALU },
    { "VALUWriteEXECToDPPHazard", GCN, ON_GCN, "v_cmpx_eq_u32 vcc, v0, v0;", DPP, "s_nop 4",
      "s_nop 3", REPEAT(5, SALU) },
    { "WideStoreDataHazard", GCN, ON_GCN, "buffer_store_dwordx3 v[1:3], off, s[4:7], 0;",
      "v_mov_b32 v3, 0", "s_nop 0", "", VALU },
    { "SetRegHazard", GCN, ON_ALL, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0;",
      "s_getreg_b32 s20, hwreg(HW_REG_MODE)", "s_nop 1", SALU, SALU SALU },
    { "SALUWriteM0ToMovrelHazard", "gfx900 gfx906", ON_ALL, "s_mov_b32 m0, 1;",
      "s_movrels_b32 s20, s0", "s_nop 0", "", SALU },

    { "VMEMtoScalarWriteHazard", NAVI_1, ON_ALL, LOAD, "s_mov_b32 s2, 0",
      "s_waitcnt_depctr depctr_vm_vsrc(0)", "s_waitcnt_vscnt null, 0", "s_waitcnt vmcnt(0)" },
    { "VMEMtoScalarWriteHazard", NAVI_1, ON_ALL, STORE, "s_load_dword s8, s[10:11], 0",
      "s_waitcnt_depctr depctr_vm_vsrc(0)", "s_waitcnt vmcnt(0)", "s_waitcnt_vscnt null, 0" },
    { "VMEMtoScalarWriteHazard", NAVI_1, FROM_9, LDS, "s_mov_b64 exec, 1",
      "s_waitcnt_depctr depctr_vm_vsrc(0)", "s_nop 7", VALU },
    { "SMEMtoVectorWriteHazard", NAVI_1, ON_ALL, "s_load_dword s20, s[10:11], 0;",
      "v_readfirstlane_b32 s10, v0", "s_mov_b32 null, 0", "s_nop 7", "s_waitcnt lgkmcnt(0)" },
    { "VcmpxExecWARHazard", NAVI_1, FROM_10, "s_mov_b64 s[20:21], exec;", CMPX,
      "s_waitcnt_depctr depctr_sa_sdst(0)", VALU, CMP },
    { "LdsBranchVmemWARHazard", NAVI_1, FROM_9, LDS BRANCH, LOAD, "s_waitcnt_vscnt null, 0",
      "s_waitcnt 0", LDS },
    { "LdsBranchVmemWARHazard", NAVI_1, FROM_9, LOAD BRANCH, LDS, "s_waitcnt_vscnt null, 0",
      "s_waitcnt_vscnt null, 1", STORE },
    { "FPAtomicToDenormModeHazard", NAVI_1 " gfx1030", ON_10 | ON_11,
      "buffer_atomic_fmax v0, off, s[4:7], s8;", "s_denorm_mode 15", "s_nop 2", "s_nop 1", VALU },
    { "VcmpxPermlaneHazard", NAVI_1, ON_10, CMPX, "v_permlane16_b32 v1, v0, 0, 0",
      "v_mov_b32 v0, v0", "v_nop", VALU },
    { "VcmpxPermlaneHazard", RDNA_3 " " RDNA_4, FROM_11, CMPX, "v_permlanex16_b32 v1, v0, 0, 0",
      "v_mov_b32 v0, v0", "s_nop 7", "v_nop" },

    { "VALUTransUseHazard", RDNA_3, ON_ALL, "v_rcp_f32 v1, v0;", "v_mov_b32 v2, v1",
      "s_waitcnt_depctr depctr_va_vdst(0)", REPEAT(5, VALU) SALU, REPEAT(6, VALU) },
    { "VALUTransUseHazard", RDNA_3, ON_ALL, "v_sqrt_f32 v1, v0;", "v_mov_b32 v2, v1",
      "s_waitcnt_depctr depctr_va_vdst(0)", "v_exp_f32 v3, v0", REPEAT(2, "v_exp_f32 v3, v0;") },
    { "VALUPartialForwardingHazard", RDNA_3, ON_ALL, ACROSS_EXEC, "v_add_f32 v3, v1, v2",
      "s_waitcnt_depctr depctr_va_vdst(0)", REPEAT(4, VALU), REPEAT(5, VALU) },
    { "VALUPartialForwardingHazard", RDNA_3, ON_ALL, ACROSS_EXEC, "v_add_f32 v3, v1, v2",
      "s_waitcnt_depctr depctr_va_vdst(0)", VALU "v_mov_b32 v2, 1", VALU VALU "v_mov_b32 v2, 1" },
    { "VALUMaskWriteHazard", RDNA_3, TO_11, SELECT_S20 "s_mov_b64 s[20:21], 0;",
      "s_mov_b32 s22, s21", "s_waitcnt_depctr depctr_sa_sdst(0)", REPEAT(20, SALU), STORE },
    { "VALUMaskWriteHazard", RDNA_3, TO_11, SELECT_S20 CMP_S20, SELECT_S20,
      "s_waitcnt_depctr depctr_va_sdst(0)", "s_waitcnt_depctr depctr_va_vcc(0)", SALU },
    { "VALUMaskWriteHazard", RDNA_3, TO_11, SELECT CMP, SELECT, "s_waitcnt_depctr depctr_va_vcc(0)",
      SALU, LDS },
    { "WMMAHazard", RDNA_3, ON_11,
      "v_mov_b32 v8, 0;" VALU "v_wmma_i32_16x16x16_iu4 v[4:7], v[8:9], v[8:9], 0;",
      "v_wmma_i32_16x16x16_iu4 v[12:15], v[4:5], v[8:9], 0", "v_nop", "s_nop 7", VALU },
    { "DeallocVGPRsHazard", RDNA_3 " " RDNA_4, FROM_11, STORE,
      "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "s_nop 0", "s_nop 0;" SALU, "s_nop 3" },

    { "VALUReadSGPRHazard", RDNA_4, ON_ALL, READ_THEN_WRITE, "s_mov_b32 s22, s20",
      "s_wait_alu depctr_sa_sdst(0)", REPEAT(9, SALU) "s_nop 7", REPEAT(10, SALU) },
    { "VALUReadSGPRHazard", RDNA_4, ON_ALL, READ_THEN_WRITE, "v_mov_b32 v1, s20",
      "s_wait_alu depctr_sa_sdst(0)", REPEAT(10, SALU), REPEAT(11, SALU) },
    { "VALUReadSGPRHazard", RDNA_4, ON_ALL,
      "v_mov_b32 v1, s21;" STORE "v_readfirstlane_b32 s20, v0;", "v_mov_b32 v1, s20",
      "s_wait_alu depctr_va_sdst(0)", BRANCH LDS, STORE },
    { "VALUReadSGPRHazard", RDNA_4, ON_12, SELECT CMP, SELECT, "s_wait_alu depctr_va_vcc(0)", SALU,
      "s_mov_b32 s30, vcc_lo" },
};

#define MFMA_4(sum, addend) "v_mfma_f32_4x4x1f32 a[" sum "], v0, v1, " addend ";"
#define MFMA_16(sum, addend) "v_mfma_f32_16x16x16f16 a[" sum "], v[0:1], v[0:1], " addend ";"
#define MFMA_32 "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[16:31];"
#define DGEMM_4 "v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[0:1], a[0:1];"
#define DGEMM_16(sum, addend) "v_mfma_f64_16x16x4f64 a[" sum "], v[0:1], v[0:1], " addend ";"
#define OTHER "a[40:43]"
#define READ_A0 "v_accvgpr_read_b32 v2, a0;"
#define WRITE_A(number) "v_accvgpr_write_b32 a" #number ", 0;"
#define DOT "v_dot4_u32_u8 v1, v0, v0, v1;"

/* The wait states that each CDNA chip needs between two instructions, as LLVM inserts them. */
enum {
    CANNOT_RUN = -1
};

static const struct cdna_case {
    const char *name, *first, *second;
    int wait_states[3];
} cdna_cases[] = {
    { "VALUWriteVGPRToMFMA", "v_mov_b32 v1, 0", MFMA_4("0:3", OTHER), { 2, 2, 2 } },
    { "VALUWriteVGPRToMFMA", "v_mov_b32 v1, 0", "v_accvgpr_write_b32 a0, v1", { 2, 0, 0 } },
    { "VALUWriteEXECToMFMA", "v_cmpx_eq_u32 vcc, v0, v0", MFMA_4("0:3", OTHER), { 4, 4, 4 } },
    { "MFMAResult", MFMA_4("0:3", OTHER), READ_A0, { 4, 5, 4 } },
    { "MFMAResult", MFMA_16("0:3", OTHER), READ_A0, { 10, 11, 7 } },
    { "MFMAResult", MFMA_32, READ_A0, { 18, 19, 18 } },
    { "MFMAResult", MFMA_16("0:3", OTHER), WRITE_A(0), { 7, 11, 7 } },
    { "MFMAResult",
      MFMA_16("0:3", OTHER),
      "v_mfma_f32_4x4x1f32 a[4:7], a0, v1, " OTHER,
      { 4, 11, 7 } },
    { "MFMAResult", DGEMM_4, READ_A0, { CANNOT_RUN, 6, 6 } },
    { "MFMAResult", DGEMM_16("0:7", "0"), READ_A0, { CANNOT_RUN, 11, 11 } },
    { "MFMAResult", DGEMM_4, "buffer_store_dword a0, off, s[4:7], s8", { CANNOT_RUN, 9, 9 } },
    { "MFMAResult",
      DGEMM_16("0:7", "0"),
      "buffer_store_dword a0, off, s[4:7], s8",
      { CANNOT_RUN, 18, 18 } },
    { "MFMAOverlap", MFMA_16("0:3", OTHER), MFMA_16("0:3", "a[0:3]"), { 0, 0, 0 } },
    { "MFMAOverlap", MFMA_4("0:3", OTHER), MFMA_4("0:3", "a[0:3]"), { 0, 0, 2 } },
    { "MFMAOverlap", MFMA_16("0:3", OTHER), MFMA_16("8:11", "a[2:5]"), { 2, 8, 5 } },
    { "MFMAOverlap", MFMA_32, MFMA_4("32:35", "a[0:3]"), { 2, 16, 16 } },
    { "MFMAOverlap", MFMA_16("0:3", OTHER), DGEMM_4, { CANNOT_RUN, 9, 5 } },
    { "MFMAOverlap", DGEMM_4, DGEMM_4, { CANNOT_RUN, 4, 4 } },
    { "MFMAOverlap", DGEMM_16("0:7", "0"), DGEMM_4, { CANNOT_RUN, 9, 9 } },
    { "MFMAAddendWAR", MFMA_16("0:3", "a[4:7]"), WRITE_A(4), { 5, 7, 3 } },
    { "MFMAAddendWAR", MFMA_4("0:3", "a[4:7]"), WRITE_A(4), { 0, 1, 0 } },
    { "", WRITE_A(0), MFMA_4("0:3", "a[0:3]"), { 1, 2, 2 } },
    { "AGPRWrite", WRITE_A(0), READ_A0, { 3, 0, 0 } },
    { "AGPRReadToMemory", READ_A0, "buffer_store_dword v2, off, s[4:7], s8", { 2, 0, 0 } },
    { "DotResult", DOT, "v_mov_b32 v2, v1", { 0, 3, 3 } },
    { "DotResult", DOT, "v_dot4_u32_u8 v2, v1, v0, 0", { 0, 3, 3 } },
    { "DotResult", DOT, DOT, { 0, 0, 0 } },
    { "DGEMMToFMA", DGEMM_4, "v_fma_f64 v[2:3], v[4:5], v[4:5], 0", { CANNOT_RUN, 2, 2 } },
    { "DGEMMBeforeMemory",
      "v_mov_b32 v2, 0;" DGEMM_4,
      "buffer_store_dword v2, off, s[4:7], s8",
      { CANNOT_RUN, 1, 0 } },
    { "WideStoreData",
      "buffer_store_dwordx3 v[2:4], off, s[4:7], 0",
      "v_mov_b32 v3, 0",
      { 1, 1, 2 } },
    { "TransForwarding", "v_rcp_f32 v1, v0", "v_mov_b32 v2, v1", { 0, 0, 1 } },
    { "TransForwarding", "v_rcp_f32 v1, v0", "v_rcp_f32 v2, v1", { 0, 0, 0 } },
    { "DstSelForwarding", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_mov_b32 v2, v1", { 0, 0, 1 } },
    { "VALUWriteSGPRToVALU", CMP, SELECT, { 0, 0, 2 } },
    { "VALUWriteVGPRToReadlane", "v_mov_b32 v1, 0", "v_readfirstlane_b32 s20, v1", { 0, 0, 1 } },
    { "VALUWriteEXECToLane",
      "v_cmpx_eq_u32 vcc, v0, v0",
      "v_readlane_b32 s20, v0, 0",
      { 0, 0, 4 } },
};

static void expect_hazards(struct rig *rig, unsigned count, const char *part)
{
    if (rig_dispatch(rig) != ISA_DONE)
        fail_msg("%s: %s", rig->chip, rig->message);
    if (rig->hazard_count != count || !strstr(rig->hazard, part))
        fail_msg("%s: want %u hazards with \"%s\", got %u, \"%s\"", rig->chip, count, part,
                 rig->hazard_count, rig->hazard);
}

static void load_case(struct rig *rig, const struct hazard_case *c, const char *between)
{
    /* A hazard is reported once for each piece of code, so no two programs may be the same. */
    static unsigned serial;

    rig_load(rig, "s_mov_b32 s31, %u; %s; %s; %s", ++serial, c->first, between, c->second);
}

static void check_case(struct rig *rig, const struct hazard_case *c)
{
    char advice[ISA_MESSAGE_SIZE];

    load_case(rig, c, "");
    if (!strstr(c->chips, rig->chip)) {
        expect_done(rig);
        return;
    }
    expect_hazards(rig, 1, c->name);
    snprintf(advice, sizeof(advice), "insert `%s`", c->cure);
    assert_non_null(strstr(rig->hazard, advice));

    load_case(rig, c, c->cure);
    expect_done(rig);
    load_case(rig, c, c->too_little);
    expect_hazards(rig, 1, c->name);
    load_case(rig, c, c->enough);
    expect_done(rig);
}

static void test_each_hazard_and_its_cure(void **state)
{
    struct rig *rig;

    (void)state;
    for (size_t i = 0; i < LENGTH(hazard_cases); i++) {
        FOR_EACH_RIG (rig, hazard_cases[i].generations)
            check_case(rig, &hazard_cases[i]);
    }
}

static void test_wait_states_of_cdna(void **state)
{
    static const char program[] = "s_mov_b32 s31, %u; %s; .rept %d; s_nop 0; .endr; %s";
    struct rig *rig;

    (void)state;
    for (unsigned i = 0; i < LENGTH(cdna_cases); i++) {
        const struct cdna_case *c = &cdna_cases[i];

        FOR_EACH_RIG (rig, ON_CDNA) {
            int needed = c->wait_states[rig->cdna - 1];
            if (needed == CANNOT_RUN)
                continue;
            rig_load(rig, program, i, c->first, needed, c->second);
            expect_done(rig);
            if (needed == 0)
                continue;
            rig_load(rig, program, i, c->first, needed - 1, c->second);
            expect_hazards(rig, 1, c->name);
            assert_non_null(strstr(rig->hazard, "insert `s_nop 0`"));
        }
    }
    rig = rig_for("gfx90a");
    rig_load(rig, MFMA_32 READ_A0);
    expect_hazards(rig, 1, "insert `s_nop 15; s_nop 2`");
}

static void test_code_that_only_resembles_a_hazard(void **state)
{
    static const struct {
        const char *chip, *program;
    } cases[] = {
        { "gfx900", "buffer_store_dwordx3 v[1:3], off, s[4:7], s8; v_mov_b32 v3, 0" },
        { "gfx900", "buffer_store_dwordx2 v[1:2], off, s[4:7], 0; v_mov_b32 v2, 0" },
        { "gfx1010", LDS LOAD },
        { "gfx1100", CMP SELECT },
        { "gfx1100", SELECT "v_mov_b32 v2, s0;" CMP SELECT },
        { "gfx1100", "v_mov_b32 v1, 0; v_mov_b32 v2, 0; s_mov_b64 exec, -1; v_add_f32 v3, v1, v2" },
        { "gfx1201", "v_mov_b32 v1, s22; s_mov_b32 s20, 0; v_mov_b32 v1, s20" },
    };

    (void)state;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct rig *rig = rig_for(cases[i].chip);
        rig_load(rig, "%s", cases[i].program);
        expect_done(rig);
    }
}

static void test_wave32_has_no_mask_hazard(void **state)
{
    struct rig *rig = rig_for("gfx1100");

    (void)state;
    rig->wave_size = 32;
    rig->dispatch.initiator |= INITIATOR_WAVE32;
    rig_load(rig, REPEAT(2, "v_cmp_eq_u32 vcc_lo, 0, v0; v_cndmask_b32 v1, v0, v0, vcc_lo;"));
    expect_done(rig);
}

/* The hazard is only on the loop's way back, and each of several waves comes that way often. */
static void test_a_loop_reports_once_and_runs_on(void **state)
{
    struct rig *rig = rig_for("gfx900");

    (void)state;
    rig->dispatch.size[0] = 3;
    rig_load(rig, "s_mov_b32 s20, 5; s_branch again; again: " DPP "; s_sub_u32 s20, s20, 1;"
                  "v_mov_b32 v1, 7; s_cbranch_scc0 again; put v1");
    expect_hazards(rig, 1,
                   "VALUWriteVGPRToDPPHazard: `v_mov_b32_e32 v1, 7` at 0x800100000014 is followed "
                   "by `" DPP "` at 0x800100000008; insert `s_nop 0` before the second");
    expect_dword(rig, "the result", rig->output[0], 7);
}

/* The jump lands on what follows it: 12 bytes past the end of s_getpc_b64. */
#define JUMP(instruction) \
    "s_getpc_b64 s[20:21]; s_add_u32 s20, s20, 12; s_addc_u32 s21, s21, 0;" instruction ";"
#define CALL JUMP("s_swappc_b64 s[22:23], s[20:21]")
#define RETURN JUMP("s_setpc_b64 s[20:21]")

static void test_hazards_that_are_only_notes(void **state)
{
    static const struct {
        const char *chip, *name, *program;
        unsigned hazards, notes;
    } cases[] = {
        { NAVI_1, "LdsBranchVmem", LDS BRANCH CALL LOAD, 1, 1 },
        { NAVI_1, "LdsBranchVmem", LDS BRANCH "s_call_b64 s[22:23], callee; callee:" LOAD, 1, 1 },
        { NAVI_1, "LdsBranchVmem", LDS RETURN LOAD, 1, 1 },
        { NAVI_1, "LdsBranchVmem", CALL LDS BRANCH LOAD, 1, 0 },
        /* The second trip comes to the same load with no call, and the note must not hide that. */
        { NAVI_1, "LdsBranchVmem",
          "s_mov_b32 s24, 1;" LDS RETURN "again:" LOAD "s_waitcnt 0;" LDS
          "s_sub_u32 s24, s24, 1; s_cbranch_scc0 again",
          2, 1 },
        { RDNA_4, "VALUReadSGPR", SELECT "v_add_co_u32 v2, vcc, v0, v0;" SELECT, 1, 1 },
        { RDNA_4, "VALUReadSGPR", SELECT CMP SELECT, 1, 0 },
        { RDNA_3, "DeallocVGPRs", STORE "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", 1, 1 },
    };

    (void)state;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct rig *rig = rig_for(cases[i].chip);

        rig_load(rig, "%s", cases[i].program);
        expect_hazards(rig, cases[i].hazards, cases[i].name);
        assert_int_equal(rig->note_count, cases[i].notes);
    }
}

/* Group N primes the SGPRs that its bits choose, and only the last one meets the hazard. */
static void test_more_paths_than_a_block_remembers(void **state)
{
    struct rig *rig = rig_for("gfx1201");

    (void)state;
    rig->dispatch.size[0] = 64;
    *rig_register(rig, RSRC2) |= 1 << 7; /* TGID_X_EN */
    rig_load(rig, ".irp bit, 0, 1, 2, 3, 4; s_bitcmp1_b32 ttmp9, \\bit; s_cbranch_scc0 skip\\bit;"
                  "v_mov_b32 v1, s[20 + 2 * \\bit]; skip\\bit:; .endr;"
                  "s_cmp_eq_u32 ttmp9, 63; s_cbranch_scc0 last; v_mov_b32 v1, s40; s_branch last;"
                  "last: s_mov_b32 s40, 0; s_mov_b32 s42, s40");
    expect_hazards(rig, 1, "`s_mov_b32 s42, s40`");
}

int run_hazard_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_hazard_and_its_cure),
        cmocka_unit_test(test_wait_states_of_cdna),
        cmocka_unit_test(test_code_that_only_resembles_a_hazard),
        cmocka_unit_test(test_wave32_has_no_mask_hazard),
        cmocka_unit_test(test_a_loop_reports_once_and_runs_on),
        cmocka_unit_test(test_hazards_that_are_only_notes),
        cmocka_unit_test(test_more_paths_than_a_block_remembers),
    };

    return cmocka_run_group_tests_name("hazards", tests, NULL, NULL);
}
