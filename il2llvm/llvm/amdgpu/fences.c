/* Fences and barriers. */
#include "emitter.h"

#include <llvm-c/IRReader.h>

/*
 * LLVM-C 19 cannot name a scope, so fences are copied from these, which are in the order of
 * enum fence_kind. The tag that limits one to LDS was renamed after LLVM 19.
 */
static const char models[] = "define void @models() {\n"
                             "  fence syncscope(\"wavefront\") acq_rel\n"
                             "  fence syncscope(\"workgroup\") release, !mmra !0\n"
                             "  fence syncscope(\"workgroup\") acquire, !mmra !0\n"
                             "  fence syncscope(\"workgroup\") release\n"
                             "  fence syncscope(\"workgroup\") acquire\n"
                             "  fence syncscope(\"agent\") release\n"
                             "  fence syncscope(\"agent\") acquire\n"
                             "  ret void\n"
                             "}\n"
                             "!0 = !{!1, !2}\n"
                             "!1 = !{!\"amdgpu-as\", !\"local\"}\n"
                             "!2 = !{!\"amdgpu-synchronize-as\", !\"local\"}\n";

/* The context owns the module that holds them. */
static bool parse_models(struct emitter *emitter)
{
    struct unit *unit = emitter->unit;
    LLVMMemoryBufferRef text =
        LLVMCreateMemoryBufferWithMemoryRange(models, sizeof(models) - 1, "fences", true);
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(unit->context, text, &module, &message)) {
        failure_print(unit->failure, "this LLVM does not take recal's fences: %s", message);
        LLVMDisposeMessage(message);
        unit->has_error = true;
        return false;
    }

    LLVMValueRef model =
        LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetFirstFunction(module)));
    for (unsigned kind = 0; kind < FENCE_KIND_COUNT; kind++) {
        emitter->fences[kind] = model;
        model = LLVMGetNextInstruction(model);
    }
    return true;
}

static void insert_fence(struct emitter *emitter, enum fence_kind kind)
{
    if (emitter->fences[kind] || parse_models(emitter))
        LLVMInsertIntoBuilder(emitter->builder, LLVMInstructionClone(emitter->fences[kind]));
    emitter->unfenced_lds_accesses = 0;
}

/* The code generator sinks loads past a fence or a barrier, but not past what may be a store. */
static void hold_loads_back(struct emitter *emitter)
{
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(emitter->unit->context), NULL, 0, false);
    unit_assemble(emitter->unit, type, "", "~{memory}", NULL);
}

static bool reads_what_it_writes(const struct abi_interface *interface)
{
    for (uint32_t i = 0; i < interface->slot_count; i++) {
        if (interface->slots[i].access == (ABI_READ | ABI_WRITE))
            return true;
    }
    return false;
}

void emit_fence(struct emitter *emitter, const struct scalar_instruction *instruction)
{
    bool is_barrier = instruction->op == SCALAR_BARRIER;
    enum fence_kind release = FENCE_LDS_RELEASE;
    if (instruction->mode & SCALAR_FENCE_SLOTS)
        release = FENCE_DEVICE_RELEASE;
    else if (is_barrier && reads_what_it_writes(emitter->program->interface))
        release = FENCE_GROUP_RELEASE; /* A group may well talk through that slot. */

    hold_loads_back(emitter);
    insert_fence(emitter, release);
    unit_call(emitter->unit, is_barrier ? "llvm.amdgcn.s.barrier" : "llvm.amdgcn.wave.barrier",
              NULL, 0, NULL, 0);
    insert_fence(emitter, release + 1);
}

/*
 * Old programs pass data between the threads of a wavefront with no fence at all. The hardware
 * keeps a wave's LDS accesses in order, and this keeps LLVM from swapping a read and a write.
 */
void emit_lockstep_order(struct emitter *emitter, unsigned access)
{
    unsigned before = emitter->unfenced_lds_accesses;
    if (before && (before | access) == (ABI_READ | ABI_WRITE)) {
        if (before & ABI_READ)
            hold_loads_back(emitter);
        insert_fence(emitter, FENCE_WAVE);
    }
    emitter->unfenced_lds_accesses |= access;
}
