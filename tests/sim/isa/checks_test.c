/* Each check, seen to pass on good code and to fire when one thing is broken. */
#include "suite.h"

#include <string.h>

#define LOAD_1 "buffer_load_dword v1, off, s[0:3], s8;"
#define LOAD_2 "buffer_load_dword v2, off, s[0:3], s8;"
#define STORE "buffer_store_dword v0, off, s[4:7], s8;"
#define LDS_READS "s_mov_b32 m0, -1; v_mov_b32 v3, 0; ds_read_b32 v1, v3; ds_read_b32 v2, v3;"
#define SCALAR_LOADS "s_load_dword s20, s[10:11], 0; s_load_dword s21, s[10:11], 0;"
#define USE_V1 "; v_mov_b32 v4, v1"
#define USE_S20 "; v_mov_b32 v4, s20"

/* A program is `before`, then `good` or `bad`, then `after`. */
static const struct code_case {
    unsigned generations;
    const char *before, *good, *bad, *after, *message;
} code_cases[] = {
    /* Waits */
    { ON_ALL, LOAD_1, "wait", "", USE_V1, "v1 is used before the wait for its vector memory load" },
    { ON_ALL, LOAD_1, "wait", "", "; v_mov_b32 v1, 0", "v1 is used before" },
    { ON_ALL, LOAD_1, "wait", "", "; put v1", "v1 is used before" },
    { TO_11, LOAD_1 LOAD_2, "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(2)", USE_V1,
      "vmcnt(1) is needed" },
    { TO_11, LOAD_1, "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)", USE_V1, "vmcnt(0) is needed" },
    { ON_12, LOAD_1 LOAD_2, "s_wait_loadcnt 1", "s_wait_dscnt 0", USE_V1, "loadcnt(1) is needed" },
    { ON_GCN, LOAD_1, STORE, "", "s_waitcnt vmcnt(1)" USE_V1, "vmcnt(0) is needed" },
    { ON_10 | ON_11, LOAD_1, LOAD_2, STORE, "s_waitcnt vmcnt(1)" USE_V1, "vmcnt(0) is needed" },
    { TO_11, LDS_READS, "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(2)", USE_V1, "its LDS load" },
    { ON_12, LDS_READS, "s_wait_loadcnt_dscnt 0x501", "s_wait_kmcnt 0", USE_V1, "dscnt(1)" },
    { TO_11, SCALAR_LOADS, "s_waitcnt lgkmcnt(0)", "s_waitcnt lgkmcnt(1)", USE_S20, "s20 is used" },
    { ON_12, SCALAR_LOADS, "s_wait_kmcnt 0", "s_wait_kmcnt 1", USE_S20, "kmcnt(0) is needed" },
    { ON_ALL, SCALAR_LOADS, "wait", "", "; s_load_dword s20, s[10:11], 4", "s20 is used" },
    { ON_ALL, "s_mov_b32 m0, -1;" LOAD_1, LOAD_1, "ds_swizzle_b32 v1, v0", "", "v1 is used" },
    { ON_ALL, "s_mov_b64 exec, 3;" LOAD_1 "settle;", "s_mov_b64 exec, 4", "s_mov_b64 exec, 6",
      USE_V1, "v1 is used" },
    { ON_ALL, "s_mov_b64 exec, 1;" LOAD_1 "settle; s_mov_b64 exec, 2;", "wait", "",
      "; v_readlane_b32 s20, v1, 0", "v1 is used" },
    { ON_10, LOAD_2 "s_mov_b32 m0, 2;", "wait", "", "; v_movrels_b32 v4, v0", "v2 is used" },
    /* Declared registers and LDS */
    { ON_ALL, "", "v_mov_b32 v63, 0", "v_mov_b32 v64, 0", "", "v64 is beyond the 64 VGPRs" },
    { ON_10, "", "s_mov_b32 m0, 63", "s_mov_b32 m0, 64", "; v_movreld_b32 v0, 0", "the 64 VGPRs" },
    { ON_GCN, "", "s_mov_b32 s63, 0", "s_mov_b32 s64, 0", "", "beyond the 64 that RSRC1" },
    { ON_GCN, "s_mov_b64 vcc, 0;", "s_mov_b32 s61, 0", "s_mov_b32 s62, 0", "", "2 special ones" },
    { ON_ALL, "s_mov_b32 m0, -1; v_lshlrev_b32 v1, 2, v0;", "ds_add_u32 v1, v0 offset:768",
      "ds_add_u32 v1, v0 offset:772", "", "lane 63 uses LDS at 0x400, beyond the 1024 bytes" },
    { ON_ALL, "s_mov_b32 m0, -1;", "ds_read_u8 v1, v0", "ds_read_b32 v1, v0", "", "not aligned" },
    { ON_8, "", "s_mov_b32 m0, -1", "", "; ds_read_u8 v1, v0", "M0 is unset" },
    /* Memory */
    { ON_ALL, "", "s_load_dword s20, s[10:11], 0xfffc", "s_load_dword s20, s[10:11], 0x10000", "",
      "0x200010000 is not mapped; at 0x800100000000: `s_load_" },
    { ON_ALL, "v_mov_b32 v1, 0;", "v_mov_b32 v2, s11", "", "; flat_load_dword v3, v[1:2]",
      "outside global memory" },
    { ON_ALL, "", "buffer_atomic_add v0, off, s[0:3], s8 offset:4",
      "buffer_atomic_add v0, off, s[0:3], s8 offset:2", "", "not aligned" },
    { ON_ALL, "", "buffer_load_format_x v1, off, s[0:3], s8 offset:4",
      "buffer_load_format_x v1, off, s[0:3], s8 offset:2", "", "not aligned" },
    { ON_ALL, "", "", "s_bitset1_b32 s3, 31;", LOAD_1, "reserved or not supported" },
    { ON_ALL, "", "", "s_andn2_b32 s3, s3, 0x7f000;", LOAD_1, "format is INVALID" },
    { ON_10, "", "", "s_bitset0_b32 s3, 24;", LOAD_1, "RESOURCE_LEVEL" },
    { ON_9, "s_bitset1_b32 s1, 18;", "buffer_load_dword v1, v0, s[0:3], s8 idxen",
      "buffer_load_dword v1, v0, s[0:3], s8 idxen offset:4", "", "past the stride" },
    { FROM_9,
      "s_mov_b64 s[20:21], src_shared_base; v_mov_b32 v2, 0; v_mov_b32 v3, s21;"
      "flat_load_dword v1, v[2:3];",
      "wait", "buffer_load_dword v5, off, s[0:3], s8", USE_V1, "its LDS load" },
    { ON_CDNA, "", "v_accvgpr_write_b32 a63, 0", "v_accvgpr_write_b32 a64, 0", "",
      "a64 is beyond the 64 AGPRs" },
    { FROM_90A, "", "v_mov_b32 v63, 0", "v_mov_b32 v64, 0", "",
      "the 64 VGPRs that RSRC3 declares" },
    { FROM_90A, "buffer_load_dword a1, off, s[0:3], s8;", "wait", "", "; put a1",
      "a1 is used before" },
    { ON_CDNA, "", "", "s_mov_b64 exec, 1;", "v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3]",
      "every lane active" },
    { ON_11, ".irp n, 8, 9; v_mov_b32 v\\n, 0; .endr;", "", "v_mov_b32 v9, v0;",
      "v_wmma_i32_16x16x16_iu4 v[4:7], v[8:9], v[8:9], 0", "lane 16 of v9 must repeat lane 0" },
    /* Bits that LLVM's text does not show: of s_waitcnt, and of op_sel. */
    { ON_10, ".long ", "0xbf8c0000", "0xbf8c0080", "", "bits are lost in decoding" },
    /* v_fmac_f32 v1, v0, v0 with its third source as ACO writes it, and v_add_f32 with the same. */
    { FROM_10, ".long ", "0xd52b0001", "0xd5030001", ", 0x04060100", "bits are lost" },
    /* buffer_wbl2 as LLVM 15 writes it, and buffer_invl2 with the same bits. */
    { ON_90A, ".long ", "0xe0a0c000", "0xe0a4c000", ", 0", "not an instruction" },
    { ON_10 & WITH_LLVM_19, ".long ", "0xd7070004", "0xd7071004", ", 0x00020501", "bits are lost" },
    /* v_add_f32 v1, s0, s0 or s1. GCN can read only one SGPR. */
    { ON_GCN, ".long 0xd1010001, ", "0x000", "0x200", "",
      "assembler refuses `v_add_f32_e64 v1, s0, s1`" },
    /* What is not emulated */
    { ON_ALL, "", "", "v_cubeid_f32 v1, v0, v0, v0", "", "unknown instruction; at 0x800100000000" },
    { ON_ALL, "", "", ".long 0xffffffff", "", "not an instruction" },
    { TO_10, ".long 0x7e0202f9, ", "0x00060600", "0x00070600", "", "not an instruction" },
    { TO_11, "s_mov_b32 m0, -1; ds_read_u8 v1, v0", "", " gds", "", "`gds`" },
    { ON_ALL, "v_mad_u32_u24 v1, v0, v0, v0", "", " clamp", "", "clamp is not supported" },
    { ON_ALL, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), ", "0", "3", "", "rounding" },
    { ON_12, "", "s_barrier_signal -1", "", "; s_barrier_wait -1", "has not signalled" },
};

static void test_broken_code(void **state)
{
    struct rig *rig;

    (void)state;
    for (const struct code_case *c = code_cases; c < code_cases + LENGTH(code_cases); c++) {
        FOR_EACH_RIG (rig, c->generations) {
            rig_load(rig, "%s%s%s", c->before, c->good, c->after);
            expect_done(rig);
            rig_load(rig, "%s%s%s", c->before, c->bad, c->after);
            expect_violation(rig, c->message);
        }
    }
}

static void test_misread_code_fails_every_time(void **state)
{
    struct rig *rig = rig_for("gfx1030");

    (void)state;
    rig_load(rig, ".long 0xbf8c0080");
    expect_violation(rig, "bits are lost");
    expect_violation(rig, "bits are lost");
    rig_load(rig, "again: .long 0xbf8c0080; s_branch again");
    expect_violation(rig, "bits are lost");
}

static void test_lds_past_its_size_is_noted_and_holds_nothing(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL) {
        rig_load(rig, "s_mov_b32 m0, -1; v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0 offset:772;"
                      "ds_read_b32 v2, v1 offset:772; wait; put v2");
        assert_int_equal(rig_dispatch(rig), ISA_DONE);
        assert_int_equal(rig->hazard_count, 1);
        assert_non_null(strstr(rig->hazard, "lane 63 uses LDS at 0x400, beyond the 1024 bytes"));
        expect_dword(rig, "the last lane inside", rig->output[62], 62);
        expect_dword(rig, "the lane outside", rig->output[63], 0);
    }
}

static void test_broken_registers(void **state)
{
    static const struct {
        unsigned generations, address;
        uint32_t flipped;
        const char *message;
    } cases[] = {
        { ON_ALL, NUM_THREAD_X, 64, "asks for 0 threads" },
        { ON_ALL, NUM_THREAD_Y, 16, "a group has 1088 threads" },
        { ON_ALL & ~ON_11, RSRC1, 1 << 20, "not supported" },
        { ON_ALL, RSRC1, 1 << 12, "rounding" },
        { ON_ALL, RSRC2, 1 << 6, "not supported" },
        { ON_ALL, RSRC2, 1 << 5, "too many user SGPRs" },
        { ON_ALL, RSRC2, 1 << 22, "bytes of LDS" },
        { ON_ALL, PGM_HI, 0x80, "not mapped" },
    };
    struct rig *rig;

    (void)state;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        FOR_EACH_RIG (rig, cases[i].generations) {
            rig_load(rig, "s_nop 0");
            expect_done(rig);
            *rig_register(rig, cases[i].address) ^= cases[i].flipped;
            expect_violation(rig, cases[i].message);
        }
    }
}

static void test_registers_that_were_never_set(void **state)
{
    static const unsigned needed[] = { NUM_THREAD_X, NUM_THREAD_Y, NUM_THREAD_Z, PGM_LO,
                                       PGM_HI,       RSRC1,        RSRC2 };

    (void)state;
    for (size_t i = 0; i < LENGTH(needed); i++) {
        struct rig *rig = rig_for("gfx1030");

        rig_load(rig, "s_nop 0");
        expect_done(rig);
        rig_unset(rig, needed[i]);
        expect_violation(rig, "which this submission never set");
    }
}

static void test_a_group_that_cannot_be_resident(void **state)
{
    struct rig *rig = rig_for("gfx900");

    (void)state;
    *rig_register(rig, NUM_THREAD_X) = 1024;
    rig_load(rig, "s_nop 0");
    expect_done(rig);
    *rig_register(rig, RSRC1) += 1;
    expect_violation(rig, "only 12 waves of 68 VGPRs fit");
}

static void test_wrong_wave_size(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL) {
        rig_load(rig, "v_cmp_eq_u32 vcc, 0, v0; s_and_saveexec_b64 s[20:21], vcc");
        expect_done(rig);
        rig->dispatch.initiator |= INITIATOR_WAVE32;
        expect_violation(rig, "wrong wave size");
        if (rig->generation < 10)
            continue;

        rig->wave_size = 32;
        rig_load(rig, "v_cmp_eq_u32 vcc_lo, 0, v0; s_and_b32 exec_lo, exec_lo, vcc_lo");
        expect_done(rig);
        rig->dispatch.initiator ^= INITIATOR_WAVE32;
        expect_violation(rig, "wrong wave size");
    }
}

static void test_prefetch_past_the_mapping(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL) {
        rig_load(rig, "s_nop 0");
        rig->code_mapped = rig->generation < 10 ? rig->code_size : 64 + 192;
        expect_done(rig);
        rig->code_mapped -= 4;
        expect_violation(rig, rig->generation < 10 ? "not mapped" : "instruction prefetch");
    }
    FOR_EACH_RIG (rig, FROM_11) {
        rig_load(rig, "s_nop 0");
        rig->code_mapped = 1024;
        *rig_register(rig, RSRC3) = 8 << 4;
        expect_done(rig);
        *rig_register(rig, RSRC3) = 9 << 4;
        expect_violation(rig, "instruction prefetch");
    }
}

int run_check_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_broken_code),
        cmocka_unit_test(test_misread_code_fails_every_time),
        cmocka_unit_test(test_lds_past_its_size_is_noted_and_holds_nothing),
        cmocka_unit_test(test_broken_registers),
        cmocka_unit_test(test_registers_that_were_never_set),
        cmocka_unit_test(test_a_group_that_cannot_be_resident),
        cmocka_unit_test(test_wrong_wave_size),
        cmocka_unit_test(test_prefetch_past_the_mapping),
    };
    return cmocka_run_group_tests_name("checks", tests, NULL, NULL);
}
