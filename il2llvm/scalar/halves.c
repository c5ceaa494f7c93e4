/*
 * IL keeps a double in two lanes. Left like that, a sum carried round a loop would be split and
 * joined on every turn. The rewrite here is right for any two variables, and the next round folds
 * away what it adds.
 */
#include "passes.h"

#include <errno.h>
#include <stdlib.h>

struct half {
    bool is_joined;
    bool is_high;
    uint32_t whole; /* The new variable. */
};

static bool find_pairs(const struct scalar_program *program, struct scalar_builder *builder,
                       struct half *halves)
{
    const struct scalar_instruction *code = program->code;
    bool found = false;

    for (uint32_t i = 1; i < program->length; i++) {
        const struct scalar_instruction *pack = &code[code[i].operands[0]];
        if (code[i].op != SCALAR_BITCAST || pack->op != SCALAR_PACK)
            continue;

        const struct scalar_instruction *low = &code[pack->operands[0]];
        const struct scalar_instruction *high = &code[pack->operands[1]];
        if (low->op != SCALAR_GET || high->op != SCALAR_GET || low->object == high->object ||
            halves[low->object].is_joined || halves[high->object].is_joined)
            continue;

        uint32_t whole = scalar_new_variable(builder, SCALAR_F64);
        halves[low->object] = (struct half){ .is_joined = true, .whole = whole };
        halves[high->object] = (struct half){ .is_joined = true, .is_high = true, .whole = whole };
        found = true;
    }
    return found;
}

static scalar_value get_half(struct scalar_builder *builder, uint32_t whole, bool is_high)
{
    scalar_value bits = scalar_as(builder, SCALAR_I64, scalar_get(builder, whole));
    return scalar_op1(builder, is_high ? SCALAR_HIGH : SCALAR_LOW, bits);
}

static void set_half(struct scalar_builder *builder, struct half half, scalar_value value)
{
    scalar_value other = get_half(builder, half.whole, !half.is_high);
    scalar_value low = half.is_high ? other : value;
    scalar_value high = half.is_high ? value : other;
    scalar_set(builder, half.whole, scalar_op2(builder, SCALAR_PACK, low, high));
}

static scalar_value rewrite(struct scalar_builder *builder, const struct scalar_instruction *old,
                            const struct half *halves, const scalar_value *values)
{
    bool is_variable = old->op == SCALAR_GET || old->op == SCALAR_SET;
    struct half half = is_variable ? halves[old->object] : (struct half){ 0 };
    builder->line = old->line;

    if (half.is_joined && old->op == SCALAR_GET)
        return get_half(builder, half.whole, half.is_high);

    if (half.is_joined)
        set_half(builder, half, values[old->operands[0]]);
    else if (old->op == SCALAR_ELSE)
        scalar_else(builder);
    else if (old->op == SCALAR_END)
        scalar_end(builder);
    else if (old->op == SCALAR_BREAK)
        scalar_break(builder, values[old->object]);
    else if (scalar_ops[old->op].class == SCALAR_CONTROL)
        return scalar_open(builder, old->op, values[old->operands[0]]);
    else
        return scalar_copy(builder, *old, values);
    return 0;
}

int scalar_join_halves(struct scalar_program *program, bool *progress)
{
    struct half *halves = calloc((size_t)program->variable_count + 1, sizeof(*halves));
    scalar_value *values = calloc(program->length, sizeof(*values));
    struct scalar_builder builder;

    scalar_builder_start(&builder, program);
    for (uint32_t variable = 0; variable < program->variable_count; variable++)
        scalar_new_variable(&builder, program->variable_types[variable]);

    builder.failed |= !halves || !values;
    bool found = !builder.failed && find_pairs(program, &builder, halves);
    for (uint32_t i = 1; found && i < program->length; i++)
        values[i] = rewrite(&builder, &program->code[i], halves, values);
    free(halves);
    free(values);

    struct scalar_program unused = { 0 };
    int error = scalar_builder_finish(&builder, found ? program : &unused);
    scalar_program_release(&unused);
    *progress |= found;
    return error;
}
