/* Flow control, and the rules for how blocks nest within one body. */
#include "parser.h"

#include "numbers.h"

static const char *closer_of(enum il_op opener)
{
    return opener == IL_OP_IF ? "endif" : opener == IL_OP_LOOP ? "endloop" : "endswitch";
}

static const char *name_of(enum il_op opener)
{
    return opener == IL_OP_IF ? "if" : il_opcodes[opener].spelling;
}

/* NULL at the top of the body. */
static struct open_block *innermost_block(struct parser *parser)
{
    return parser->depth ? &parser->blocks[parser->depth - 1] : NULL;
}

static bool is_inside(const struct parser *parser, enum il_op opener)
{
    for (uint32_t depth = parser->depth; depth > 0; depth--) {
        if (parser->blocks[depth - 1].opener->statement.op == opener)
            return true;
    }
    return false;
}

/* The innermost block, which must have been opened by `opener`. */
static struct open_block *expect_block(struct parser *parser, enum il_op opener)
{
    struct open_block *block = innermost_block(parser);

    if (block && block->opener->statement.op == opener)
        return block;
    if (block)
        scan_report(&parser->scanner, -EINVAL, parser->statement_start,
                    "expected the '%s' for line %u before this '%s'",
                    closer_of(block->opener->statement.op), block->opener->statement.line,
                    parser->mnemonic->name);
    else
        scan_report(&parser->scanner, -EINVAL, parser->statement_start, "'%s' without '%s'",
                    parser->mnemonic->name, name_of(opener));
    return NULL;
}

static bool open_block(struct parser *parser, const struct draft *opener)
{
    if (parser->depth == LIMIT_NESTING)
        return PAST_LIMIT(&parser->scanner, opener->where,
                          "flow control is nested past the limit of %d", LIMIT_NESTING);
    parser->blocks[parser->depth++] =
        (struct open_block){ .opener = opener, .scope = ++parser->scope_count };
    return true;
}

static bool close_block(struct parser *parser, enum il_op opener)
{
    if (!expect_block(parser, opener))
        return false;
    parser->depth--;
    return true;
}

/* `else` or `default`. */
static bool add_alternative(struct parser *parser, enum il_op opener)
{
    struct open_block *block = expect_block(parser, opener);
    if (!block)
        return false;
    if (block->has_else_or_default)
        return MISTAKE(&parser->scanner, parser->statement_start,
                       "the '%s' of line %u already has its '%s'", name_of(opener),
                       block->opener->statement.line, parser->mnemonic->name);
    block->has_else_or_default = true;
    return true;
}

static bool parse_case(struct parser *parser, struct il_statement *statement)
{
    const struct open_block *block = expect_block(parser, IL_OP_SWITCH);
    if (!block || !scan_integer(&parser->scanner, &statement->value))
        return false;
    if (symbols_find(&parser->symbols, SYMBOL_CASE, block->scope, statement->value))
        return MISTAKE(&parser->scanner, parser->statement_start,
                       "this switch already has a case %d", (int32_t)statement->value);
    return parser_symbol(parser, SYMBOL_CASE, block->scope, statement->value,
                         parser->statement_start);
}

static bool parse_callee(struct parser *parser, struct draft *draft)
{
    uint32_t number;

    if (draft->statement.source_count)
        scan_accept(&parser->scanner, ',');
    if (!scan_count(&parser->scanner, "a function's number", 0, UINT32_MAX, &number))
        return false;
    draft->symbol = parser_symbol(parser, SYMBOL_FUNCTION, 0, number, draft->where);
    return draft->symbol;
}

static bool place_statement(struct parser *parser, struct draft *draft)
{
    struct scanner *scanner = &parser->scanner;

    switch (draft->statement.op) {
    case IL_OP_IF:
    case IL_OP_LOOP:
    case IL_OP_SWITCH:
        return open_block(parser, draft);
    case IL_OP_ELSE:
        return add_alternative(parser, IL_OP_IF);
    case IL_OP_DEFAULT:
        return add_alternative(parser, IL_OP_SWITCH);
    case IL_OP_CASE:
        return parse_case(parser, &draft->statement);
    case IL_OP_ENDIF:
        return close_block(parser, IL_OP_IF);
    case IL_OP_ENDLOOP:
        return close_block(parser, IL_OP_LOOP);
    case IL_OP_ENDSWITCH:
        return close_block(parser, IL_OP_SWITCH);
    case IL_OP_BREAK:
        return is_inside(parser, IL_OP_LOOP) || is_inside(parser, IL_OP_SWITCH) ||
               MISTAKE(scanner, draft->where, "'break' is outside any loop or switch");
    case IL_OP_CONTINUE:
        return is_inside(parser, IL_OP_LOOP) ||
               MISTAKE(scanner, draft->where, "'continue' is outside any loop");
    case IL_OP_CALL:
        return parse_callee(parser, draft);
    case IL_OP_DISCARD:
        parser_needs_stage(parser, ABI_STAGE_PIXEL, draft->where, "discarding a pixel");
        return true;
    default:
        return true;
    }
}

bool parse_flow(struct parser *parser)
{
    const struct il_mnemonic *mnemonic = parser->mnemonic;
    enum il_test test = option_or(&parser->options, OPTION_RELOP, mnemonic->variant);
    const char *types = test >= IL_TEST_EQ       ? "ff"
                        : test != IL_TEST_ALWAYS ? "i"
                                                 : il_source_types(mnemonic->op);
    struct il_operand sources[2];

    if (mnemonic->traits & IL_TRAIT_AGAINST_ZERO) {
        if (!parse_sources(parser, "f", true, 0, sources) ||
            !constant_operand(parser, 0, &sources[1]))
            return false;
        sources[1].type = IL_TYPE_FLOAT;
    } else if (!parse_sources(parser, types, true, 0, sources)) {
        return false;
    }

    struct draft *draft = parser_emit(parser, mnemonic->op, NULL, sources, strlen(types));
    if (!draft)
        return false;
    draft->statement.test = (uint8_t)test;
    return place_statement(parser, draft);
}

/*
 * Drops the `ret` that ends the body, with whatever follows it, and checks that no statement stands
 * between a `switch` and its first label.
 */
static bool tidy_body(struct parser *parser, struct body *body)
{
    uint32_t depth = 0;

    for (struct draft **link = &body->first; *link; link = &(*link)->next) {
        const struct draft *draft = *link;
        enum il_op op = draft->statement.op;

        if (op == IL_OP_RETURN && depth == 0 && draft->statement.test == IL_TEST_ALWAYS) {
            *link = NULL;
            break;
        }
        body->returns_early |= op == IL_OP_RETURN;
        depth += op == IL_OP_IF || op == IL_OP_LOOP || op == IL_OP_SWITCH;
        depth -= op == IL_OP_ENDIF || op == IL_OP_ENDLOOP || op == IL_OP_ENDSWITCH;

        if (op != IL_OP_SWITCH || !draft->next)
            continue;
        enum il_op next = draft->next->statement.op;
        if (next != IL_OP_CASE && next != IL_OP_DEFAULT && next != IL_OP_ENDSWITCH)
            return MISTAKE(&parser->scanner, draft->next->where,
                           "expected 'case' or 'default' after 'switch'");
    }
    return true;
}

bool finish_body(struct parser *parser)
{
    if (!parser->body)
        return true;

    const struct open_block *block = innermost_block(parser);
    if (block)
        return MISTAKE(&parser->scanner, block->opener->where, "this '%s' has no '%s'",
                       name_of(block->opener->statement.op),
                       closer_of(block->opener->statement.op));
    struct body *body = parser->body;
    parser->body = NULL;
    return tidy_body(parser, body);
}
