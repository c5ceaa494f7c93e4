/*
 * Calls to the driver's services. They go through a gate that keeps every register, so that a call
 * which is seldom made costs the code around it nothing.
 */
#include "emitter.h"

enum {
    SERVICE_PARAMETERS = 5,
    GATE_PARAMETERS = SERVICE_PARAMETERS + 1, /* The service comes last. */
};

static LLVMValueRef build_gate(struct emitter *e)
{
    LLVMTypeRef parameters[GATE_PARAMETERS] = {
        e->pointer, e->pointer, e->pointer, e->i64, e->pointer, e->pointer,
    };
    LLVMValueRef gate = host_add_function(e, "gate", parameters, GATE_PARAMETERS);
    LLVMTypeRef service_type = LLVMFunctionType(LLVMVoidTypeInContext(e->unit->context), parameters,
                                                SERVICE_PARAMETERS, false);
    LLVMBasicBlockRef back =
        host_visit(e, LLVMAppendBasicBlockInContext(e->unit->context, gate, ""));
    LLVMValueRef arguments[GATE_PARAMETERS];

    LLVMSetFunctionCallConv(gate, LLVMPreserveAllCallConv);
    if (e->target->is_x86 && e->target->has_fma) {
        /* The services are SSE code, which is slow while the upper halves are in use. Left to
         * itself, LLVM would also clear them on the way out, after it has restored them. */
        unit_add_text_attribute(e->unit, gate, "target-features", "-vzeroupper");
        unit_call(e->unit, "llvm.x86.avx.vzeroupper", NULL, 0, NULL, 0);
    }
    LLVMGetParams(gate, arguments);
    LLVMBuildCall2(e->builder, service_type, arguments[SERVICE_PARAMETERS], arguments,
                   SERVICE_PARAMETERS, "");
    LLVMBuildRetVoid(e->builder);
    host_visit(e, back);
    return gate;
}

static LLVMValueRef site_constant(struct emitter *e, struct abi_host_site site)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext2(e->unit->context, (const char *)&site, sizeof(site), true);
    LLVMValueRef global = LLVMAddGlobal(e->unit->module, LLVMTypeOf(bytes), "site");

    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, _Alignof(struct abi_host_site));
    return global;
}

static LLVMValueRef active_bits(struct emitter *e, LLVMValueRef mask)
{
    LLVMTypeRef type = LLVMIntTypeInContext(e->unit->context, e->width);
    LLVMValueRef bits = LLVMBuildBitCast(e->builder, host_conditions_of(e, mask), type, "");

    return LLVMBuildZExtOrBitCast(e->builder, bits, e->i64, "");
}

void host_call_service(struct emitter *e, enum abi_host_service_id service,
                       struct abi_host_site site, LLVMValueRef descriptor, LLVMValueRef indices,
                       LLVMValueRef active, LLVMValueRef data)
{
    if (!e->service_gate)
        e->service_gate = build_gate(e);
    if (indices)
        host_store(e, indices, e->service_indices);

    LLVMValueRef services = host_load(
        e, e->pointer, host_offset(e, e->launch, offsetof(struct abi_host_launch, services)));
    LLVMValueRef arguments[GATE_PARAMETERS] = {
        site_constant(e, site),
        descriptor ? descriptor : LLVMConstNull(e->pointer),
        e->service_indices,
        active ? active_bits(e, active) : host_i64(e, 1),
        data,
        host_load(e, e->pointer, host_offset(e, services, service * sizeof(void *))),
    };
    LLVMValueRef call = LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(e->service_gate),
                                       e->service_gate, arguments, GATE_PARAMETERS, "");
    LLVMSetInstructionCallConv(call, LLVMPreserveAllCallConv);
}

LLVMValueRef host_read_clock(struct emitter *e)
{
    host_call_service(e, ABI_HOST_CLOCK, (struct abi_host_site){ 0 }, NULL, NULL, NULL,
                      e->service_data);
    return host_load(e, e->i64, e->service_data);
}
