#include "builtins.h"

/* clang-format off */
#define ROW_PRODUCTS_2(dot) dot " out0.x, in0, in1\n" dot " out0.y, in0, in2\n"
#define ROW_PRODUCTS_3(dot) ROW_PRODUCTS_2(dot) dot " out0.z, in0, in3\n"
#define ROW_PRODUCTS_4(dot) ROW_PRODUCTS_3(dot) dot " out0.w, in0, in4\n"

#define COLUMN(out, lane)                                                                          \
    "mov " out ".x, in0." lane "\n" "mov " out ".y, in1." lane "\n"                                \
    "mov " out ".z, in2." lane "\n" "mov " out ".w, in3." lane "\n"

/* Four of the 2x2 determinants of two rows. */
#define MINORS(to, top, bottom, left, right)                                                       \
    "mul_ieee r9, " top "." right ", " bottom "." left "\n"                                        \
    "mul_ieee " to ", " top "." left ", " bottom "." right "\n"                                    \
    "sub " to ", " to ", r9\n"

const struct builtin builtins[IL_BUILTIN_COUNT] = {
    [IL_BUILTIN_TRANSPOSE] = { 4, { 4 }, 4,
        COLUMN("out0", "x") COLUMN("out1", "y") COLUMN("out2", "z") COLUMN("out3", "w") },

    /* Laplace's expansion by the first two rows; the order of columns carries the signs. */
    [IL_BUILTIN_DET] = { 1, { 4 }, 4,
        MINORS("r0", "in0", "in1", "xxxx", "yzww") MINORS("r1", "in2", "in3", "zwyy", "wyzz")
        MINORS("r2", "in2", "in3", "xxxx", "yzww") MINORS("r3", "in0", "in1", "zwyy", "wyzz")
        "dp3_ieee r0, r0, r1\n"
        "dp3_ieee r2, r2, r3\n"
        "add out0, r0, r2\n" },

    [IL_BUILTIN_LIT] = { 1, { 1 }, 4,
        "dcl_literal l0, -128.0, 128.0, 0, 0\n"
        "lt r0, l0.z, in0\n"
        "iand r0.y, r0.x, r0.y\n"
        "clamp r1.x, in0.w, l0.x, l0.y\n"
        "pow r1.x, in0.y, r1.x\n"
        "iand out0.1y_1, r0.x, in0.x\n"
        "iand out0.z, r0.y, r1.x\n" },

    [IL_BUILTIN_REFLECT] = { 1, { 1, 1 }, 4,
        "dp4_ieee_x2 r0, in0, in1\n"
        "mul_ieee r0, r0, in1\n"
        "sub out0, in0, r0\n" },

    [IL_BUILTIN_REFLECT_NORMALIZE] = { 1, { 1, 1 }, 4,
        "dp4_ieee_x2 r0, in0, in1\n"
        "mul_ieee r0, r0, in1\n"
        "dp4_ieee r1, in1, in1\n"
        "mul_ieee r1, r1, in0\n"
        "sub out0, r1, r0\n" },

    [IL_BUILTIN_FACEFORWARD] = { 1, { 1, 1, 1 }, 4,
        "dp4_ieee r0, in0, in1\n"
        "mul_ieee out0, in2, r0_sign\n" },

    [IL_BUILTIN_KILL] = { 0, { 1 }, 0,
        "lt r0, in0, in0.0\n"
        "ior r0.xy, r0.xy, r0.zw\n"
        "ior r0.x, r0.x, r0.y\n"
        "discard_logicalnz r0.x\n" },

    [IL_BUILTIN_FTOI_FLR] = { 1, { 1 }, 4, "flr r0, in0\n" "ftoi out0, r0\n" },
    [IL_BUILTIN_FTOI_RPI] = { 1, { 1 }, 4, "rnd r0, in0\n" "ftoi out0, r0\n" },

    [IL_BUILTIN_MMUL_4X4] = { 1, { 1, 4 }, 4, ROW_PRODUCTS_4("dp4") },
    [IL_BUILTIN_MMUL_4X3] = { 1, { 1, 3 }, 3, ROW_PRODUCTS_3("dp4") },
    [IL_BUILTIN_MMUL_3X4] = { 1, { 1, 4 }, 4, ROW_PRODUCTS_4("dp3") },
    [IL_BUILTIN_MMUL_3X3] = { 1, { 1, 3 }, 3, ROW_PRODUCTS_3("dp3") },
    [IL_BUILTIN_MMUL_3X2] = { 1, { 1, 2 }, 2, ROW_PRODUCTS_2("dp3") },
};
/* clang-format on */
