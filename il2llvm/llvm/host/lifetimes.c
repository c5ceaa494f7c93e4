/* Where each value and variable may still be needed, as one run of positions. */
#include "plan.h"

static void find_regions(struct plan *plan)
{
    const struct scalar_program *program = plan->program;
    uint32_t region = 0;
    uint32_t barriers = 0;
    uint32_t writes = 0;

    plan->instructions[0].end = program->length;
    for (uint32_t at = 1; at < program->length; at++) {
        uint8_t op = program->code[at].op;
        if (op == SCALAR_END) {
            plan->instructions[region].end = at;
            region = plan->instructions[region].region;
        }
        plan->instructions[at].region = region;
        plan->instructions[at].barriers = barriers;
        plan->instructions[at].writes = writes;
        barriers += op == SCALAR_BARRIER;
        writes += scalar_ops[op].class == SCALAR_EFFECT && op != SCALAR_SET;
        if (plan_opens_region(op))
            region = at;
    }
}

/* The last position at which something that lives from `begin` is needed for its use at `use`. */
static uint32_t needed_until(const struct plan *plan, uint32_t begin, uint32_t use)
{
    uint32_t until = use;

    for (uint32_t region = plan->instructions[use].region; region >= begin && region;
         region = plan->instructions[region].region) {
        if (plan->program->code[region].op == SCALAR_LOOP)
            until = plan->instructions[region].end;
    }
    return until;
}

static void find_value_lifetimes(struct plan *plan)
{
    for (uint32_t at = 1; at < plan->program->length; at++) {
        const struct scalar_instruction *instruction = &plan->program->code[at];
        plan->instructions[at].lifetime = (struct lifetime){ at, at };

        if (instruction->op == SCALAR_PART) {
            /* It is made together with its load. */
            struct instruction_plan *load = &plan->instructions[instruction->operands[0]];
            plan->instructions[at].lifetime.begin = instruction->operands[0];
            plan->instructions[at].next_part = load->next_part;
            load->next_part = at;
            continue;
        }
        for (size_t i = 0; i < SCALAR_MAX_OPERANDS; i++) {
            scalar_value operand = instruction->operands[i];
            struct lifetime *lifetime = &plan->instructions[operand].lifetime;
            if (operand && plan->program->code[operand].op != SCALAR_CONSTANT)
                lifetime->end = max_u32(lifetime->end, needed_until(plan, lifetime->begin, at));
        }
    }
}

/*
 * A variable's life lies within the innermost region that holds all its accesses. Even if that is a
 * loop, nothing is carried round it, since a SET comes before each GET on every path.
 */
static void widen_to_scope(struct plan *plan, uint32_t index)
{
    struct variable_plan *variable = &plan->variables[index];
    struct lifetime *lifetime = &variable->lifetime;

    variable->first_set = lifetime->begin;
    for (uint32_t region = plan->instructions[lifetime->begin].region;
         plan->instructions[region].end < lifetime->end;
         region = plan->instructions[region].region) {
        lifetime->begin = region;
        if (plan->program->code[region].op == SCALAR_LOOP)
            variable->first_set = 0;
    }
    lifetime->end = needed_until(plan, lifetime->begin, lifetime->end);
    variable->next_born = plan->instructions[lifetime->begin].first_born;
    plan->instructions[lifetime->begin].first_born = index + 1;
}

static void find_variable_lifetimes(struct plan *plan)
{
    const struct scalar_program *program = plan->program;

    for (uint32_t at = 1; at < program->length; at++) {
        if (program->code[at].op != SCALAR_GET && program->code[at].op != SCALAR_SET)
            continue;
        struct lifetime *lifetime = &plan->variables[program->code[at].object].lifetime;
        if (!lifetime->begin)
            lifetime->begin = at;
        lifetime->end = at;
    }
    for (uint32_t i = 0; i < program->variable_count; i++) {
        if (plan->variables[i].lifetime.begin)
            widen_to_scope(plan, i);
    }
}

bool plan_find_lifetimes(struct plan *plan, struct arena *arena)
{
    plan->instructions = ARENA_NEW(arena, struct instruction_plan, plan->program->length);
    plan->variables = ARENA_NEW(arena, struct variable_plan, plan->program->variable_count + 1);
    if (!plan->instructions || !plan->variables)
        return false;

    find_regions(plan);
    find_value_lifetimes(plan);
    find_variable_lifetimes(plan);
    return true;
}
