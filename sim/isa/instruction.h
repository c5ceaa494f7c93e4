/* An instruction as it is kept between decoding and running. */
#ifndef SIM_ISA_INSTRUCTION_H
#define SIM_ISA_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

/* Scalar registers are numbered as gfx9 encodes them, followed by those that it does not. */
enum {
    SGPR_GENERAL_COUNT = 106,
    SGPR_VCC = 106,
    SGPR_TTMP = 108,
    SGPR_M0 = 124,
    SGPR_EXEC = 126,
    SGPR_TRACKED_COUNT = 128, /* Those that a load can write. */
    SGPR_FLAT_SCRATCH = 128,
    SGPR_SCC = 130,  /* 0 or 1, in a pair so that it can be read as 64 bits. */
    SGPR_SINK = 132, /* Takes what is written to `null`. */
    SGPR_COUNT = 134,
};

/* CDNA's accumulation registers are kept as further VGPRs, wherever the hardware puts them. */
enum {
    VGPR_COUNT = 256,
    FIRST_AGPR = VGPR_COUNT,
    VECTOR_REGISTER_COUNT = 2 * VGPR_COUNT
};

enum {
    MAX_INSTRUCTION_WORDS = 3,
    MAX_SOURCES = 4
};

/* A bit for each tracked SGPR, then one for each VGPR and AGPR. */
enum {
    REGISTER_SET_WORDS = (SGPR_TRACKED_COUNT + VECTOR_REGISTER_COUNT) / 64
};

struct register_set {
    uint64_t words[REGISTER_SET_WORDS];
};

enum value_type {
    TYPE_NONE,
    TYPE_U16,
    TYPE_I16,
    TYPE_BF16,
    TYPE_F16,
    TYPE_BF16_PAIR,
    TYPE_F16_PAIR,
    TYPE_U32,
    TYPE_I32,
    TYPE_F32,
    TYPE_U64,
    TYPE_I64,
    TYPE_F64,
};

static inline bool is_16_bit(enum value_type type)
{
    return type >= TYPE_U16 && type <= TYPE_F16;
}

static inline bool is_64_bit(enum value_type type)
{
    return type >= TYPE_U64;
}

static inline bool is_float(enum value_type type)
{
    return type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64;
}

enum operand_kind {
    OPERAND_NONE, /* Absent, or `off`. Reads as 0. */
    OPERAND_VGPR,
    OPERAND_SGPR,
    OPERAND_CONSTANT,
    /* These become one of the above once the operand's type is known. */
    OPERAND_NULL,
    OPERAND_LITERAL,
    OPERAND_REAL,
};

enum part {
    PART_DWORD,
    PART_BYTE_0,
    PART_BYTE_1,
    PART_BYTE_2,
    PART_BYTE_3,
    PART_LOW,
    PART_HIGH
};

enum operand_modifier {
    MODIFIER_NEG = 1,
    MODIFIER_ABS = 2,
    MODIFIER_SEXT = 4,
    MODIFIER_FROM_HALF = 8, /* Mixed precision: the part is an f16 to be widened. */
    /* For a pair of 16-bit values, in which MODIFIER_NEG is for the upper one. */
    MODIFIER_LOW_TAKES_HIGH = 16,
    MODIFIER_HIGH_TAKES_LOW = 32,
    MODIFIER_NEG_LOW = 64,
};

struct operand {
    uint64_t value;    /* Of a constant. */
    uint16_t index;    /* Of the first register. */
    uint8_t count;     /* Of registers. */
    uint8_t kind;      /* enum operand_kind */
    uint8_t type;      /* enum value_type */
    uint8_t part;      /* enum part */
    uint8_t modifiers; /* enum operand_modifier */
    bool is_literal;   /* A constant that is in a word of its own. */
};

/* What happens to the rest of a register when only a part is written. */
enum unused_bits {
    UNUSED_PAD,
    UNUSED_SEXT,
    UNUSED_PRESERVE
};

/* Data-parallel primitives: the first source comes from another lane. */
struct dpp {
    const struct dpp_pattern *pattern; /* NULL without DPP. */
    uint32_t argument;
    uint8_t row_mask, bank_mask;
    bool zero_fills;     /* BOUND_CTRL: a lane with no source reads 0 instead of being skipped. */
    bool reads_inactive; /* FI */
};

struct vector_form {
    const struct vector_op *op;
    struct dpp dpp;
    float output_scale; /* OMOD; 0 without. */
    bool clamps;
    bool writes_exec;    /* v_cmpx */
    bool is_plain;       /* No DPP, and the result is stored as it is. */
    uint8_t unused_bits; /* enum unused_bits */
    uint8_t variant;     /* See struct lanes. */
    /* The upper half of a packed operation: a bit for each source. */
    uint8_t high_takes_high, high_negates;
};

/* D = A * B + C, for each of several blocks. D and C are square. */
struct matrix_form {
    const struct element *factors[2], *sum;
    uint8_t side, depth, blocks; /* A has `side` rows of `depth` elements. */
    uint8_t lane_elements;       /* Of A, or of B, that one lane holds. */
    uint8_t passes;              /* Of four cycles each, that an MFMA takes. */
    uint8_t sharing_blocks, shared_block, lane_pattern; /* 2 to the CBSZ, ABID and BLGP. */
    uint8_t neg_lo, neg_hi;                             /* A bit for each source. */
    bool uses_high_halves, clamps;
};

/* Sources of a memory instruction. */
enum {
    SOURCE_ADDRESS,
    SOURCE_DATA,
    SOURCE_BASE,
    SOURCE_OFFSET,
    SOURCE_DATA_2 = SOURCE_BASE
};

struct memory_form {
    const struct transfer *transfer; /* NULL for an atomic. */
    const struct atomic *atomic;
    int32_t offset, second_offset;
    uint8_t size; /* Bytes for each lane; 0 if a format decides. */
    uint8_t path; /* enum isa_path */
    uint8_t format;
    bool stores, has_format, has_index, has_offset;
};

/* A bit for each hazard rule. */
__extension__ typedef unsigned __int128 rule_set;

struct wave;
struct instruction;
typedef void instruction_handler(struct wave *wave, const struct instruction *instruction);

struct instruction {
    struct register_set touched; /* Registers that no load may still be writing. */
    instruction_handler *run;
    instruction_handler *run_unshared; /* What `run` wraps, once the target was a shared VGPR. */
    struct operand target;
    struct operand mask_target; /* Takes a bit from each lane: a comparison or a carry. */
    struct operand sources[MAX_SOURCES];
    union {
        struct vector_form vector;
        struct memory_form memory;
        struct matrix_form matrix;
        const struct scalar_op *scalar;
        uint32_t immediate;
    };
    uint64_t classes;          /* A bit for each enum instruction_class. */
    rule_set reported_hazards; /* So that a loop reports each once, */
    rule_set noted_hazards;    /* and a note does not hide a violation on another path. */
    uint64_t address;
    uint32_t words[MAX_INSTRUCTION_WORDS];
    uint8_t size; /* In bytes. */
    bool ends_block;
    bool also_writes_exec; /* Besides its targets. */
    uint8_t sgprs_needed, special_sgprs_needed;
    uint16_t vgprs_needed, agprs_needed;
    uint16_t mnemonic; /* Its place in the counts. */
};

#endif
