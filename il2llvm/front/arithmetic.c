/* Instructions that compute a value from registers. */
#include "parser.h"

enum {
    NRM_DEFAULT_LANES = 3
};

void apply_result_options(const struct parser *parser, struct il_statement *statement)
{
    statement->scale = (int8_t)parser->options.values[OPTION_SCALE];
    statement->saturate = has_option(&parser->options, OPTION_SATURATE);
}

void keep_lanes_from(struct il_operand *destination, unsigned first)
{
    for (unsigned lane = first; lane < IL_LANES; lane++) {
        if (destination->select[lane] == lane)
            destination->select[lane] = IL_SELECT_KEEP;
    }
}

static bool apply_zeroop(struct parser *parser, struct il_statement *statement)
{
    enum il_op op = statement->op;

    if (!(il_opcodes[op].options & IL_OPTION_ZEROOP) || op == IL_OP_DDIV)
        return true;
    statement->zeroop = (uint8_t)option_or(&parser->options, OPTION_ZEROOP, IL_ZEROOP_MAX);
    bool is_logarithm = op == IL_OP_LOG || op == IL_OP_LN || op == IL_OP_LOGP;
    return !is_logarithm || statement->zeroop != IL_ZEROOP_ZERO ||
           MISTAKE(&parser->scanner, parser->statement_start,
                   "a logarithm cannot have _zeroop(zero)");
}

bool parse_arithmetic(struct parser *parser)
{
    const struct options *options = &parser->options;
    enum il_op op = parser->mnemonic->op;
    struct il_operand destination;
    struct il_operand sources[IL_MAX_SOURCES];

    if (!parse_destination(parser, il_result_type(op), 0, &destination))
        return false;
    unsigned lanes = il_opcodes[op].shape == IL_SHAPE_LANES ? il_result_lanes(&destination) : 0;
    if (!parse_sources(parser, il_source_types(op), false, lanes, sources))
        return false;

    if (op == IL_OP_SINCOS)
        keep_lanes_from(&destination, IL_SELECT_Z);
    if (op == IL_OP_CRS)
        keep_lanes_from(&destination, IL_SELECT_W);

    struct draft *draft =
        parser_emit(parser, op, &destination, sources, strlen(il_source_types(op)));
    if (!draft)
        return false;

    struct il_statement *statement = &draft->statement;
    statement->ieee = has_option(options, OPTION_IEEE);
    statement->test = (uint8_t)options->values[OPTION_RELOP];
    statement->value = op == IL_OP_NRM ? option_or(options, OPTION_NRM_LANES, NRM_DEFAULT_LANES)
                                       : options->values[OPTION_CMPVAL];
    apply_result_options(parser, statement);
    return apply_zeroop(parser, statement);
}
