/* The types of expressions. Any number converts to any other; -w shows where that happens. */
#include "checker.h"

#include <string.h>

/* The -w level from which each kind of implicit conversion is reported. */
enum {
    WARN_OF_WIDTH = 1,
    WARN_OF_LOSS = 2,
    WARN_OF_ANY = 3,
};

static void require_number(struct checker *k, const struct expression *e)
{
    if (!is_numeric(e->type))
        fail(k->c, e->at, "expected a scalar or a vector, not %s", e->type->spelling);
}

static void require_integer(struct checker *k, const struct expression *e, const char *spelling,
                            const struct type *type)
{
    if (is_floating(type))
        fail(k->c, e->at, "'%s' needs integers, not %s%s", spelling, type->spelling,
             spelling[0] == '%' ? "; use fmod" : "");
}

void check_number(struct checker *k, struct expression *e)
{
    check_expression(k, e);
    require_number(k, e);
}

void check_conversion(struct checker *k, const struct expression *e, const struct type *to)
{
    const struct type *from = e->type;
    if (from == to)
        return;
    if (!is_numeric(from) || !is_numeric(to))
        fail(k->c, e->at, "cannot convert %s to %s", from->spelling, to->spelling);
    if (k->kernel->is_library || (from->scalar == SCALAR_TRUTH && from->width == to->width))
        return;

    unsigned level = WARN_OF_ANY;
    if (from->width > 1 && from->width != to->width)
        level = WARN_OF_WIDTH;
    else if (to->scalar < from->scalar)
        level = WARN_OF_LOSS;
    warn(k->c, level, e->at, "implicit conversion from %s to %s", from->spelling, to->spelling);
}

struct variable *check_name(struct checker *k, const struct expression *e)
{
    if (!e->name->variable)
        fail(k->c, e->at, "'%s' is not declared in this kernel", e->name->text);
    return e->name->variable;
}

static void check_variable(struct checker *k, struct expression *e)
{
    e->variable = check_name(k, e);
    if (e->variable->rank > 0)
        fail(k->c, e->at, "'%s' is an array and needs a subscript", e->name->text);
    e->variable->is_used = true;
    e->type = e->variable->type;
}

static void check_index(struct checker *k, struct expression *e)
{
    struct variable *array = e->variable = check_name(k, e);
    if (array->rank == 0)
        fail(k->c, e->at, "'%s' takes no subscript: it is not declared with []", e->name->text);

    uint32_t count = 0;
    for (struct expression *subscript = e->arguments; subscript; subscript = subscript->next) {
        check_number(k, subscript);
        e->has_effects |= subscript->has_effects;
        count++;
    }
    bool is_one_vector = count == 1 && e->arguments->type->width >= array->rank;
    if (count != array->rank && !is_one_vector)
        fail(k->c, e->at, "'%s' has %u %s: give a subscript for each, or one vector", e->name->text,
             array->rank, array->rank == 1 ? "axis" : "axes");
    array->is_used = true;
    e->type = array->type;
}

static void check_member(struct checker *k, struct expression *e)
{
    const struct type *owner = e->left->type;
    for (e->member = 0; e->member < owner->member_count; e->member++) {
        if (owner->members[e->member].name == e->name) {
            e->type = owner->members[e->member].type;
            return;
        }
    }
    fail(k->c, e->at, "%s has no member '%s'", owner->spelling, e->name->text);
}

static void check_swizzle(struct checker *k, struct expression *e)
{
    static const char letters[] = "xyzw";
    const struct type *owner = e->left->type;
    const char *swizzle = e->name->text;
    if (e->name->length > MAX_WIDTH || swizzle[strspn(swizzle, letters)])
        fail(k->c, e->at, "a swizzle is one to four of the letters xyzw, not '%s'", swizzle);

    for (size_t i = 0; swizzle[i]; i++) {
        e->components[i] = (uint8_t)(strchr(letters, swizzle[i]) - letters);
        if (e->components[i] >= owner->width)
            fail(k->c, e->at, "%s has no component %c", owner->spelling, swizzle[i]);
    }
    e->type = vector_type(owner->scalar, (uint32_t)e->name->length);
    if (!e->type)
        fail(k->c, e->at, "vectors of doubles have at most two components");
}

static void check_field(struct checker *k, struct expression *e)
{
    check_expression(k, e->left);
    e->has_effects = e->left->has_effects;
    if (is_numeric(e->left->type))
        check_swizzle(k, e);
    else
        check_member(k, e);
}

void check_target(struct checker *k, struct expression *e)
{
    check_expression(k, e);
    for (; e->kind == EXPRESSION_FIELD; e = e->left) {
        for (const char *p = e->name->text; *p && is_numeric(e->left->type); p++) {
            if (strchr(p + 1, *p))
                fail(k->c, e->at, "component %c is assigned twice", *p);
        }
    }
    if (e->kind != EXPRESSION_VARIABLE && e->kind != EXPRESSION_INDEX)
        fail(k->c, e->at, "this cannot be assigned to");
    if (e->variable->is_read_only)
        fail(k->c, e->at, "'%s' is read-only%s", e->name->text,
             e->variable->kind == VARIABLE_PARAMETER ? ": it is not an 'out' parameter" : "");
}

static void check_construct(struct checker *k, struct expression *e)
{
    bool is_struct = e->type->scalar == SCALAR_STRUCT;
    uint32_t wanted = is_struct ? e->type->member_count : e->type->width;
    size_t count = 0;
    if (!is_struct)
        require_number(k, e);
    for (struct expression *argument = e->arguments; argument; argument = argument->next) {
        check_number(k, argument);
        e->has_effects |= argument->has_effects;
        count += is_struct ? 1 : argument->type->width;
    }
    bool is_broadcast = count == 1 && !is_struct;
    if (count != wanted && !is_broadcast)
        fail(k->c, e->at, "%s has %u %s, not %zu", e->type->spelling, wanted,
             is_struct ? "members" : "components", count);
}

void check_position_use(struct checker *k, const char *at)
{
    if (k->kernel->is_reduction)
        fail(k->c, at, "a reduction has no position");
    k->kernel->uses_position = true;
}

static void check_indexof(struct checker *k, struct expression *e)
{
    const struct variable *stream = check_name(k, e);
    check_position_use(k, e->at);
    if (!has_role(stream, BROOK_INPUT) && !has_role(stream, BROOK_OUTPUT) &&
        !has_role(stream, BROOK_SCATTER))
        fail(k->c, e->at, "indexof needs an input, output or scatter stream");
    e->type = vector_type(SCALAR_FLOAT, MAX_WIDTH);
}

static void check_unary(struct checker *k, struct expression *e)
{
    check_number(k, e->left);
    const struct type *type = e->left->type;
    e->has_effects = e->left->has_effects;
    if (e->kind == EXPRESSION_CAST)
        require_number(k, e);
    else if (e->kind == EXPRESSION_NOT)
        e->type = vector_type(SCALAR_TRUTH, type->width);
    else
        e->type = common_type(type, type);
    if (e->kind == EXPRESSION_COMPLEMENT)
        require_integer(k, e, "~", type);
}

/* For `left binary right`, both being checked numbers. Returns the type of the result. */
static const struct type *check_operator(struct checker *k, struct expression *e)
{
    const struct operation *operation = &operations[e->binary->operation];
    const struct type *common = common_type(e->left->type, e->right->type);
    const struct type *truth = vector_type(SCALAR_TRUTH, common->width);
    if (e->binary->is_logical)
        return e->operand_type = truth;

    if (operation->operands == OPERANDS_INTEGER)
        require_integer(k, e, e->binary->spelling, common);
    check_conversion(k, e->left, common);
    check_conversion(k, e->right, common);
    /* As in C, a shift's count does not make it unsigned. */
    if (operation->id == OP_RIGHT || operation->id == OP_LEFT)
        common = vector_type(common_type(e->left->type, e->left->type)->scalar, common->width);
    e->operand_type = common;
    return operation->form == FORM_COMPARISON ? truth : common;
}

static void check_chain(struct checker *k, struct expression *chain)
{
    struct expression *e = chain_start(chain);
    check_number(k, e->left);
    for (;; e = e->next) {
        check_number(k, e->right);
        e->type = check_operator(k, e);
        e->has_effects = e->left->has_effects || e->right->has_effects;
        if (e == chain)
            return;
    }
}

static void check_conditional(struct checker *k, struct expression *e)
{
    check_number(k, e->condition);
    check_expression(k, e->left);
    check_expression(k, e->right);
    e->has_effects = e->condition->has_effects || e->left->has_effects || e->right->has_effects;

    e->type = e->left->type;
    uint32_t condition_width = e->condition->type->width;
    if (e->type != e->right->type || condition_width > 1) {
        require_number(k, e->left);
        require_number(k, e->right);
        e->type = common_type(common_type(e->left->type, e->right->type),
                              vector_type(SCALAR_INT, condition_width));
    }
    check_conversion(k, e->left, e->type);
    check_conversion(k, e->right, e->type);
}

static void check_assignment(struct checker *k, struct expression *e)
{
    check_target(k, e->left);
    check_expression(k, e->right);
    if (e->binary) {
        require_number(k, e->left);
        require_number(k, e->right);
        check_operator(k, e);
    } else {
        check_conversion(k, e->right, e->left->type);
    }
    e->type = e->left->type;
    e->has_effects = true;
}

void check_expression(struct checker *k, struct expression *e)
{
    switch (e->kind) {
    case EXPRESSION_INTEGER:
        if (e->integer > UINT32_MAX)
            fail(k->c, e->at, "this integer does not fit in 32 bits");
        break;
    case EXPRESSION_REAL:
        break;
    case EXPRESSION_VARIABLE:
        check_variable(k, e);
        break;
    case EXPRESSION_FIELD:
        check_field(k, e);
        break;
    case EXPRESSION_INDEX:
        check_index(k, e);
        break;
    case EXPRESSION_CALL:
        check_call(k, e);
        break;
    case EXPRESSION_CONSTRUCT:
        check_construct(k, e);
        break;
    case EXPRESSION_INDEXOF:
        check_indexof(k, e);
        break;
    case EXPRESSION_CAST:
    case EXPRESSION_PLUS:
    case EXPRESSION_NEGATE:
    case EXPRESSION_COMPLEMENT:
    case EXPRESSION_NOT:
        check_unary(k, e);
        break;
    case EXPRESSION_BINARY:
        check_chain(k, e);
        break;
    case EXPRESSION_CONDITIONAL:
        check_conditional(k, e);
        break;
    case EXPRESSION_ASSIGN:
    case EXPRESSION_POSTFIX:
        check_assignment(k, e);
        break;
    case EXPRESSION_SEQUENCE:
        for (struct expression *item = e->arguments; item; item = item->next) {
            check_expression(k, item);
            e->has_effects |= item->has_effects;
            e->type = item->type;
        }
        break;
    }
}
