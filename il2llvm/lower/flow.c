/* IL's blocks as regions. The optimiser drops each BLOCK that nothing leaves early. */
#include "lowering.h"

static scalar_value lower_test(struct lowering *lowering, const struct il_statement *statement)
{
    if (statement->test == IL_TEST_ALWAYS)
        return BOOL(1);

    scalar_value a = lower_first(lowering, &statement->sources[0]);
    if (statement->test == IL_TEST_ZERO)
        return OP2(EQ, AS(I32, a), INT(0));
    if (statement->test == IL_TEST_NONZERO)
        return OP2(NE, AS(I32, a), INT(0));

    scalar_value b = lower_first(lowering, &statement->sources[1]);
    return lower_float_test(lowering, statement->test, AS(F32, a), AS(F32, b));
}

static void leave_if(struct lowering *lowering, const struct il_statement *statement,
                     uint32_t region)
{
    struct scalar_builder *builder = &lowering->builder;
    if (statement->test == IL_TEST_ALWAYS) {
        scalar_break(builder, region);
        return;
    }
    scalar_open(builder, SCALAR_IF, lower_test(lowering, statement));
    scalar_break(builder, region);
    scalar_end(builder);
}

/* ---- A switch is a BLOCK with an IF for each case ---- */

/* Such a `break` needs no jump: the cases after it are just not entered. */
static bool break_ends_case(const struct il_program *source, uint32_t index)
{
    const struct il_statement *statement = &source->statements[index];
    if (statement->op != IL_OP_BREAK || statement->test != IL_TEST_ALWAYS)
        return false;

    enum il_op next = statement[1].op;
    return next == IL_OP_CASE || next == IL_OP_DEFAULT || next == IL_OP_ENDSWITCH;
}

static void open_case(struct lowering *lowering, const struct il_statement *label,
                      struct flow_mark mark, scalar_value is_entered)
{
    struct flow_mark *next = &lowering->marks[label->target];
    next->selector = mark.selector;
    next->matches_no_case = mark.matches_no_case;
    next->falls_in = break_ends_case(lowering->source, label->target - 1) ? BOOL(0) : is_entered;
    scalar_open(&lowering->builder, SCALAR_IF, is_entered);
}

static void lower_switch(struct lowering *lowering, const struct il_statement *statement)
{
    const struct il_statement *statements = lowering->source->statements;
    struct flow_mark mark = {
        .selector = lower_first(lowering, &statement->sources[0]),
        .matches_no_case = BOOL(1),
    };

    uint32_t label = statement->target;
    for (; statements[label].op != IL_OP_ENDSWITCH; label = statements[label].target) {
        if (statements[label].op == IL_OP_CASE) {
            scalar_value differs = OP2(NE, mark.selector, INT(statements[label].value));
            mark.matches_no_case = OP2(AND, mark.matches_no_case, differs);
        }
    }
    lowering->marks[label].region = scalar_open(&lowering->builder, SCALAR_BLOCK, 0);
    open_case(lowering, statement, mark, BOOL(0));
}

static void lower_case(struct lowering *lowering, const struct il_statement *label,
                       struct flow_mark mark)
{
    scalar_end(&lowering->builder);
    scalar_value matches =
        label->op == IL_OP_CASE ? OP2(EQ, mark.selector, INT(label->value)) : mark.matches_no_case;
    open_case(lowering, label, mark, OP2(OR, matches, mark.falls_in));
}

void lower_flow(struct lowering *lowering, uint32_t index)
{
    struct scalar_builder *builder = &lowering->builder;
    const struct il_statement *statements = lowering->source->statements;
    const struct il_statement *statement = &statements[index];
    struct flow_mark *marks = lowering->marks;

    switch (statement->op) {
    case IL_OP_IF:
        scalar_open(builder, SCALAR_IF, lower_test(lowering, statement));
        break;
    case IL_OP_ELSE:
        scalar_else(builder);
        break;
    case IL_OP_LOOP:
        for (uint32_t i = index + 1; i < statement->target; i++)
            lower_forget(lowering, &statements[i].destination);
        marks[statement->target].region = scalar_open_known_loop(builder);
        marks[index].region = scalar_open(builder, SCALAR_BLOCK, 0);
        break;
    case IL_OP_CALL:
        marks[statement->target].region = scalar_open(builder, SCALAR_BLOCK, 0);
        break;
    case IL_OP_SWITCH:
        lower_switch(lowering, statement);
        break;
    case IL_OP_CASE:
    case IL_OP_DEFAULT:
        lower_case(lowering, statement, marks[index]);
        break;
    case IL_OP_BREAK:
    case IL_OP_RETURN:
        if (!break_ends_case(lowering->source, index))
            leave_if(lowering, statement, marks[statement->target].region);
        break;
    case IL_OP_CONTINUE:
        leave_if(lowering, statement, marks[statements[statement->target].target].region);
        break;
    case IL_OP_DISCARD:
        leave_if(lowering, statement, lowering->thread_region);
        break;
    case IL_OP_ENDLOOP:
    case IL_OP_ENDSWITCH:
        scalar_end(builder);
        scalar_end(builder);
        break;
    default:
        scalar_end(builder);
    }
}
