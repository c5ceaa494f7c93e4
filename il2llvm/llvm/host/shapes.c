/*
 * Which values are the same in all lanes of a pack or rise evenly across them, and which control
 * flow can part the lanes. Each depends on the other, so the analysis starts by hoping for the best
 * and passes over the program until nothing more is lost.
 */
#include "plan.h"

enum {
    MAX_ALIGNMENT = 16,
    WORD_BITS = 32,
    /* Real kernels settle in a few passes. After this many, every variable is taken to vary. */
    MAX_HOPEFUL_PASSES = 40,
};

static const struct shape varying = { .is_known = true, .is_varying = true };

static struct shape even(uint32_t stride, uint32_t alignment)
{
    return (struct shape){
        .is_known = true,
        .stride = stride,
        .alignment = (uint8_t)min_u32(alignment, MAX_ALIGNMENT),
    };
}

static uint32_t low_zeros(uint32_t value)
{
    return value ? (uint32_t)__builtin_ctz(value) : WORD_BITS;
}

static struct shape shape_of(const struct plan *plan, scalar_value value)
{
    const struct scalar_instruction *instruction = &plan->program->code[value];

    if (!value)
        return even(0, MAX_ALIGNMENT);
    if (instruction->op == SCALAR_CONSTANT)
        return even(0, low_zeros((uint32_t)instruction->immediate));
    return plan->instructions[value].shape;
}

/* ---- Values ---- */

static struct shape shape_of_input(const struct plan *plan, const struct scalar_instruction *input)
{
    const uint32_t *size = plan->program->group_size;
    struct shape consecutive = even(
        1, plan->packs == 1 && input->op != SCALAR_PIXEL ? MAX_ALIGNMENT : low_zeros(plan->width));

    if (input->op == SCALAR_LOCAL_FLAT_ID)
        return consecutive;
    if (input->op == SCALAR_PIXEL)
        return input->immediate == 0 ? consecutive : even(0, 0);
    if (input->op != SCALAR_LOCAL_ID)
        return even(0, 0);
    if (size[0] % plan->width == 0 || size[0] == plan->group_threads)
        return input->immediate == 0 ? consecutive : even(0, 0);
    return input->immediate == 2 && size[0] * size[1] % plan->width == 0 ? even(0, 0) : varying;
}

/*
 * The bits in which the lanes differ, if the base has none of them set, so that the lanes of a pack
 * lie in one aligned block. Otherwise all bits.
 */
static uint32_t lane_bits(const struct plan *plan, struct shape shape)
{
    uint64_t reach = (uint64_t)shape.stride * (plan->width - 1);

    if (reach >> shape.alignment)
        return UINT32_MAX;
    return reach ? UINT32_MAX >> __builtin_clz((uint32_t)reach) : 0;
}

/* Whether no multiple of 2^alignment falls between two lanes. */
static bool stays_in_block(const struct plan *plan, struct shape shape, uint32_t alignment)
{
    return alignment < WORD_BITS && !(lane_bits(plan, shape) >> alignment);
}

static struct shape shape_with_constant(const struct plan *plan, uint8_t op, struct shape a,
                                        uint32_t constant)
{
    uint32_t bits = lane_bits(plan, a);
    uint32_t count = constant % WORD_BITS;
    uint32_t zeros = low_zeros(constant);

    switch (op) {
    case SCALAR_MUL:
        return even(a.stride * constant, a.alignment + zeros);
    case SCALAR_SHL:
        return even(a.stride << count, a.alignment + count);
    case SCALAR_AND:
        if (bits & constant && bits & ~constant && !shape_rounds_down(a.stride, constant))
            return varying;
        return even(bits & constant ? a.stride : 0, max_u32(a.alignment, zeros));
    case SCALAR_LSHR:
    case SCALAR_ASHR:
        if (stays_in_block(plan, a, count))
            return even(0, 0);
        if (bits != UINT32_MAX && low_zeros(a.stride) >= count)
            return even(a.stride >> count, a.alignment - count);
        return varying;
    case SCALAR_UDIV:
        return stays_in_block(plan, a, zeros) ? even(0, 0) : varying;
    case SCALAR_UREM:
        return stays_in_block(plan, a, zeros) ? even(a.stride, min_u32(a.alignment, zeros))
                                              : varying;
    default:
        return varying;
    }
}

/* For two I32 operands that do not vary. Whatever the shape, the base is the result for lane 0. */
static struct shape shape_of_pair(const struct plan *plan,
                                  const struct scalar_instruction *instruction)
{
    const struct scalar_instruction *left = &plan->program->code[instruction->operands[0]];
    const struct scalar_instruction *right = &plan->program->code[instruction->operands[1]];
    struct shape a = shape_of(plan, instruction->operands[0]);
    struct shape b = shape_of(plan, instruction->operands[1]);
    uint32_t alignment = min_u32(a.alignment, b.alignment);

    switch (instruction->op) {
    case SCALAR_ADD:
        return even(a.stride + b.stride, alignment);
    case SCALAR_SUB:
        return even(a.stride - b.stride, alignment);
    case SCALAR_OR:
        if ((a.stride && b.stride) || !stays_in_block(plan, a.stride ? a : b, alignment))
            return varying;
        return even(a.stride + b.stride, alignment);
    case SCALAR_SLT:
    case SCALAR_SGE:
    case SCALAR_ULT:
    case SCALAR_UGE:
        return !b.stride && stays_in_block(plan, a, b.alignment) ? even(0, 0) : varying;
    default:
        break;
    }
    if (right->op == SCALAR_CONSTANT)
        return shape_with_constant(plan, instruction->op, a, (uint32_t)right->immediate);
    if (instruction->op != SCALAR_MUL && instruction->op != SCALAR_AND)
        return varying;
    if (left->op == SCALAR_CONSTANT)
        return shape_with_constant(plan, instruction->op, b, (uint32_t)left->immediate);
    if (instruction->op == SCALAR_MUL && !a.stride && !b.stride)
        return even(0, (uint32_t)a.alignment + b.alignment);
    return varying;
}

static struct shape shape_of_function(const struct plan *plan,
                                      const struct scalar_instruction *instruction)
{
    bool is_uniform = true;

    for (size_t i = 0; i < SCALAR_MAX_OPERANDS; i++) {
        struct shape operand = shape_of(plan, instruction->operands[i]);
        if (operand.is_varying)
            return varying;
        is_uniform &= !operand.stride;
    }

    struct shape shape = varying;
    if (scalar_ops[instruction->op].operands == 2 &&
        plan->program->code[instruction->operands[0]].type == SCALAR_I32)
        shape = shape_of_pair(plan, instruction);
    return shape.is_varying && is_uniform ? even(0, 0) : shape;
}

static struct shape shape_of_result(const struct plan *plan, uint32_t at)
{
    const struct scalar_instruction *instruction = &plan->program->code[at];

    switch (instruction->op) {
    case SCALAR_CONSTANT:
        return shape_of(plan, at);
    case SCALAR_GET:
        return plan->variables[instruction->object].shape;
    case SCALAR_QUAD_READ:
    case SCALAR_ATOMIC:
        return varying;
    case SCALAR_LOAD:
    case SCALAR_LOAD_NARROW:
        if (instruction->space == SCALAR_SPACE_PRIVATE)
            return varying;
        break;
    default:
        break;
    }
    if (scalar_ops[instruction->op].class == SCALAR_INPUT)
        return shape_of_input(plan, instruction);
    return shape_of_function(plan, instruction);
}

/* ---- Control flow and variables. Each function says whether it changed anything. ---- */

static bool raise_flag(bool *flag)
{
    bool was_raised = *flag;

    *flag = true;
    return !was_raised;
}

static bool visit_break(struct plan *plan, uint32_t at)
{
    struct instruction_plan *plans = plan->instructions;
    uint32_t target = plan->program->code[at].object;

    for (uint32_t region = plans[at].region; region != target; region = plans[region].region)
        plans[at].diverges |= plans[region].diverges;
    if (!plans[at].diverges)
        return false;
    for (uint32_t region = plans[at].region; region != target; region = plans[region].region)
        plans[region].has_escape = true;
    return raise_flag(&plans[target].diverges);
}

/* The first position after `at` at which lanes that wait there may join in again. */
static uint32_t next_reunion(const struct plan *plan, uint32_t at)
{
    uint32_t region = plan->instructions[at].region;

    while (region && !plan->instructions[region].diverges)
        region = plan->instructions[region].region;
    if (region && plan->program->code[region].object > at)
        return plan->program->code[region].object;
    return plan->instructions[region].end;
}

static bool visit_set(struct plan *plan, uint32_t at)
{
    const struct scalar_instruction *instruction = &plan->program->code[at];
    struct variable_plan *variable = &plan->variables[instruction->object];
    struct shape old = variable->shape;
    struct shape new = shape_of(plan, instruction->operands[0]);

    plan->instructions[at].diverges =
        at != variable->first_set && next_reunion(plan, at) < variable->lifetime.end;
    if (old.is_varying)
        return false;
    if (plan->instructions[at].diverges || new.is_varying ||
        (old.is_known && old.stride != new.stride))
        variable->shape = varying;
    else if (!old.is_known || new.alignment < old.alignment)
        variable->shape = new;
    else
        return false;
    return true;
}

static bool visit_all(struct plan *plan)
{
    bool changed = false;

    for (uint32_t at = 1; at < plan->program->length; at++) {
        const struct scalar_instruction *instruction = &plan->program->code[at];
        if (instruction->op == SCALAR_SET)
            changed |= visit_set(plan, at);
        else if (instruction->op == SCALAR_BREAK)
            changed |= visit_break(plan, at);
        else if (instruction->op != SCALAR_IF)
            plan->instructions[at].shape = shape_of_result(plan, at);
        else if (shape_of(plan, instruction->operands[0]).is_varying)
            changed |= raise_flag(&plan->instructions[at].diverges);
    }
    return changed;
}

static void reset_variables(struct plan *plan, struct shape shape)
{
    for (uint32_t i = 0; i < plan->program->variable_count; i++)
        plan->variables[i].shape = shape;
}

void plan_find_shapes(struct plan *plan)
{
    for (uint32_t at = 1; at < plan->program->length; at++) {
        plan->instructions[at].diverges = false;
        plan->instructions[at].has_escape = false;
    }
    reset_variables(plan, (struct shape){ 0 });
    for (uint32_t passes = 1; visit_all(plan); passes++) {
        if (passes == MAX_HOPEFUL_PASSES)
            reset_variables(plan, varying);
    }
}
