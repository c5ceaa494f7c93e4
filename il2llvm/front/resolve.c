/* What can be settled only when every declaration has been read. */
#include "parser.h"

/* Where the threads' own parts of the LDS lie. */
struct thread_lds {
    uint32_t start;
    uint32_t bytes;
};

static bool check_stage(struct parser *parser)
{
    bool is_pixel = parser->program->interface.stage == ABI_STAGE_PIXEL;
    const struct stage_use *use =
        &parser->stage_uses[is_pixel ? ABI_STAGE_COMPUTE : ABI_STAGE_PIXEL];

    return !use->where || MISTAKE(&parser->scanner, use->where, "%s needs a %s", use->what,
                                  is_pixel ? "compute kernel (il_cs)" : "pixel kernel (il_ps)");
}

static bool check_declared(struct parser *parser)
{
    static const struct {
        const char *name;
        const char *declaration;
    } words[SYMBOL_KIND_COUNT] = {
        [SYMBOL_CONSTANTS] = { "cb", "dcl_cb" },
        [SYMBOL_RESOURCE] = { "resource ", "dcl_resource or SRV declaration" },
        [SYMBOL_UAV] = { "UAV ", "declaration, such as dcl_raw_uav" },
        [SYMBOL_LITERAL] = { "l", "dcl_literal" },
        [SYMBOL_ARRAY] = { "x", "dcl_indexed_temp_array" },
        [SYMBOL_LDS] = { "LDS ", "dcl_lds or dcl_struct_lds" },
        [SYMBOL_GDS] = { "GDS ", "dcl_gds or dcl_struct_gds" },
        [SYMBOL_FUNCTION] = { "function ", "'func' before the first 'end'" },
        [SYMBOL_MACRO] = { "macro ", "mdef" },
    };

    for (const struct symbol *symbol = parser->symbols.first; symbol; symbol = symbol->next) {
        if (symbol->kind >= SYMBOL_CONSTANTS && !symbol->declared)
            return MISTAKE(&parser->scanner, symbol->first_mention, "%s%u has no %s",
                           words[symbol->kind].name, symbol->number,
                           words[symbol->kind].declaration);
    }
    if (parser->highest_shared_temp_use &&
        parser->highest_shared_temp >= parser->program->shared_temp_count)
        return MISTAKE(&parser->scanner, parser->highest_shared_temp_use,
                       "sr%u needs 'dcl_shared_temp sr%u' or more", parser->highest_shared_temp,
                       parser->highest_shared_temp + 1);
    return true;
}

static bool check_macro_calls(struct parser *parser)
{
    for (const struct macro_call *call = parser->macro_calls; call; call = call->next) {
        const struct symbol *macro = call->draft->symbol;
        if (call->input_count != macro->body->input_count ||
            call->output_count != macro->body->output_count)
            return MISTAKE(&parser->scanner, call->draft->where,
                           "macro %u is defined with _out(%u)_in(%u)", macro->number,
                           macro->body->output_count, macro->body->input_count);
    }
    return true;
}

static bool list_arrays(struct parser *parser)
{
    struct il_program *program = parser->program;

    if (!program->array_count)
        return true;
    program->arrays = PARSER_NEW(parser, &program->arena, struct il_array, program->array_count);
    if (!program->arrays)
        return false;
    for (const struct symbol *symbol = parser->symbols.first; symbol; symbol = symbol->next) {
        if (symbol->kind == SYMBOL_ARRAY)
            program->arrays[symbol->index].length = symbol->shape.bytes / ABI_VECTOR_BYTES;
    }
    return true;
}

/* ---- The LDS and the GDS ---- */

/* In the order of their ids, so that kernels with the same declarations agree about the GDS. */
static bool lay_out(struct parser *parser, enum symbol_kind kind, uint32_t limit, uint32_t *bytes)
{
    uint32_t id_count = 0;
    for (const struct symbol *symbol = parser->symbols.first; symbol; symbol = symbol->next) {
        if (symbol->kind == kind)
            id_count = max_u32(id_count, symbol->number + 1);
    }

    *bytes = 0;
    for (uint32_t id = 0; id < id_count; id++) {
        struct symbol *part = symbols_find(&parser->symbols, kind, 0, id);
        if (!part)
            continue;
        part->index = *bytes;
        *bytes += part->shape.bytes;
        if (*bytes > limit)
            return PAST_LIMIT(&parser->scanner, part->first_mention,
                              "the %s is past the limit of %u bytes",
                              kind == SYMBOL_LDS ? "LDS" : "GDS", limit);
    }
    return true;
}

static bool lay_out_lds(struct parser *parser, struct thread_lds *thread_lds)
{
    struct abi_interface *interface = &parser->program->interface;
    uint32_t stride = parser->thread_lds_dwords * (uint32_t)sizeof(uint32_t);

    if (!lay_out(parser, SYMBOL_LDS, IL_MAX_LDS_BYTES, &interface->lds_bytes))
        return false;
    thread_lds->start = (uint32_t)align_up(interface->lds_bytes, ABI_VECTOR_BYTES);

    if (interface->stage == ABI_STAGE_COMPUTE && !interface->max_group_threads) {
        uint32_t fitting = stride ? (IL_MAX_LDS_BYTES - thread_lds->start) / stride : UINT32_MAX;
        interface->max_group_threads = max_u32(1, min_u32(fitting, ABI_MAX_GROUP_THREADS));
    }
    if (!stride)
        return true;

    thread_lds->bytes = stride * interface->max_group_threads;
    interface->lds_bytes = thread_lds->start + thread_lds->bytes;
    return interface->lds_bytes <= IL_MAX_LDS_BYTES ||
           PAST_LIMIT(&parser->scanner, parser->thread_lds_declaration,
                      "the group's LDS of %u bytes is past the limit of %d", interface->lds_bytes,
                      IL_MAX_LDS_BYTES);
}

/* ---- Accesses ---- */

static bool resolve_thread_lds(struct parser *parser, const struct pending_access *pending,
                               const struct thread_lds *thread_lds)
{
    const struct draft *draft = pending->draft;
    struct il_access *access = pending->access;

    if (!parser->thread_lds_dwords)
        return MISTAKE(&parser->scanner, draft->where, "'%s' needs dcl_lds_size_per_thread",
                       pending->mnemonic->name);
    if (draft->statement.value % IL_LANES || draft->statement.value >= parser->thread_lds_dwords)
        return MISTAKE(&parser->scanner, draft->where,
                       "_lOffset must be a multiple of 4 below the thread's %u dwords",
                       parser->thread_lds_dwords);

    access->slot = IL_SLOT_LDS;
    access->stride = parser->thread_lds_dwords * (uint32_t)sizeof(uint32_t);
    access->window_start = thread_lds->start;
    access->window_bytes = thread_lds->bytes;
    if (!pending->has_sharing_mode)
        access->thread_modulo_wave = parser->wavefronts_share_lds;
    return true;
}

static bool resolve_elements(struct parser *parser, const struct pending_access *pending)
{
    const struct draft *draft = pending->draft;
    const struct memory_shape *shape = &draft->symbol->shape;
    struct il_access *access = pending->access;

    access->slot = (uint16_t)draft->symbol->index;
    access->dimensions = shape->dimensions;
    if (draft->statement.op == IL_OP_BUFINFO) {
        access->stride = shape->dimensions ? 0 : max_u32(shape->stride, 1);
        return true;
    }
    if (draft->statement.op == IL_OP_SAMPLE || draft->statement.op == IL_OP_FETCH4)
        access->normalized = pending->coordinates == COORDINATES_AS_DECLARED
                                 ? shape->normalized
                                 : pending->coordinates == COORDINATES_NORMALIZED;
    return shape->dimensions ||
           MISTAKE(&parser->scanner, draft->where, "'%s' needs id %u to be declared with a _type",
                   pending->mnemonic->name, draft->symbol->number);
}

static bool resolve_place(struct parser *parser, const struct symbol *symbol,
                          struct il_access *access)
{
    access->window_bytes = symbol->shape.bytes;
    access->slot = (uint16_t)symbol->index;
    if (symbol->kind != SYMBOL_LDS && symbol->kind != SYMBOL_GDS)
        return true;

    access->window_start = symbol->index;
    access->slot = IL_SLOT_LDS;
    if (symbol->kind == SYMBOL_LDS)
        return true;
    const struct symbol *gds = parser_symbol(parser, SYMBOL_GDS_SLOT, 0, 0, symbol->first_mention);
    if (gds)
        access->slot = (uint16_t)gds->index;
    return gds;
}

static bool resolve_bytes(struct parser *parser, const struct pending_access *pending)
{
    const struct draft *draft = pending->draft;
    const struct memory_shape *shape = &draft->symbol->shape;
    struct il_access *access = pending->access;
    bool is_raw = pending->traits & IL_TRAIT_RAW;

    if ((pending->traits & IL_TRAIT_STRUCTURED) && !shape->stride)
        return MISTAKE(&parser->scanner, draft->where,
                       "'%s' needs id %u to be declared as structured", pending->mnemonic->name,
                       draft->symbol->number);

    access->dimensions = is_raw ? 0 : shape->dimensions;
    access->stride = access->dimensions ? sizeof(uint32_t) : is_raw ? 1 : max_u32(shape->stride, 1);
    bool uses_offset = !is_raw && (shape->stride || shape->dimensions > 1);
    return resolve_place(parser, draft->symbol, access) &&
           (uses_offset || constant_operand(parser, 0, &draft->sources[1]));
}

static bool resolve_access(struct parser *parser, const struct pending_access *pending,
                           const struct thread_lds *thread_lds)
{
    switch (pending->draft->statement.op) {
    case IL_OP_LDS_READ_VEC:
    case IL_OP_LDS_WRITE_VEC:
        return resolve_thread_lds(parser, pending, thread_lds);
    case IL_OP_LOAD:
    case IL_OP_STORE:
    case IL_OP_ATOMIC:
        return resolve_bytes(parser, pending);
    default:
        return resolve_elements(parser, pending);
    }
}

bool resolve_program(struct parser *parser)
{
    struct thread_lds thread_lds = { 0 };
    uint32_t gds_bytes;

    if (!check_stage(parser) || !check_declared(parser) || !check_macro_calls(parser) ||
        !list_arrays(parser) || !lay_out_lds(parser, &thread_lds) ||
        !lay_out(parser, SYMBOL_GDS, ABI_GDS_BYTES, &gds_bytes))
        return false;

    for (const struct pending_access *pending = parser->first_access; pending;
         pending = pending->next) {
        if (!resolve_access(parser, pending, &thread_lds))
            return false;
    }
    return true;
}
