/* Buffers and their range checks, flat memory, scratch, LDS and atomics. */
#include "suite.h"

#include <stdio.h>

#define STRIDE(bytes) ((bytes) << 16)

enum {
    RANGE_STRUCTURED,
    RANGE_INDEX,
    RANGE_NOT_EMPTY,
    RANGE_RAW,
    RANGE_SHIFT = 28
};

/* v1 and v2 are set as given, s9 is 8, and the result is v4. input[i] is i. */
static const struct {
    unsigned generations;
    const char *code;
    uint32_t stride, records, range;
    uint32_t v1, v2, want;
} range_cases[] = {
#define RAW "buffer_load_dword v4, v1, s[0:3], s8 offen"
    { ON_ALL, RAW, 0, 16, RANGE_RAW, 12, 0, 3 },
    { ON_ALL, RAW, 0, 16, RANGE_RAW, 16, 0, 0 },
    { ON_ALL, RAW " offset:4", 0, 16, RANGE_RAW, 12, 0, 0 },
    { ON_ALL, RAW, 0, 16, RANGE_RAW, 0xfffffffc, 0, 0 },
    { TO_10, RAW, 0, 14, RANGE_RAW, 12, 0, 3 },
    { FROM_11, RAW, 0, 14, RANGE_RAW, 12, 0, 0 },
    { FROM_10, RAW, 0, 1, RANGE_NOT_EMPTY, 400, 0, 100 },
    { ON_ALL, "buffer_load_dword v4, v1, s[0:3], s9 offen", 0, 16, RANGE_RAW, 4, 0, 3 },
    { ON_ALL, "buffer_load_dword v4, v1, s[0:3], s9 offen", 0, 16, RANGE_RAW, 8, 0, 0 },
    /* With no index, the stride and the swizzle bits above it do nothing. */
    { FROM_9, RAW, 0xffff, 64, RANGE_RAW, 60, 0, 15 },
    { FROM_9, RAW, 0xffff, 64, RANGE_RAW, 64, 0, 0 },
    /* Each dword is checked by itself. */
    { ON_ALL, "buffer_load_dwordx4 v[3:6], v1, s[0:3], s8 offen", 0, 16, RANGE_RAW, 8, 0, 3 },
    { ON_ALL, "buffer_load_dwordx4 v[1:4], v1, s[0:3], s8 offen", 0, 16, RANGE_RAW, 8, 0, 0 },
#define INDEXED "buffer_load_dword v4, v[1:2], s[0:3], s8 idxen offen"
    { FROM_9, INDEXED, 16, 4, RANGE_STRUCTURED, 3, 4, 13 },
    { FROM_9, INDEXED, 16, 4, RANGE_STRUCTURED, 4, 0, 0 },
    { FROM_9, INDEXED, 16, 4, RANGE_STRUCTURED, 0x10000001, 0, 0 },
    { FROM_10, INDEXED, 16, 4, RANGE_STRUCTURED, 1, 16, 0 },
    { FROM_10, INDEXED, 16, 4, RANGE_INDEX, 1, 16, 8 },
    /* gfx8 counts bytes, after a product that wraps. */
    { ON_8, INDEXED, 16, 4, 0, 3, 4, 0 },
    { ON_8, INDEXED, 16, 64, 0, 3, 4, 13 },
    { ON_8, INDEXED, 16, 64, 0, 0x10000001, 0, 4 },
#define SCALAR "s_buffer_load_dwordx2 s[20:21], s[0:3], s9; wait; v_mov_b32 v4, s21"
    { ON_ALL, SCALAR, 0, 16, RANGE_RAW, 0, 0, 3 },
    { ON_ALL, SCALAR, 0, 12, RANGE_RAW, 0, 0, 0 },
    { ON_ALL, SCALAR, 16, 1, RANGE_RAW, 0, 0, 3 },
};

static void test_range_checks(void **state)
{
    struct rig *rig;
    char what[32];

    (void)state;
    for (size_t i = 0; i < LENGTH(range_cases); i++) {
        FOR_EACH_RIG (rig, range_cases[i].generations) {
            *rig_register(rig, ARGUMENT) = 8;
            *rig_register(rig, INPUT_WORD_1) |= STRIDE(range_cases[i].stride);
            *rig_register(rig, INPUT_RECORDS) = range_cases[i].records;
            if (rig->generation >= 10)
                *rig_register(rig, INPUT_WORD_3) ^= (RANGE_RAW ^ range_cases[i].range)
                                                    << RANGE_SHIFT;
            rig_load(rig, "v_mov_b32 v1, %u; v_mov_b32 v2, %u; %s; wait; put v4", range_cases[i].v1,
                     range_cases[i].v2, range_cases[i].code);
            expect_done(rig);
            snprintf(what, sizeof(what), "case %zu", i);
            expect_dword(rig, what, rig->output[63], range_cases[i].want);
        }
    }
}

static void test_stores_out_of_range_are_dropped(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL) {
        *rig_register(rig, INPUT_RECORDS) = 20;
        rig_load(rig, "v_lshlrev_b32 v1, 3, v0; v_mov_b32 v2, -1; v_mov_b32 v3, -1;"
                      "buffer_store_dwordx2 v[2:3], v1, s[0:3], s8 offen");
        expect_done(rig);
        for (uint32_t i = 0; i < 256; i++)
            assert_int_equal(rig->input[i], i < 5 ? UINT32_MAX : i);
    }
}

/* v1 is four times the lane's number; the result is lane 63's v4, which starts as 0xaaaabbbb. */
static const struct {
    unsigned generations;
    const char *code;
    uint32_t want;
} transfer_cases[] = {
    { ON_ALL, "buffer_load_dword v4, v1, s[0:3], s8 offen offset:4000", 1063 },
    { ON_ALL, "buffer_load_sbyte v4, v1, s[0:3], s8 offen offset:512", 0xffffffbf },
    { ON_ALL, "buffer_load_ushort v4, v1, s[0:3], s8 offen offset:1025", 1 },
    { FROM_9, "buffer_load_short_d16_hi v4, v1, s[0:3], s8 offen", 0x003fbbbb },
    { ON_ALL, "buffer_store_byte v4, v1, s[0:3], s8 offen offset:2;" RAW, 0x00bb003f },
    { ON_ALL, "v_mov_b32 v2, s11; flat_load_dwordx3 v[2:4], v[1:2]", 65 },
    { FROM_9, "global_load_dword v4, v1, s[10:11] offset:8", 65 },
    { FROM_9,
      "v_mov_b32 v2, s11; v_or_b32 v1, 256, v1; global_load_dword v4, v[1:2], off offset:-4", 126 },
    { FROM_9, "global_store_dword v1, v4, s[10:11]; global_load_ubyte v4, v1, s[10:11]", 0xbb },
    { ON_ALL, "s_load_dwordx8 s[16:23], s[10:11], 4080; wait; v_mov_b32 v4, s23", 1027 },
    { ON_12, "s_load_i8 s20, s[10:11], 1020; wait; v_mov_b32 v4, s20", 0xffffffff },
    { ON_ALL, "ds_write_b32 v1, v0 offset:4; ds_read_b32 v4, v1", 62 },
    { ON_ALL, "ds_write2st64_b32 v1, v0, v1 offset0:1 offset1:2; ds_read_b32 v4, v1 offset:512",
      252 },
    { ON_ALL, "ds_write_b32 v1, v0; v_mov_b32 v3, 8; ds_read2_b64 v[1:4], v3 offset1:2", 7 },
    { ON_ALL, "ds_write_b16 v1, v4; ds_read_i16 v4, v1", 0xffffbbbb },
    { ON_ALL, "ds_read_b32 v4, v1", RIG_POISON },
};

static void test_loads_and_stores(void **state)
{
    struct rig *rig;

    (void)state;
    for (size_t i = 0; i < LENGTH(transfer_cases); i++) {
        FOR_EACH_RIG (rig, transfer_cases[i].generations) {
            rig_load(rig,
                     "s_mov_b32 m0, -1; v_lshlrev_b32 v1, 2, v0; v_mov_b32 v4, 0xaaaabbbb; %s;"
                     "wait; put v4",
                     transfer_cases[i].code);
            expect_done(rig);
            expect_dword(rig, transfer_cases[i].code, rig->output[63], transfer_cases[i].want);
        }
    }
}

static const struct {
    const char *buffer, *lds;
    uint32_t old, data, want;
} atomic_cases[] = {
    { "swap", "wrxchg_rtn_b32", 1, 2, 2 },
    { "add", "add_rtn_u32", UINT32_MAX, 2, 1 },
    { "sub", "sub_rtn_u32", 1, 2, UINT32_MAX },
    { "smin", "min_rtn_i32", 1, UINT32_MAX, UINT32_MAX },
    { "umin", "min_rtn_u32", 1, UINT32_MAX, 1 },
    { "smax", "max_rtn_i32", 1, UINT32_MAX, 1 },
    { "umax", "max_rtn_u32", 1, UINT32_MAX, UINT32_MAX },
    { "and", "and_rtn_b32", 6, 3, 2 },
    { "or", "or_rtn_b32", 6, 3, 7 },
    { "xor", "xor_rtn_b32", 6, 3, 5 },
    { "inc", "inc_rtn_u32", 3, 3, 0 },
    { "inc", "inc_rtn_u32", 2, 3, 3 },
    { "dec", "dec_rtn_u32", 0, 3, 3 },
    { "dec", "dec_rtn_u32", 3, 3, 2 },
};

static const char *returning(const struct rig *rig)
{
    return rig->generation >= 12 ? "th:TH_ATOMIC_RETURN" : "glc";
}

static void test_atomics(void **state)
{
    struct rig *rig;

    (void)state;
    for (size_t i = 0; i < LENGTH(atomic_cases); i++) {
        FOR_EACH_RIG (rig, ON_ALL) {
            *rig_register(rig, NUM_THREAD_X) = 1;
            rig->input[0] = atomic_cases[i].old;
            rig_load(rig,
                     "s_mov_b32 m0, -1; v_mov_b32 v1, %u; v_mov_b32 v2, %u; ds_write_b32 v0, v1;"
                     "ds_%s v3, v0, v2; ds_read_b32 v4, v0;"
                     "buffer_atomic_%s v2, off, s[0:3], s8 %s; wait; put v2; put v3, 1; put v4, 2",
                     atomic_cases[i].old, atomic_cases[i].data, atomic_cases[i].lds,
                     atomic_cases[i].buffer, returning(rig));
            expect_done(rig);
            expect_dword(rig, atomic_cases[i].buffer, rig->input[0], atomic_cases[i].want);
            expect_dword(rig, atomic_cases[i].buffer, rig->output[0], atomic_cases[i].old);
            expect_dword(rig, atomic_cases[i].lds, rig->output[64], atomic_cases[i].old);
            expect_dword(rig, atomic_cases[i].lds, rig->output[128], atomic_cases[i].want);
        }
    }
}

/* Each lane offers -1 for its own number, and only lane 5 finds it. */
static void test_compare_and_swap_takes_its_operands_in_order(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL) {
        rig_load(
            rig,
            "s_mov_b32 m0, -1; v_mov_b32 v1, -1; v_mov_b32 v2, v0; v_mov_b32 v3, 0;"
            "v_mov_b32 v4, 5; ds_write_b32 v3, v4; %s;"
            "buffer_atomic_cmpswap v[1:2], off, s[0:3], s8 offset:20 %s; wait; put v1; put v4, 1",
            rig->generation >= 11 ? "ds_cmpstore_rtn_b32 v4, v3, v1, v2"
                                  : "ds_cmpst_rtn_b32 v4, v3, v2, v1",
            returning(rig));
        expect_done(rig);
        for (size_t i = 0; i < 128; i++)
            assert_int_equal(rig->output[i], i % 64 <= 5 ? 5 : UINT32_MAX);
    }
}

static void test_wide_atomic_carries(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL) {
        rig_load(rig, "v_mov_b32 v1, 0; v_mov_b32 v2, s11; v_mov_b32 v3, 2.0; v_mov_b32 v4, 0;"
                      "flat_atomic_add_x2 v[1:2], v[3:4]");
        expect_done(rig);
        assert_int_equal(rig->input[0], 0);
        assert_int_equal(rig->input[1], 1 + 64 / 4);
        assert_int_equal(rig->bytes_by_path[ISA_PATH_L2], 64 * 8);
    }
}

enum {
    SCRATCH_WAVE_BYTES = 2048,
    SCRATCH_WAVES = 4
};

/* The input serves as the ring. s12 is the wave's offset where there is one. */
static void declare_scratch(struct rig *rig)
{
    bool counts_by_engine = rig->generation >= 11;

    *rig_register(rig, RSRC2) |= 1;
    *rig_register(rig, TMPRING_SIZE) = counts_by_engine
                                           ? SCRATCH_WAVE_BYTES / 256 << 12 | SCRATCH_WAVES / 2
                                           : SCRATCH_WAVE_BYTES / 1024 << 12 | SCRATCH_WAVES;
    *rig_register(rig, SCRATCH_BASE_LO) = (uint32_t)(RIG_INPUT >> 8);
    *rig_register(rig, SCRATCH_BASE_HI) = 0;
}

static void expect_scratch_at_dword_7(struct rig *rig)
{
    size_t first = (SCRATCH_WAVES - 1) * SCRATCH_WAVE_BYTES / 4 + 7 * 64;

    *rig_register(rig, ARGUMENT) = 24;
    expect_done(rig);
    for (size_t lane = 0; lane < 64; lane++)
        assert_int_equal(rig->input[first + lane], lane);

    *rig_register(rig, ARGUMENT) = 28;
    expect_violation(rig, "beyond the 2048 that TMPRING_SIZE declares");
    rig_unset(rig, TMPRING_SIZE);
    expect_violation(rig, "needs COMPUTE_TMPRING_SIZE");
    *rig_register(rig, RSRC2) &= ~1U;
    expect_violation(rig, "declares none");
}

static void test_scratch_through_a_descriptor(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, TO_10) {
        declare_scratch(rig);
        *rig_register(rig, INPUT_WORD_1) |= 1U << 31;
        *rig_register(rig, INPUT_RECORDS) = UINT32_MAX;
        *rig_register(rig, INPUT_WORD_3) = rig->generation == 8   ? 0x00e80000
                                           : rig->generation == 9 ? 0x00e00000
                                                                  : 0x31e16000;
        rig_load(rig, "v_mov_b32 v1, s9; v_mov_b32 v3, v0;"
                      "buffer_store_dwordx2 v[2:3], v1, s[0:3], s12 offen");
        expect_scratch_at_dword_7(rig);
        *rig_register(rig, INPUT_WORD_3) ^= 1 << 21;
        expect_violation(rig, "wrong wave size");
    }
}

/* Declares scratch, and returns the code with which a wave finds its own. */
static const char *set_up_flat_scratch(struct rig *rig)
{
    declare_scratch(rig);
    if (rig->generation == 8)
        return "s_add_u32 s12, s12, 0x100000; s_lshr_b32 flat_scratch_hi, s12, 8";
    if (rig->generation == 9 && rig->cdna < 3)
        return "s_mov_b32 flat_scratch_lo, s12; s_mov_b32 flat_scratch_hi, s11";
    return rig->generation != 10 ? ""
                                 : "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s12;"
                                   "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s11";
}

static void test_scratch_instructions(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, FROM_9 | ON_CDNA) {
        rig_load(rig, "%s; v_mov_b32 v3, v0; scratch_store_dwordx2 off, v[2:3], s9",
                 set_up_flat_scratch(rig));
        expect_scratch_at_dword_7(rig);
    }
}

static void test_flat_addresses_into_scratch(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, FROM_9 | ON_CDNA) {
        rig_load(rig,
                 "%s; s_mov_b64 s[20:21], src_private_base; v_mov_b32 v4, s9; v_mov_b32 v5, s21;"
                 "v_mov_b32 v3, v0; flat_store_dwordx2 v[4:5], v[2:3]",
                 set_up_flat_scratch(rig));
        expect_scratch_at_dword_7(rig);
    }
}

/* Lanes 0 to 15 point into LDS, the next 16 into scratch, and the others at the output's third row.
 */
static void test_one_flat_access_reaches_three_memories(void **state)
{
    struct rig *rig;

    (void)state;
    FOR_EACH_RIG (rig, ON_ALL | ON_CDNA) {
        rig_load(
            rig,
            "%s; s_mov_b32 m0, -1; v_lshlrev_b32 v2, 2, v0; v_or_b32 v2, 512, v2; v_mov_b32 v3, s5;"
            "s_mov_b64 exec, 0xffff; v_mov_b32 v3, 0x20000000; s_lshl_b64 exec, exec, 16;"
            "v_mov_b32 v2, 4; v_mov_b32 v3, %u; s_mov_b64 exec, -1; settle;"
            "flat_store_dword v[2:3], v0; wait; flat_load_dword v1, v[2:3]; wait; put v1;"
            "wait; settle; s_mov_b64 exec, 0xffff; flat_atomic_add v[2:3], v0; wait;"
            "ds_read_b32 v1, v2; wait; put v1, 1",
            set_up_flat_scratch(rig), rig->generation == 8 ? 0x20000001U : 0x10000000U);
        expect_done(rig);
        for (uint32_t lane = 0; lane < 64; lane++) {
            expect_dword(rig, "what came back", rig->output[lane], lane);
            expect_dword(rig, "LDS", rig->output[64 + lane], lane < 16 ? 2 * lane : 0);
            expect_dword(rig, "global memory", rig->output[128 + lane], lane < 32 ? 0 : lane);
        }
    }
}

static void test_newer_memory_instructions(void **state)
{
    static const struct {
        unsigned generations;
        const char *code; /* For lane 0. The input's dword 1 is 0x40003c00, and v1 is 0x3c004200. */
        uint32_t want;
    } cases[] = {
        { ON_CDNA, "buffer_load_short_d16_hi v1, off, s[0:3], s8 offset:4", 0x3c000000 },
        { ON_CDNA,
          "buffer_atomic_pk_add_f16 v1, off, s[0:3], s8 offset:4;"
          "buffer_load_dword v1, off, s[0:3], s8 offset:4",
          0x42004400 },
        { ON_942,
          "v_mov_b32 v2, 4; global_atomic_pk_add_bf16 v2, v1, s[10:11];"
          "global_load_dword v1, v2, s[10:11] sc0 sc1 nt",
          0x40004200 },
        { ON_942, "buffer_atomic_add v1, off, s[0:3], s8 offset:4 sc0", 0x40003c00 },
        { ON_12,
          "buffer_atomic_cond_sub_u32 v1, off, s[0:3], s8 offset:4 th:TH_ATOMIC_RETURN; wait;"
          "buffer_atomic_cond_sub_u32 v1, off, s[0:3], s8 offset:4 th:TH_ATOMIC_RETURN; wait;"
          "buffer_load_dword v1, off, s[0:3], s8 offset:4",
          0x03fffa00 },
    };
    struct rig *rig;

    (void)state;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        FOR_EACH_RIG (rig, cases[i].generations) {
            rig->input[1] = 0x40003c00;
            rig_load(rig, "s_mov_b64 exec, 1; v_mov_b32 v1, 0x3c004200; %s; wait; put v1",
                     cases[i].code);
            expect_done(rig);
            expect_dword(rig, cases[i].code, rig->output[0], cases[i].want);
        }
    }
}

int run_memory_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_range_checks),
        cmocka_unit_test(test_stores_out_of_range_are_dropped),
        cmocka_unit_test(test_loads_and_stores),
        cmocka_unit_test(test_atomics),
        cmocka_unit_test(test_compare_and_swap_takes_its_operands_in_order),
        cmocka_unit_test(test_wide_atomic_carries),
        cmocka_unit_test(test_scratch_through_a_descriptor),
        cmocka_unit_test(test_scratch_instructions),
        cmocka_unit_test(test_flat_addresses_into_scratch),
        cmocka_unit_test(test_one_flat_access_reaches_three_memories),
        cmocka_unit_test(test_newer_memory_instructions),
    };
    return cmocka_run_group_tests_name("memory", tests, NULL, NULL);
}
