/* One instruction at a time, at the edges of its definition. */
#include "suite.h"

#define ONE 0x3f800000U
#define TWO 0x40000000U
#define HALF 0x3f000000U
#define INFINITE 0x7f800000U
#define QUIET_NAN 0x7fc00000U
#define SIGNALLING_NAN 0x7f800001U
#define MINUS 0x80000000U
#define ALL_ONES 0xffffffffU

/* The inputs are in both v1, v2, v3 and s21, s22, s23; v4 starts as 0xaaaabbbb. */
struct alu_case {
    unsigned generations;
    const char *code;
    uint32_t inputs[3];
    uint32_t want;
};

/* The result is v4. */
static const struct alu_case integer_cases[] = {
    { ON_ALL, "v_lshlrev_b32 v4, v1, v2", { 33, 1 }, 2 },
    { ON_ALL, "v_ashrrev_i32 v4, v1, v2", { 31, MINUS }, ALL_ONES },
    { ON_ALL, "v_bfe_u32 v4, v1, v2, v3", { ALL_ONES, 4, 32 }, 0 },
    { ON_ALL, "v_bfe_i32 v4, v1, v2, v3", { 0x80, 4, 4 }, 0xfffffff8 },
    { ON_ALL, "v_bfe_i32 v4, v1, v2, v3", { MINUS, 28, 8 }, 0xfffffff8 },
    { ON_ALL, "v_bfi_b32 v4, v1, v2, v3", { 0xff00, 0x1234, 0x5678 }, 0x1278 },
    { ON_ALL, "v_bfm_b32 v4, v1, v2", { 36, 8 }, 0xf00 },
    { ON_ALL, "v_alignbit_b32 v4, v1, v2, v3", { 1, 2, 32 }, 2 },
    { ON_ALL, "v_alignbyte_b32 v4, v1, v2, v3", { 0x11223344, 0x55667788, 5 }, 0x44556677 },
    { ON_ALL, "v_perm_b32 v4, v1, v2, v3", { 0x11223344, 0x8000, 0x0c0d0804 }, 0x00ffff44 },
    { ON_ALL, "v_ffbh_u32 v4, v1", { 0 }, ALL_ONES },
    { ON_ALL, "v_ffbh_i32 v4, v1", { 0xffff0000 }, 16 },
    { ON_ALL, "v_ffbl_b32 v4, v1", { 0x100 }, 8 },
    { ON_ALL, "v_bfrev_b32 v4, v1", { 0x12 }, 0x48000000 },
    { ON_ALL, "v_bcnt_u32_b32 v4, v1, v2", { 0xf0f, 100 }, 108 },
    { ON_ALL, "v_mul_hi_u32 v4, v1, v2", { ALL_ONES, ALL_ONES }, 0xfffffffe },
    { ON_ALL, "v_mul_hi_i32 v4, v1, v2", { ALL_ONES, 2 }, ALL_ONES },
    { ON_ALL, "v_mul_i32_i24 v4, v1, v2", { 0x01ffffff, 5 }, 0xfffffffb },
    { ON_ALL, "v_mad_u32_u24 v4, v1, v2, v3", { 0x01000002, 3, 4 }, 10 },
    { ON_ALL, "v_med3_i32 v4, v1, v2, v3", { 7, ALL_ONES, 3 }, 3 },
    { ON_ALL, "v_sad_u32 v4, v1, v2, v3", { 0xfffffffb, 0, 0 }, 0xfffffffb },
    { ON_ALL, "v_sad_u8 v4, v1, v2, v3", { 0x00ff0102, 0xff000201, 1 }, 513 },
    { ON_ALL, "v_msad_u8 v4, v1, v2, v3", { 0x09090909, 0x00000a01, 0 }, 9 },
    { ON_ALL, "v_lerp_u8 v4, v1, v2, v3", { 0xff0101, 0xff0202, 1 }, 0xff0102 },
    { ON_ALL, "v_mad_u64_u32 v[3:4], vcc, v1, v2, -1", { ALL_ONES, 2 }, 1 },
    { ON_ALL, "v_lshlrev_b64 v[3:4], v3, v[1:2]", { 1, 0, 97 }, 2 },
    { ON_8, "v_add_u32 v5, vcc, v1, v2; v_addc_u32 v4, vcc, v1, v3, vcc", { ALL_ONES, 1, 5 }, 5 },
    { ON_9,
      "v_sub_co_u32 v5, vcc, v1, v2; v_subb_co_u32 v4, vcc, v1, v3, vcc",
      { 0, 1 },
      ALL_ONES },
    { FROM_10,
      "v_add_co_u32 v5, vcc, v1, v2; v_add_co_ci_u32 v5, vcc, v1, v3, vcc;"
      "settle; v_cndmask_b32 v4, 0, 1, vcc",
      { ALL_ONES, 1, 0 },
      1 },
    { ON_9, "v_add_u32 v4, v1, v2 clamp", { ALL_ONES, 2 }, ALL_ONES },
    { FROM_10, "v_sub_nc_i32 v4, v1, v2 clamp", { MINUS, 1 }, MINUS },
    { FROM_9, "v_lshl_add_u32 v4, v1, v2, v3", { 3, 34, 1 }, 13 },
    { ON_ALL, "v_cmp_lt_i32 vcc, v1, v2; v_cndmask_b32 v4, 0, 1, vcc", { ALL_ONES, 0 }, 1 },
    { ON_ALL, "v_cmp_lt_u32 vcc, v1, v2; v_cndmask_b32 v4, 0, 1, vcc", { ALL_ONES, 0 }, 0 },
    { ON_ALL, "v_cmp_gt_i64 vcc, 0, v[1:2]; v_cndmask_b32 v4, 0, 1, vcc", { 0, MINUS }, 1 },
    /* Halves of registers */
    { ON_GCN, "v_add_u16 v4, v1, v2", { 0x1ffff, 2 }, 1 },
    { FROM_10, "v_add_nc_u16 v4, v1, v2", { 0x1ffff, 2 }, 0xaaaa0001 },
    { ON_8, "v_mad_u16 v4, v1, v2, v3", { 2, 3, 4 }, 10 },
    { FROM_9, "v_mad_u16 v4, v1, v2, v3 op_sel:[1,0,0,1]", { 0x20000, 3, 4 }, 0x000abbbb },
    { FROM_9, "v_pk_add_u16 v4, v1, v2 op_sel_hi:[1,0]", { 0x1ffff, 0x70002 }, 0x30001 },
    { TO_10,
      "v_or_b32_sdwa v4, sext(v1), v2 src0_sel:BYTE_1 src1_sel:WORD_1",
      { 0x8000, 0x10000 },
      0xffffff81 },
    { TO_10,
      "v_mov_b32_sdwa v4, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE",
      { 0x1ff },
      0xaaffbbbb },
    { TO_10, "v_mov_b32_sdwa v4, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", { 0x80 }, 0xffff8000 },
};

static const struct alu_case float_cases[] = {
    { ON_ALL, "v_fma_f32 v4, v1, v1, v2", { ONE + 1, MINUS | (ONE + 2) }, 0x28800000 },
    { ON_GCN, "v_mad_f32 v4, v1, v1, v2", { ONE + 1, MINUS | (ONE + 2) }, 0 },
    { ON_GCN, "v_mad_f32 v4, v1, v2, 0", { 5, ONE }, 0 },
    { ON_GCN, "v_madak_f32 v4, v1, v2, 0x40400000", { TWO, HALF }, 0x40800000 },
    { FROM_10, "v_fmamk_f32 v4, v1, 0x40400000, v2", { TWO, TWO }, 0x41000000 },
    { FROM_10, "v_mov_b32 v4, v3; v_fmac_f32 v4, v1, v2", { TWO, HALF, ONE }, TWO },
    { ON_ALL, "v_mul_legacy_f32 v4, v1, v2", { MINUS, INFINITE }, 0 },
    { ON_ALL, "v_mul_f32 v4, v1, v2", { 0x00800000, HALF }, 0x00400000 },
    { ON_ALL, "v_add_f32 v4, -|v1|, 0.5", { MINUS | ONE }, MINUS | HALF },
    { ON_ALL, "v_add_f32 v4, v1, v2 clamp", { ONE, ONE }, ONE },
    { ON_ALL, "v_add_f32 v4, v1, v2 clamp", { QUIET_NAN, ONE }, 0 },
    { ON_ALL, "v_add_f32 v4, v1, v2 mul:2", { HALF, HALF }, ONE },
    { ON_ALL, "v_min_f32 v4, v1, v2", { QUIET_NAN, ONE }, ONE },
    { ON_ALL, "v_max_f32 v4, v1, v2", { ONE, SIGNALLING_NAN }, ONE },
    { ON_ALL, "v_min_f32 v4, v1, v2", { 0, MINUS }, MINUS },
    { ON_ALL, "v_max_f32 v4, v1, v2", { MINUS, 0 }, 0 },
    { ON_ALL, "v_med3_f32 v4, v1, v2, v3", { TWO, HALF, ONE }, ONE },
    { ON_ALL, "v_med3_f32 v4, v1, v2, v3", { TWO, ONE, QUIET_NAN }, ONE },
    { ON_12, "v_maximum3_f32 v4, v1, v2, v3", { MINUS | ONE, 0, MINUS }, 0 },
    { ON_12, "v_minimum_f32 v4, v1, v2", { QUIET_NAN, ONE }, QUIET_NAN },
    { ON_ALL, "v_fract_f32 v4, v1", { MINUS | 0x20000000 }, ONE - 1 },
    { ON_ALL, "v_rndne_f32 v4, v1", { 0x40200000 }, TWO },
    { ON_ALL, "v_rcp_f32 v4, v1", { MINUS | 0x007fffff }, MINUS | INFINITE },
    { ON_ALL, "v_rsq_f32 v4, v1", { 0x40800000 }, HALF },
    { ON_ALL, "v_log_f32 v4, v1", { 0 }, MINUS | INFINITE },
    { ON_ALL, "v_exp_f32 v4, v1", { 0xc3020000 }, 0 },
    { ON_ALL, "v_sin_f32 v4, v1", { 0x3e800000 }, ONE },
    { ON_ALL, "v_cos_f32 v4, v1", { HALF }, MINUS | ONE },
    { ON_GCN, "v_sin_f32 v4, v1", { 0x44001000 }, 0 },
    { FROM_10, "v_sin_f32 v4, v1", { 0x44001000 }, ONE },
    { ON_ALL, "v_ldexp_f32 v4, v1, v2", { ONE, (uint32_t)-149 }, 1 },
    { ON_ALL, "v_frexp_exp_i32_f32 v4, v1", { 1 }, (uint32_t)-148 },
    { ON_ALL, "v_frexp_mant_f32 v4, v1", { INFINITE }, INFINITE },
    { ON_ALL, "v_cvt_i32_f32 v4, v1", { 0x4f000000 }, 0x7fffffff },
    { ON_ALL, "v_cvt_i32_f32 v4, v1", { MINUS | INFINITE }, MINUS },
    { ON_ALL, "v_cvt_i32_f32 v4, v1", { QUIET_NAN }, 0 },
    { ON_ALL, "v_cvt_u32_f32 v4, v1", { 0x4f7fffff }, 0xffffff00 },
    { ON_ALL, "v_cvt_u32_f32 v4, v1", { 0x4f800000 }, ALL_ONES },
    { ON_ALL, "v_cvt_u32_f32 v4, v1", { MINUS | TWO }, 0 },
    { ON_ALL, "v_cvt_f32_u32 v4, v1", { ALL_ONES }, 0x4f800000 },
    { ON_ALL, "v_cvt_flr_i32_f32 v4, v1", { MINUS | HALF }, ALL_ONES },
    { ON_ALL, "v_cvt_f32_ubyte2 v4, v1", { 0xff02ffff }, TWO },
    { ON_ALL, "v_cmp_neq_f32 vcc, v1, v1; v_cndmask_b32 v4, 0, 1, vcc", { QUIET_NAN }, 1 },
    { ON_ALL, "v_cmp_lg_f32 vcc, v1, v1; v_cndmask_b32 v4, 0, 1, vcc", { QUIET_NAN }, 0 },
    { ON_ALL, "v_cmp_class_f32 vcc, v1, v2; v_cndmask_b32 v4, 0, 1, vcc", { MINUS | 1, 0x10 }, 1 },
    { ON_ALL, "v_cmp_class_f32 vcc, v1, v2; v_cndmask_b32 v4, 0, 1, vcc", { QUIET_NAN, 0x3fd }, 0 },
    /* Doubles: v4 is the upper half of a result. */
    { ON_ALL, "v_add_f64 v[3:4], -v[1:2], 4.0", { 0, 0x3ff00000 }, 0x40080000 },
    { FROM_10, "v_mul_f64 v[3:4], v[1:2], 0x40080000", { 0, 0x3ff00000 }, 0x40080000 },
    { ON_ALL, "v_cvt_f64_f32 v[3:4], v1", { 1 }, 0x36a00000 },
    { ON_ALL, "v_cvt_f32_f64 v4, v[1:2]", { 0x10000000, 0x3ff00000 }, ONE },
    { ON_ALL, "v_cvt_u32_f64 v4, v[1:2]", { 0, 0x41f00000 }, ALL_ONES },
    { ON_ALL, "v_max_f64 v[3:4], v[1:2], 1.0", { 0, 0x7ff80000 }, 0x3ff00000 },
    { ON_ALL, "v_rcp_f64 v[4:5], v[1:2]", { 0, 0x40080000 }, 0x50000000 },
    /* f16 */
    { ON_8, "v_mad_f16 v4, v1, v1, v2", { 0x3c01, 0xbc02 }, 0 },
    { ON_8, "v_fma_f16 v4, v1, v1, v2", { 0x3c01, 0xbc02 }, 0x10 },
    { FROM_9, "v_med3_f16 v4, v1, v2, v3", { 0x4000, 0xbc00, 0x3c00 }, 0xaaaa3c00 },
    { ON_GCN, "v_cvt_f16_f32 v4, v1", { 0x477ff000 }, 0x7c00 },
    { FROM_10, "v_cvt_f16_f32 v4, v1", { 0x33000001 }, 0xaaaa0001 },
    { ON_ALL, "v_cvt_f32_f16 v4, v1", { 0xffff8001 }, 0xb3800000 },
    { ON_ALL, "v_cvt_pkrtz_f16_f32 v4, v1, v2", { 0x47800000, 0x3f803fff }, 0x3c017bff },
    { FROM_9, "v_pk_mul_f16 v4, v1, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]", { 0x3c003800 }, 0xc0003c00 },
    { FROM_10,
      "v_fma_mix_f32 v4, -v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
      { 0x3c000000, ONE, TWO },
      ONE },
    { FROM_10, "v_fma_mixhi_f16 v4, v1, v2, 0", { TWO, HALF }, 0x3c00bbbb },
};

/* The sum of a dot product is not ready at once on CDNA. */
#define DOT(text) text "; s_nop 2"
#define HAS_DOTS (ON_CDNA | FROM_11)

static const struct alu_case dot_cases[] = {
    { FROM_11,
      "v_dot4_i32_iu8 v4, v1, v2, v3 neg_lo:[1,1,0]",
      { 0x01ff0203, 0x05fe0607, 100 },
      140 },
    { FROM_11, "v_dot4_i32_iu8 v4, v1, v2, v3 neg_lo:[1,0,0]", { 0xff, 0xfe }, (uint32_t)-254 },
    { FROM_11, "v_dot4_i32_iu8 v4, v1, v2, v3 neg_lo:[0,1,0] clamp", { 1, 0xff, MINUS }, MINUS },
    { FROM_11,
      "v_dot8_i32_iu4 v4, v1, v2, v3 neg_lo:[0,1,0]",
      { 0xf0000002, 0xf0000003 },
      (uint32_t)-9 },
    { HAS_DOTS, DOT("v_dot8_u32_u4 v4, v1, v2, v3"), { 0xf0000002, 0xf0000003, 1 }, 232 },
    { HAS_DOTS, DOT("v_dot4_u32_u8 v4, v1, v2, v3 clamp"), { 2, 2, ALL_ONES - 1 }, ALL_ONES },
    { ON_CDNA, DOT("v_dot8_i32_i4 v4, v1, v2, v3"), { 0xf0000002, 0xf0000003, 1 }, 8 },
    { ON_CDNA, DOT("v_dot2_i32_i16 v4, v1, v2, v3 clamp"), { 0x80008000, 0x80008000 }, 0x7fffffff },
    { ON_908, "v_dot2_u32_u16 v4, v1, v2, v3 op_sel:[1,0,0]", { 0x20001, 0x50003, 1 }, 17 },
    { ON_CDNA, DOT("v_dot2c_i32_i16 v4, v1, v2"), { 0xffff0002, 0x10003 }, 0xaaaabbc0 },
    { ON_CDNA, DOT("v_dot8c_i32_i4 v4, v1, v2"), { 0xf2, 0x13 }, 0xaaaabbc0 },
    /* 2 * 3 + 1 * 0.5 + 1 */
    { HAS_DOTS, DOT("v_dot2_f32_f16 v4, v1, v2, v3"), { 0x40003c00, 0x42003800, ONE }, 0x40f00000 },
    { HAS_DOTS,
      DOT("v_dot2_f32_f16 v4, v1, v2, v3 neg_lo:[1,0,1]"),
      { 0x40003c00, 0x42003800, ONE },
      0x40900000 },
    { HAS_DOTS, DOT("v_dot2_f32_f16 v4, v1, 2.0, 0"), { 0x40003c00 }, TWO },
    { ON_11,
      "v_mov_b32 v4, v3; v_dot2acc_f32_f16 v4, v1, v2",
      { 0x40003c00, 0x42003800, ONE },
      0x40f00000 },
    { FROM_11, "v_dot2_f32_bf16 v4, v1, v2, v3", { 0x40003f80, 0x40403f00, ONE }, 0x40f00000 },
    /* v_dot2_f16_f16 v4.h, v1, v2, v3.l, and v_dot2_bf16_bf16 v4.l, v1, v2, v3.l at a tie. */
    { FROM_11, ".long 0xd6664004, 0x040e0501", { 0x40003c00, 0x42003800, 0x3c00 }, 0x4780bbbb },
    { FROM_11, ".long 0xd6670004, 0x040e0501", { 0x3f80, 0x3b80, 0x3f81 }, 0xaaaa3f82 },
    /* 448 * 1 + 1 * -2 */
    { ON_12, "v_dot4_f32_fp8_bf8 v4, v1, v2, 0", { 0x7e38, 0x3cc0 }, 0x43df0000 },
};

/* LLVM's releases spell some of these differently, or not at all, so they are given as words. */
static const struct alu_case half_cases[] = {
    /* v_cvt_f16_f32 v4.h, v1; v_mov_b16 v4.l, v1.h; v_swap_b16 v4.l, v1.h */
    { FROM_11 & WITH_LLVM_22, ".long 0x7f081501", { ONE }, 0x3c00bbbb },
    { FROM_11 & WITH_LLVM_22, ".long 0x7e083981", { 0x12345678 }, 0xaaaa1234 },
    { FROM_11 & WITH_LLVM_22, ".long 0x7e08cd81", { 0x12345678 }, 0xaaaa1234 },
    /* v_lshrrev_b16 v4, v1, v2 op_sel:[0,1,0]; v_fma_mix_f32 v4, 3.0, v2, 0 */
    { ON_10 & WITH_LLVM_22, ".long 0xd7071004, 0x00020501", { 0, 0x70003 }, 0xaaaa0007 },
    { FROM_10, ".long 0xcc200004, 0x020204ff, 0x40400000", { 0, TWO }, 0x40c00000 },
    /* v_fma_mix_f32 v4, lo(L), v2, hi(L), where the literal L holds -6 and 3 */
    { FROM_10, ".long 0xcc206004, 0x0bfe04ff, 0x4200c600", { 0, ONE }, 0xc0400000 },
    /* v_max_f16 v4, 0xfbff, v2, with the literal's sign extended as ACO does it */
    { ON_GCN, ".long 0x5a0804ff, 0xfffffbff", { 0, 0xfc00 }, 0xfbff },
    /* v_pk_add_u16 v4, v2, 2.0 */
    { FROM_10, ".long 0xcc0a4004, 0x1801e902", { 0, 0x30005 }, 0x40030005 },
    { FROM_9, "v_pk_mad_i16 v4, v1, v2, v3 clamp", { 0x7fff8000, 0x20002 }, 0x7fff8000 },
    { FROM_9, "v_pk_mad_u16 v4, v1, v2, v3 clamp", { 0xffff0003, 0x20002, 1 }, 0xffff0007 },
    { ON_GCN, "v_sin_f16 v4, v1", { 0x3400 }, 0x3c00 },
    { ON_GCN, "v_cos_f16 v4, v1", { 0x3800 }, 0xbc00 },
    { ON_GCN, "v_frexp_mant_f16 v4, v1", { 0xc600 }, 0xba00 },
    { ON_GCN, "v_frexp_exp_i16_f16 v4, v1", { 1 }, (uint16_t)-23 },
    { ON_GCN, "v_cmp_class_f16 vcc, v1, v2; v_cndmask_b32 v4, 0, 1, vcc", { 0x7c01, 1 }, 1 },
    { ON_9, "v_cvt_norm_i16_f16 v4, v1", { 0xc000 }, 0x8001 },
    { ON_9, "v_cvt_norm_u16_f16 v4, v1", { 0x3c00 }, 0xffff },
    { ON_9, "v_cvt_pknorm_u16_f16 v4, v1, v2", { 0xbc00, 0x3c00 }, 0xffff0000 },
    { ON_9, "v_cvt_pknorm_i16_f16 v4, v1, v2", { 0xbc00, 0x3c00 }, 0x7fff8001 },
    { ON_9, "v_sat_pk_u8_i16 v4, v1", { 0x0100ffff }, 0xff00 },
    { FROM_11, "v_cvt_pk_i16_f32 v4, v1, v2", { MINUS | TWO, 0x4f000000 }, 0x7ffffffe },
    { FROM_11, "v_cvt_pk_u16_f32 v4, v1, v2", { MINUS | TWO, 0x4f000000 }, 0xffff0000 },
    { ON_12, "v_minmax_num_f16 v4, v1, v2, v3", { 0x4400, 0x3800, 0x3c00 }, 0xaaaa3c00 },
    { ON_12, "v_maxmin_num_f16 v4, v1, v2, v3", { 0x4400, 0x3800, 0x4000 }, 0xaaaa4000 },
    { ON_12, "v_pk_minimum_f16 v4, v1, v2", { 0x7e003c00, 0x3c004000 }, 0x7e003c00 },
    { ON_12, "v_maximum3_f16 v4, v1, v2, v3", { 0xbc00, 0, 0x8000 }, 0xaaaa0000 },
};

/* v[2:3] is the only aligned pair of inputs. */
static const struct alu_case wide_cases[] = {
    { ON_CDNA,
      "s_nop 1; v_accvgpr_write_b32 a4, v1; s_nop 2; v_add_u32 v4, v4, v4;"
      "v_accvgpr_read_b32 v4, a4; s_nop 1",
      { 7 },
      7 },
    { ON_CDNA, "v_accvgpr_read_b32 v4, a63; s_nop 1", { 0 }, RIG_POISON },
    { FROM_90A,
      "v_accvgpr_write_b32 a1, 9; v_accvgpr_mov_b32 a2, a1; v_accvgpr_read_b32 v4, a2",
      { 0 },
      9 },
    { FROM_90A,
      "v_pk_add_f32 v[4:5], v[2:3], s[22:23] op_sel:[0,1]",
      { 0, ONE, HALF },
      0x3fc00000 },
    { FROM_90A,
      "v_pk_mul_f32 v[2:3], v[2:3], v[2:3] op_sel_hi:[0,1] neg_hi:[1,0]; v_mov_b32 v4, v3",
      { 0, TWO, HALF },
      MINUS | ONE },
    { FROM_90A,
      "v_pk_fma_f32 v[2:3], v[2:3], v[2:3], 1.0 op_sel_hi:[1,1,0]; v_mov_b32 v4, v3",
      { 0, ONE, TWO },
      0x40a00000 },
    { FROM_90A,
      "v_pk_mov_b32 v[4:5], v[2:3], s[22:23] op_sel:[1,0]; v_lshl_or_b32 v4, v5, 4, v4",
      { 0, 2, 3 },
      0x23 },
    { FROM_90A,
      "v_fmac_f64 v[2:3], 2.0, v[2:3]; v_mov_b32 v4, v3",
      { 0, 0, 0x3ff00000 },
      0x40080000 },
    { ON_942, "v_mov_b64 v[4:5], -1; v_mov_b32 v4, v5", { 0 }, ALL_ONES },
    { ON_942, "v_lshl_add_u64 v[4:5], v[2:3], 1, v[2:3]; v_mov_b32 v4, v5", { 0, MINUS, 1 }, 4 },
    { ON_942,
      "v_mov_b32 v3, v0; s_nop 1; v_mov_b64_dpp v[4:5], v[2:3] row_newbcast:5; v_and_b32 v4, 15, v5",
      { 0 },
      5 },
    { ON_ALL, "v_qsad_pk_u16_u8 v[4:5], v[1:2], v3, 1", { 0x04030201, 5, 0x01000000 }, 0x000d000a },
    { ON_ALL,
      "v_mqsad_pk_u16_u8 v[4:5], v[1:2], v3, 1",
      { 0x04030201, 5, 0x01000000 },
      0x00040004 },
    /* 2 / pi is 0x.a2f9836e4e441529fc27..., and a piece is cut off, not rounded. */
    { ON_ALL, "v_trig_preop_f64 v[4:5], v[1:2], 0", { 0, 0x3ff00000 }, 0x6dc9c882 },
    { ON_ALL, "v_trig_preop_f64 v[3:4], v[1:2], 1", { 0, 0x3ff00000 }, 0x3c94a7f0 },
    /* The flag of a division's first step, as tinygrad's tests find it on cards. */
    { ON_GCN, "v_div_scale_f32 v4, vcc, v1, v2, v1; v_cndmask_b32 v4, 0, 1, vcc", { 0, ONE }, 1 },
    { ON_GCN, "v_div_scale_f32 v4, vcc, v1, v2, v1; v_cndmask_b32 v4, 0, 1, vcc", { ONE, 0 }, 1 },
    { ON_GCN,
      "v_div_scale_f32 v4, vcc, v1, v2, v1; v_cndmask_b32 v4, 0, 1, vcc",
      { 0x00800000, ONE },
      1 },
    { ON_GCN, "v_div_scale_f32 v4, vcc, v1, v2, v1; v_cndmask_b32 v4, 0, 1, vcc", { TWO, ONE }, 0 },
};

static const struct alu_case flushing_cases[] = {
    { ON_ALL, "v_mul_f32 v4, v1, v2", { MINUS | 0x00800000, HALF }, MINUS },
    { ON_ALL, "v_mul_f32 v4, v1, v2", { 0x00400000, 0x7e800000 }, 0 },
    { ON_ALL, "v_cmp_eq_f32 vcc, 0, v1; v_cndmask_b32 v4, 0, 1, vcc", { 1 }, 1 },
    { ON_ALL, "v_mov_b32 v4, v1", { 1 }, 1 },
    { ON_ALL, "v_add_f32 v4, v1, v2 mul:2", { HALF, HALF }, TWO },
    { ON_ALL, "v_add_f64 v[4:5], v[1:2], v[1:2]", { 1, 0 }, 2 },
    { ON_GCN, "v_div_scale_f32 v4, vcc, v2, v2, v1; v_cndmask_b32 v4, 0, 1, vcc", { ONE, 1 }, 1 },
    { ON_8, "v_max_f32 v4, v1, v1", { 1 }, 1 },
    { FROM_9, "v_max_f32 v4, v1, v1", { 1 }, 0 },
    { ON_ALL, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; v_add_f32 v4, v1, v1", { 1 }, 2 },
    { FROM_10, "s_denorm_mode 3; v_add_f64 v[4:5], v[1:2], v[1:2]", { 1, 0 }, 0 },
};

static const struct alu_case ieee_cases[] = {
    { TO_11, "v_max_f32 v4, v1, v2", { ONE, SIGNALLING_NAN }, QUIET_NAN | 1 },
    { ON_12, "v_max_f32 v4, v1, v2", { ONE, SIGNALLING_NAN }, ONE },
    { ON_ALL, "v_max_f32 v4, v1, v2", { ONE, QUIET_NAN }, ONE },
};

#define SCC "; s_cselect_b32 s24, 1, 0"

/* The result is s24. */
static const struct alu_case scalar_cases[] = {
    { ON_ALL, "s_add_u32 s24, s21, s22; s_addc_u32 s24, s23, 0", { ALL_ONES, 1, 7 }, 8 },
    { ON_ALL, "s_sub_u32 s24, s21, s22; s_subb_u32 s24, s23, 0" SCC, { 0, 1, 0 }, 1 },
    { ON_ALL, "s_add_i32 s24, s21, s22" SCC, { 0x7fffffff, 1 }, 1 },
    { ON_ALL, "s_add_i32 s24, s21, s22" SCC, { ALL_ONES, 1 }, 0 },
    { ON_ALL, "s_movk_i32 s24, 0x8000", { 0 }, 0xffff8000 },
    { ON_ALL, "s_mov_b32 s24, s21; s_addk_i32 s24, 0xffff", { 5 }, 4 },
    { ON_ALL, "s_mov_b32 s24, s21; s_mulk_i32 s24, 0xfffe", { 5 }, (uint32_t)-10 },
    { TO_11, "s_cmpk_eq_u32 s21, 0xffff" SCC, { 0xffff }, 1 },
    { TO_11, "s_cmpk_eq_i32 s21, 0xffff" SCC, { ALL_ONES }, 1 },
    { ON_ALL, "s_lshl_b32 s24, s21, s22" SCC, { MINUS, 1 }, 0 },
    { ON_ALL, "s_ashr_i32 s24, s21, s22", { MINUS, 63 }, ALL_ONES },
    { ON_ALL, "s_bfe_u32 s24, s21, s22", { 0xabcd, 0x80004 }, 0xbc },
    { ON_ALL, "s_bfe_i32 s24, s21, s22", { 0xabcd, 0x80004 }, 0xffffffbc },
    { ON_ALL, "s_andn2_b32 s24, s21, s22", { 0xff, 0x0f }, 0xf0 },
    { ON_ALL, "s_abs_i32 s24, s21", { MINUS }, MINUS },
    { ON_ALL, "s_absdiff_i32 s24, s21, s22", { MINUS, 1 }, 0x7fffffff },
    { ON_ALL, "s_min_i32 s24, s21, s22", { ALL_ONES, 0 }, ALL_ONES },
    { ON_ALL, "s_flbit_i32_b64 s24, s[22:23]", { 0, 1, 0 }, 63 },
    { ON_ALL, "s_ff1_i32_b64 s24, s[22:23]", { 0, 0, 2 }, 33 },
    { ON_ALL, "s_flbit_i32 s24, s21", { ALL_ONES }, ALL_ONES },
    { ON_ALL, "s_bcnt1_i32_b64 s24, -1", { 0 }, 64 },
    { ON_ALL, "s_bcnt1_i32_b64 s24, 0xffff0000", { 0 }, 16 },
    { ON_ALL, "s_mov_b64 s[22:23], 1.0; settle; s_mov_b32 s24, s23", { 0 }, 0x3ff00000 },
    { ON_ALL, "s_brev_b32 s24, 1", { 0 }, MINUS },
    { ON_ALL, "s_wqm_b32 s24, s21", { 0x802 }, 0xf0f },
    { ON_ALL, "s_mov_b32 s24, s21; s_bitset0_b32 s24, 33", { 7 }, 5 },
    { ON_ALL, "s_mov_b32 m0, 2; s_nop 0; s_movrels_b32 s24, s21", { 1, 2, 3 }, 3 },
    { ON_ALL, "s_quadmask_b32 s24, s21", { 0x80000210 }, 0x86 },
    { FROM_9,
      "s_bitreplicate_b64_b32 s[22:23], s21; settle; s_mov_b32 s24, s23",
      { 0x8005ffff },
      0xc0000033 },
    { FROM_9,
      "s_call_b64 s[26:27], callee; s_branch done; callee: s_mov_b32 s24, 5;"
      "s_setpc_b64 s[26:27]; done:",
      { 0 },
      5 },
    { ON_9 | ON_10 | ON_11, "s_getpc_b64 s[24:25]; s_mov_b32 s24, s25", { 0 }, 0xffff8001 },
    { ON_12, "s_getpc_b64 s[24:25]; s_mov_b32 s24, s25", { 0 }, 0x8001 },
    { FROM_9, "s_mov_b64 s[24:25], src_shared_base; s_mov_b32 s24, s25", { 0 }, 0x20000000 },
    { FROM_9, "s_mov_b64 s[24:25], src_private_base; s_mov_b32 s24, s25", { 0 }, 0x10000000 },
    { ON_9 | ON_10, "s_getreg_b32 s24, hwreg(15)", { 0 }, 0x20001000 },
    { FROM_9, "s_mul_hi_i32 s24, s21, s22", { MINUS, 2 }, ALL_ONES },
    { FROM_9, "s_lshl2_add_u32 s24, s21, s22" SCC, { TWO, 0 }, 1 },
    { FROM_9, "s_pack_lh_b32_b16 s24, s21, s22", { 0x11112222, 0x33334444 }, 0x33332222 },
    { ON_12, "s_mul_u64 s[22:23], s[22:23], 4; settle; s_mov_b32 s24, s23", { 0, MINUS, 1 }, 6 },
    { ON_12, "s_mov_b32 s24, s23; s_fmac_f32 s24, s21, s22", { TWO, HALF, ONE }, TWO },
    { ON_12, "s_cmp_nlt_f32 s21, s22" SCC, { QUIET_NAN, ONE }, 1 },
    { ON_12, "s_cvt_i32_f32 s24, s21", { MINUS | TWO }, (uint32_t)-2 },
    { ON_12, "s_cvt_f16_f32 s24, s21", { ONE }, 0x3c00 },
    { ON_12, "v_s_rcp_f32 s24, -s21", { TWO }, MINUS | HALF },
};

static void run_cases(const struct alu_case *cases, size_t count, const char *epilogue,
                      uint32_t flipped_in_rsrc1)
{
    struct rig *rig;

    for (const struct alu_case *c = cases; c < cases + count; c++) {
        FOR_EACH_RIG (rig, c->generations) {
            *rig_register(rig, RSRC1) ^= flipped_in_rsrc1;
            rig_load(
                rig,
                "s_mov_b32 s21, %u; s_mov_b32 s22, %u; s_mov_b32 s23, %u; v_mov_b32 v1, s21;"
                "v_mov_b32 v2, s22; v_mov_b32 v3, s23; v_mov_b32 v4, 0xaaaabbbb; %s; %s; put v4",
                c->inputs[0], c->inputs[1], c->inputs[2], c->code, epilogue);
            expect_done(rig);
            for (size_t lane = 0; lane < 64; lane++)
                expect_dword(rig, c->code, rig->output[lane], c->want);
        }
    }
}

static void test_integer_instructions(void **state)
{
    (void)state;
    run_cases(integer_cases, LENGTH(integer_cases), "", 0);
}

static void test_float_instructions(void **state)
{
    (void)state;
    run_cases(float_cases, LENGTH(float_cases), "", 0);
}

static void test_dot_products(void **state)
{
    (void)state;
    run_cases(dot_cases, LENGTH(dot_cases), "", 0);
}

static void test_16_bit_instructions(void **state)
{
    (void)state;
    run_cases(half_cases, LENGTH(half_cases), "", 0);
}

static void test_wide_and_accumulation_registers(void **state)
{
    (void)state;
    run_cases(wide_cases, LENGTH(wide_cases), "", 0);
}

static void test_flushed_denormals(void **state)
{
    (void)state;
    run_cases(flushing_cases, LENGTH(flushing_cases), "", RSRC1_F32_DENORMALS);
}

static void test_ieee_mode(void **state)
{
    (void)state;
    run_cases(ieee_cases, LENGTH(ieee_cases), "", RSRC1_IEEE);
}

static void test_scalar_instructions(void **state)
{
    (void)state;
    run_cases(scalar_cases, LENGTH(scalar_cases), "v_mov_b32 v4, s24", 0);
}

int run_alu_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_integer_instructions),
        cmocka_unit_test(test_float_instructions),
        cmocka_unit_test(test_flushed_denormals),
        cmocka_unit_test(test_ieee_mode),
        cmocka_unit_test(test_scalar_instructions),
        cmocka_unit_test(test_dot_products),
        cmocka_unit_test(test_16_bit_instructions),
        cmocka_unit_test(test_wide_and_accumulation_registers),
    };
    return cmocka_run_group_tests_name("alu", tests, NULL, NULL);
}
