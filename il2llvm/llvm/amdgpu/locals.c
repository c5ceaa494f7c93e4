/* Accesses to LDS and to private arrays. The program has already checked their range. */
#include "emitter.h"

static const LLVMAtomicRMWBinOp atomic_operations[SCALAR_ATOMIC_COUNT] = {
    [SCALAR_ATOMIC_ADD] = LLVMAtomicRMWBinOpAdd,
    [SCALAR_ATOMIC_SUB] = LLVMAtomicRMWBinOpSub,
    [SCALAR_ATOMIC_SMIN] = LLVMAtomicRMWBinOpMin,
    [SCALAR_ATOMIC_SMAX] = LLVMAtomicRMWBinOpMax,
    [SCALAR_ATOMIC_UMIN] = LLVMAtomicRMWBinOpUMin,
    [SCALAR_ATOMIC_UMAX] = LLVMAtomicRMWBinOpUMax,
    [SCALAR_ATOMIC_AND] = LLVMAtomicRMWBinOpAnd,
    [SCALAR_ATOMIC_OR] = LLVMAtomicRMWBinOpOr,
    [SCALAR_ATOMIC_XOR] = LLVMAtomicRMWBinOpXor,
    [SCALAR_ATOMIC_EXCHANGE] = LLVMAtomicRMWBinOpXchg,
    [SCALAR_ATOMIC_INCREMENT] = LLVMAtomicRMWBinOpUIncWrap,
    [SCALAR_ATOMIC_DECREMENT] = LLVMAtomicRMWBinOpUDecWrap,
};

/* The address of a word of the access. */
static LLVMValueRef address_of(struct emitter *emitter,
                               const struct scalar_instruction *instruction, unsigned word)
{
    LLVMBuilderRef builder = emitter->builder;
    bool is_private = instruction->space == SCALAR_SPACE_PRIVATE;
    /* LLVM keeps a small array in registers only if it is indexed by whole words. */
    uint32_t item_bytes = is_private ? SCALAR_WORD_BYTES : 1;
    LLVMTypeRef item = LLVMIntTypeInContext(emitter->unit->context, 8 * item_bytes);
    uint64_t start = instruction->immediate + (uint64_t)word * SCALAR_WORD_BYTES;

    LLVMValueRef index = emitter->values[instruction->operands[0]];
    index =
        LLVMBuildNUWMul(builder, index, emit_u32(emitter, instruction->stride / item_bytes), "");
    index = LLVMBuildNUWAdd(builder, index, emit_u32(emitter, start / item_bytes), "");
    LLVMValueRef base = is_private ? emitter->arrays[instruction->object] : emitter->lds;
    return LLVMBuildInBoundsGEP2(builder, item, base, &index, 1, "");
}

/* The optimiser raises an alignment where it can prove a larger one. */
static LLVMValueRef aligned(LLVMValueRef access, unsigned bytes)
{
    LLVMSetAlignment(access, bytes);
    return access;
}

static void emit_words(struct emitter *emitter, const struct scalar_instruction *instruction,
                       LLVMValueRef words[SCALAR_LANES])
{
    LLVMBuilderRef builder = emitter->builder;

    for (unsigned lanes = instruction->lanes; lanes;) {
        unsigned offered = instruction->space == SCALAR_SPACE_PRIVATE ? lanes & -lanes : lanes;
        struct run run = emit_take_run(emitter, &offered);
        LLVMValueRef address = address_of(emitter, instruction, run.first);
        lanes &= ~0U << (run.first + run.count);

        if (instruction->op == SCALAR_STORE) {
            aligned(LLVMBuildStore(builder, emit_join(emitter, instruction, run), address),
                    SCALAR_WORD_BYTES);
        } else {
            LLVMValueRef load = LLVMBuildLoad2(builder, emit_run_type(emitter, run), address, "");
            emit_split(emitter, aligned(load, SCALAR_WORD_BYTES), run, words);
        }
    }
}

static LLVMValueRef emit_narrow(struct emitter *emitter,
                                const struct scalar_instruction *instruction)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef type = LLVMIntTypeInContext(emitter->unit->context, 8U * instruction->mode);
    LLVMValueRef address = address_of(emitter, instruction, 0);
    if (instruction->op == SCALAR_LOAD_NARROW)
        return LLVMBuildZExt(builder, LLVMBuildLoad2(builder, type, address, ""), emitter->i32, "");

    LLVMBuildStore(builder,
                   LLVMBuildTrunc(builder, emitter->values[instruction->operands[1]], type, ""),
                   address);
    return NULL;
}

static LLVMValueRef emit_atomic(struct emitter *emitter,
                                const struct scalar_instruction *instruction)
{
    const LLVMAtomicOrdering relaxed = LLVMAtomicOrderingMonotonic;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef address = address_of(emitter, instruction, 0);
    LLVMValueRef operand = emitter->values[instruction->operands[1]];
    if (instruction->mode != SCALAR_ATOMIC_COMPARE_EXCHANGE)
        return LLVMBuildAtomicRMW(builder, atomic_operations[instruction->mode], address, operand,
                                  relaxed, false);

    LLVMValueRef comparand = emitter->values[instruction->operands[2]];
    LLVMValueRef outcome =
        LLVMBuildAtomicCmpXchg(builder, address, comparand, operand, relaxed, relaxed, false);
    return LLVMBuildExtractValue(builder, outcome, 0, "");
}

LLVMValueRef emit_local_access(struct emitter *emitter,
                               const struct scalar_instruction *instruction,
                               LLVMValueRef words[SCALAR_LANES])
{
    enum scalar_op op = instruction->op;
    if (instruction->space == SCALAR_SPACE_GROUP) {
        bool writes = scalar_ops[op].class == SCALAR_EFFECT;
        bool reads = !writes || op == SCALAR_ATOMIC;
        emit_lockstep_order(emitter, (reads ? ABI_READ : 0) | (writes ? ABI_WRITE : 0));
    }

    if (op == SCALAR_ATOMIC)
        return emit_atomic(emitter, instruction);
    if (op == SCALAR_LOAD_NARROW || op == SCALAR_STORE_NARROW)
        return emit_narrow(emitter, instruction);
    emit_words(emitter, instruction, words);
    return NULL;
}
