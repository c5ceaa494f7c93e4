/* Fetches, loads, stores, atomics and fences. resolve.c completes their accesses. */
#include "parser.h"

/* Adds the statement, with an access to `symbol` that is still to be resolved. */
static struct pending_access *emit_access(struct parser *parser, struct symbol *symbol,
                                          const struct il_operand *destination,
                                          const struct il_operand *sources)
{
    const struct options *options = &parser->options;
    enum il_op op = parser->mnemonic->op;

    struct draft *draft =
        parser_emit(parser, op, destination, sources, strlen(il_source_types(op)));
    if (!draft)
        return NULL;
    struct pending_access *pending = PARSER_NEW(parser, &parser->scratch, struct pending_access, 1);
    struct il_access *access = PARSER_NEW(parser, &parser->program->arena, struct il_access, 1);
    if (!pending || !access)
        return NULL;

    draft->symbol = symbol;
    draft->statement.access = access;
    draft->statement.value =
        options->values[op == IL_OP_FETCH4 ? OPTION_CHANNEL : OPTION_LDS_OFFSET];
    *pending = (struct pending_access){
        .mnemonic = parser->mnemonic,
        .draft = draft,
        .access = access,
        .traits = parser->mnemonic->traits | (has_option(options, OPTION_ARENA) ? IL_TRAIT_RAW : 0),
        .coordinates = (uint8_t)options->values[OPTION_COORDTYPE],
        .has_sharing_mode = has_option(options, OPTION_ABSOLUTE),
    };
    *(parser->last_access ? &parser->last_access->next : &parser->first_access) = pending;
    parser->last_access = pending;
    return pending;
}

/* The memory that the statement's options name. */
static struct symbol *named_memory(struct parser *parser)
{
    const struct options *options = &parser->options;
    enum il_space space = has_option(options, OPTION_UAV) ? IL_SPACE_UAV : parser->mnemonic->space;

    return parser_symbol(parser, space_symbol_kind(space), 0, options->values[OPTION_ID],
                         parser->statement_start);
}

/* A store of one item needs no `mem`, but some programs write it. */
static bool parse_optional_store_mask(struct parser *parser, struct il_operand *destination)
{
    struct scanner ahead = parser->scanner;

    scan_blanks(&ahead);
    if (scan_accept_text(&ahead, "mem") &&
        (!parse_store_mask(parser, destination) || !scan_expect(&parser->scanner, ',')))
        return false;
    *destination = temp_operand(0);
    destination->file = IL_FILE_NONE;
    destination->type = IL_TYPE_NONE;
    return true;
}

static bool parse_element_access(struct parser *parser)
{
    static const char ignored_types[] = "ff";
    const struct options *options = &parser->options;
    enum il_op op = parser->mnemonic->op;
    bool stores = op == IL_OP_STORE_ELEMENT;
    struct il_operand destination;
    struct il_operand sources[IL_MAX_SOURCES];
    struct il_operand ignored[sizeof(ignored_types)];
    size_t ignored_count = parser->mnemonic->variant;

    struct symbol *symbol = named_memory(parser);
    if (!symbol ||
        !(stores ? parse_optional_store_mask(parser, &destination)
                 : parse_destination(parser, il_result_type(op), 0, &destination)) ||
        !parse_sources(parser, il_source_types(op), stores, 0, sources) ||
        !parse_sources(parser, strchr(ignored_types, '\0') - ignored_count, false, 0, ignored))
        return false;
    if (op == IL_OP_LOAD_ELEMENT && (options->half_texels[0] % 2 || options->half_texels[1] % 2))
        return MISTAKE(&parser->scanner, parser->statement_start,
                       "the offsets of a load must be whole numbers");

    struct pending_access *pending = emit_access(parser, symbol, &destination, sources);
    if (!pending)
        return false;
    struct il_access *access = pending->access;
    access->sampler = (uint8_t)options->values[OPTION_SAMPLER];
    access->as_integers = has_option(options, OPTION_UINT);
    memcpy(access->half_texels, options->half_texels, sizeof(access->half_texels));
    return true;
}

/* Reads an address into the first two sources: the index, and the offset or the row. */
static bool parse_address(struct parser *parser, bool is_first, struct il_operand *sources)
{
    if (parser->mnemonic->traits & IL_TRAIT_OFFSET_OPERAND)
        return parse_sources(parser, "ii", is_first, 0, sources);
    if (!parse_sources(parser, "i", is_first, 0, sources))
        return false;

    sources[1] = sources[0];
    memset(sources[1].select, sources[0].select[IL_SELECT_Y], sizeof(sources[1].select));
    sources[1].negate = sources[0].negate >> IL_SELECT_Y & 1;
    return true;
}

static bool parse_byte_access(struct parser *parser)
{
    const struct il_mnemonic *mnemonic = parser->mnemonic;
    bool is_vector = mnemonic->traits & IL_TRAIT_VECTOR;
    bool stores = mnemonic->op == IL_OP_STORE;
    struct il_operand destination;
    struct il_operand sources[IL_MAX_SOURCES];

    struct symbol *symbol = named_memory(parser);
    if (!symbol)
        return false;
    bool parsed = !stores     ? parse_destination(parser, IL_TYPE_BITS, 0, &destination)
                  : is_vector ? parse_store_mask(parser, &destination)
                              : parse_optional_store_mask(parser, &destination);
    if (!parsed || !parse_address(parser, stores && !is_vector, sources) ||
        !parse_sources(parser, stores ? "b" : "", false, 0, &sources[2]))
        return false;
    if (stores && !is_vector)
        keep_lanes_from(&destination, IL_SELECT_Y);

    struct pending_access *pending = emit_access(parser, symbol, &destination, sources);
    if (!pending)
        return false;
    pending->access->item_bytes =
        (uint8_t)option_or(&parser->options, OPTION_SIZE, mnemonic->variant);
    pending->access->is_vector = is_vector;
    pending->access->is_signed = mnemonic->traits & IL_TRAIT_SIGNED;
    return true;
}

static bool emit_atomic(struct parser *parser, struct symbol *symbol,
                        const struct il_operand *destination, const struct il_operand *sources)
{
    struct pending_access *pending = emit_access(parser, symbol, destination, sources);
    if (!pending)
        return false;
    pending->access->item_bytes = sizeof(uint32_t);
    pending->access->atomic = parser->mnemonic->variant;
    return true;
}

static bool parse_atomic(struct parser *parser)
{
    const struct il_mnemonic *mnemonic = parser->mnemonic;
    bool returns = mnemonic->traits & IL_TRAIT_RETURNS;
    bool has_two = mnemonic->variant == IL_ATOMIC_MSKOR || mnemonic->variant == IL_ATOMIC_CMP_XCHG;
    struct il_operand destination;
    struct il_operand sources[IL_MAX_SOURCES];

    struct symbol *symbol = named_memory(parser);
    if (!symbol || (returns && !parse_destination(parser, IL_TYPE_INT, 0, &destination)) ||
        !parse_address(parser, !returns, sources) ||
        !parse_sources(parser, has_two ? "ii" : "i", false, 0, &sources[2]) ||
        (!has_two && !constant_operand(parser, 0, &sources[3])))
        return false;

    if (mnemonic->traits & IL_TRAIT_COMPARES_LAST) {
        struct il_operand replacement = sources[2];
        sources[2] = sources[3];
        sources[3] = replacement;
    }
    return emit_atomic(parser, symbol, returns ? &destination : NULL, sources);
}

/* An append buffer's counter is one word of its own, which goes up or down by 1. */
static bool parse_counter(struct parser *parser)
{
    uint32_t id = parser->options.values[OPTION_ID];
    struct il_operand destination;
    struct il_operand sources[IL_MAX_SOURCES];

    struct symbol *counter = parser_symbol(parser, SYMBOL_COUNTER, 0, id, parser->statement_start);
    if (!counter || !parse_destination(parser, IL_TYPE_INT, 0, &destination) ||
        !constant_operand(parser, 0, &sources[0]) || !constant_operand(parser, 1, &sources[2]))
        return false;
    sources[1] = sources[3] = sources[0];
    counter->shape.bytes = sizeof(uint32_t);
    return emit_atomic(parser, counter, &destination, sources);
}

static bool parse_thread_lds(struct parser *parser)
{
    const struct options *options = &parser->options;
    enum il_op op = parser->mnemonic->op;
    bool reads = op == IL_OP_LDS_READ_VEC;
    struct il_operand destination;
    struct il_operand source;

    if (has_option(options, reads ? OPTION_LDS_OFFSET : OPTION_EXCHANGE))
        return MISTAKE(&parser->scanner, parser->statement_start, "'%s' has no option '%s'",
                       parser->mnemonic->name, reads ? "_lOffset" : "_neighborExch");
    if (!(reads ? parse_destination(parser, IL_TYPE_BITS, 0, &destination)
                : parse_store_mask(parser, &destination)) ||
        !parse_sources(parser, il_source_types(op), false, 0, &source))
        return false;

    struct pending_access *pending = emit_access(parser, NULL, &destination, &source);
    if (!pending)
        return false;
    pending->access->item_bytes = sizeof(uint32_t);
    pending->access->is_vector = true;
    pending->access->thread_modulo_wave = options->values[OPTION_ABSOLUTE];
    pending->access->neighbor_exchange = has_option(options, OPTION_EXCHANGE);
    return true;
}

static bool parse_fence(struct parser *parser)
{
    const struct options *options = &parser->options;
    uint32_t bits = (has_option(options, OPTION_FENCE_THREADS) ? IL_FENCE_THREADS : 0U) |
                    (has_option(options, OPTION_FENCE_LDS) ? IL_FENCE_LDS : 0U) |
                    (has_option(options, OPTION_FENCE_MEMORY) ? IL_FENCE_MEMORY : 0U);
    if (!bits)
        return MISTAKE(&parser->scanner, parser->scanner.at,
                       "'fence' needs an option such as _threads, _lds or _memory");

    struct draft *draft = parser_emit(parser, IL_OP_FENCE, NULL, NULL, 0);
    if (draft)
        draft->statement.value = bits;
    return draft;
}

bool parse_memory(struct parser *parser)
{
    switch (parser->mnemonic->op) {
    case IL_OP_LOAD:
    case IL_OP_STORE:
        return parse_byte_access(parser);
    case IL_OP_ATOMIC:
        return parser->mnemonic->form == IL_FORM_COUNTER ? parse_counter(parser)
                                                         : parse_atomic(parser);
    case IL_OP_LDS_READ_VEC:
    case IL_OP_LDS_WRITE_VEC:
        return parse_thread_lds(parser);
    case IL_OP_FENCE:
        return parse_fence(parser);
    default:
        return parse_element_access(parser);
    }
}
