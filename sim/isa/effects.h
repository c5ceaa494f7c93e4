/* What the hazard rules ask about an instruction: what kind it is, and how it uses registers. */
#ifndef SIM_ISA_EFFECTS_H
#define SIM_ISA_EFFECTS_H

#include "syntax.h"

/* An instruction belongs to several classes. A set of them has the bit CLASS(name) for each. */
enum instruction_class {
    CLASS_ANY,
    /* The unit that runs it. */
    CLASS_VALU,
    CLASS_SALU, /* Without branches, waits and the rest of program control. */
    CLASS_SMEM,
    CLASS_VMEM, /* Buffer, flat, global and scratch. */
    CLASS_LDS,
    /* Kinds of vector ALU instruction. */
    CLASS_VALU_BUT_NOP,
    CLASS_VALU_TO_SGPR,
    CLASS_CARRY_OUT, /* It writes a lane mask besides its result. */
    CLASS_TRANSCENDENTAL,
    CLASS_DPP,
    CLASS_LANE_ACCESS,
    CLASS_PERMLANE,
    CLASS_DIV_FMAS,
    CLASS_FMA_F64,
    CLASS_DOT,
    CLASS_PARTIAL_WRITE, /* SDWA or OP_SEL moves the result within its register. */
    CLASS_VALU_BUT_TRANSCENDENTAL,
    CLASS_VALU_BUT_MATRIX,
    CLASS_VALU_BUT_PRODUCTS, /* Neither a matrix product nor a dot product. */
    CLASS_AGPR_READ,
    CLASS_AGPR_WRITE,
    /* Matrix products. An MFMA is of one of the last four, by the unit that runs it. */
    CLASS_WMMA,
    CLASS_XDL,
    CLASS_SGEMM, /* With f32 factors, on gfx942. */
    CLASS_DGEMM_4,
    CLASS_DGEMM_16,
    /* Kinds of scalar instruction. */
    CLASS_SALU_TO_EXEC,
    CLASS_SETREG,
    CLASS_GETREG,
    CLASS_MOVREL,
    CLASS_DENORM_MODE,
    CLASS_BRANCH,
    CLASS_CALL_OR_RETURN,
    CLASS_DEALLOC_VGPRS,
    CLASS_NOT_S_NOP,
    /* Kinds of vector memory instruction. */
    CLASS_VMEM_BUT_FLAT,
    CLASS_LOAD,
    CLASS_STORE,      /* Or an atomic that returns nothing. */
    CLASS_WIDE_STORE, /* Of more than 64 bits, with no offset in an SGPR. */
    CLASS_FLOAT_ATOMIC,
    /* Waits for memory: any, and those for a counter to reach 0. */
    CLASS_WAITCNT,
    CLASS_VMCNT_0,
    CLASS_VSCNT_0,
    CLASS_LGKMCNT_0,
    /* Those that wait for a dependency counter to reach 0, by a field or by their nature. */
    CLASS_VA_VDST_0,
    CLASS_VA_SDST_0,
    CLASS_VA_VCC_0,
    CLASS_SA_SDST_0,
    CLASS_VM_VSRC_0,
};

#define CLASS(name) (UINT64_C(1) << CLASS_##name)
#define DGEMM_CLASSES (CLASS(DGEMM_4) | CLASS(DGEMM_16))
#define MFMA_CLASSES (CLASS(XDL) | CLASS(SGEMM) | DGEMM_CLASSES)

/* The ways in which an instruction uses a register. */
enum role {
    ROLE_NONE,
    ROLE_READ, /* Every operand, but not the EXEC that masks a vector instruction. */
    ROLE_READ_OR_EXEC,
    ROLE_WRITTEN,
    ROLE_TARGET,        /* Written, and named in the instruction. */
    ROLE_FIRST_SOURCE,  /* That which DPP takes from other lanes. */
    ROLE_SECOND_SOURCE, /* The number of a lane, or the data of a store. */
    ROLE_LANE_MASK,     /* A condition or a carry. */
    ROLE_ADDEND,        /* The third source. */
    ROLE_NOT_CHAINED,   /* Of a matrix product, the factors; else all that is read or written. */
    ROLE_COUNT
};

struct effects {
    const struct instruction *instruction;
    uint64_t classes;
    unsigned wait_states; /* That it stands for. */
    struct register_set registers[ROLE_COUNT];
};

/* The classes of an instruction that has just been bound. */
uint64_t classify(const struct statement *statement, const struct instruction *instruction);

/* Describes the instruction at `first`, or both halves of a dual one. Returns how many it took. */
unsigned find_effects(const struct instruction *first, unsigned available, struct effects *effects);

#endif
