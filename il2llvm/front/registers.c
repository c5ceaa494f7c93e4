/* Register names, and the indices that follow some of them. */
#include "parser.h"

#include "numbers.h"

struct numbered_register {
    const char *name;
    enum il_file file;
    enum symbol_kind kind;
    uint32_t highest;
};

/* A name must be followed by a digit, so none hides another. */
static const struct numbered_register numbered_registers[] = {
    { "r", IL_FILE_TEMP, SYMBOL_TEMP, UINT32_MAX },
    { "l", IL_FILE_LITERAL, SYMBOL_LITERAL, UINT32_MAX },
    { "cb", IL_FILE_CONSTANTS, SYMBOL_CONSTANTS, IL_MAX_CONSTANT_BUFFERS - 1 },
    { "o", IL_FILE_OUTPUT, SYMBOL_OUTPUT, IL_MAX_OUTPUTS - 1 },
    { "x", IL_FILE_ARRAY, SYMBOL_ARRAY, UINT32_MAX },
    { "v", IL_FILE_INTERPOLANT, SYMBOL_PIXEL_INPUT, UINT32_MAX },
    { "sr", IL_FILE_SHARED_TEMP, SYMBOL_SHARED_TEMP_SLOT, IL_MAX_SHARED_TEMPS - 1 },
    { "in", IL_FILE_TEMP, SYMBOL_MACRO_INPUT, UINT32_MAX },
    { "out", IL_FILE_TEMP, SYMBOL_MACRO_OUTPUT, UINT32_MAX },
};

/* Where one name starts another, the longer comes first. Each may end in a 0. */
static const struct {
    const char *name;
    enum il_system_value value;
} system_registers[] = {
    { "vwincoord", IL_SYSTEM_POSITION },
    { "vobjindex", IL_SYSTEM_OBJECT_INDEX },
    { "vtidingrpflat", IL_SYSTEM_FLAT_THREAD_IN_GROUP },
    { "vtidingrp", IL_SYSTEM_THREAD_IN_GROUP },
    { "vtid", IL_SYSTEM_FLAT_THREAD_IN_GROUP },
    { "vthreadgrpidflat", IL_SYSTEM_FLAT_GROUP },
    { "vthreadgrpid", IL_SYSTEM_GROUP },
    { "vtgroupid", IL_SYSTEM_FLAT_GROUP },
    { "vabstidflat", IL_SYSTEM_FLAT_THREAD },
    { "vabstid", IL_SYSTEM_THREAD },
    { "vatid", IL_SYSTEM_FLAT_THREAD },
    { "tmr", IL_SYSTEM_TIMER },
};

/* Adds one term of an index: a number, or a lane of a register. */
static bool parse_index_term(struct parser *parser, struct il_operand *operand)
{
    struct scanner *scanner = &parser->scanner;
    const char *start = scan_blanks(scanner);

    if (!is_letter(scan_peek(scanner, 0))) {
        uint32_t number;
        if (!scan_integer(scanner, &number))
            return false;
        operand->offset += number;
        return true;
    }

    if (operand->index)
        return MISTAKE(scanner, start, "an index can hold only one register");
    if (parser->index_depth == IL_MAX_INDEX_DEPTH)
        return PAST_LIMIT(scanner, start, "indices are nested past the limit of %d",
                          IL_MAX_INDEX_DEPTH);
    struct il_operand *index = PARSER_NEW(parser, &parser->program->arena, struct il_operand, 1);
    operand->index = index;
    parser->index_depth++;
    bool parsed = index && parse_source(parser, IL_TYPE_INT, 0, 0, index);
    parser->index_depth--;
    return parsed;
}

static bool parse_index(struct parser *parser, uint32_t row, struct il_operand *operand)
{
    struct scanner *scanner = &parser->scanner;

    operand->offset = row;
    if (!scan_expect(scanner, '['))
        return false;
    do {
        if (!parse_index_term(parser, operand))
            return false;
        scan_blanks(scanner);
    } while (scan_peek(scanner, 0) == '-' || scan_accept(scanner, '+'));
    return scan_expect(scanner, ']');
}

static bool use_pixel_input(struct parser *parser, const char *start, uint32_t number,
                            struct il_operand *operand)
{
    const struct symbol *input = symbols_find(&parser->symbols, SYMBOL_PIXEL_INPUT, 0, number);
    if (!input)
        return MISTAKE(&parser->scanner, start, "v%u has no dcl_input before it", number);

    if (input->index) {
        operand->file = IL_FILE_SYSTEM;
        operand->number = IL_SYSTEM_POSITION;
        return true;
    }
    if (number >= ABI_INTERPOLANTS)
        return PAST_LIMIT(&parser->scanner, start, "interpolants are limited to v0 to v%d",
                          ABI_INTERPOLANTS - 1);
    const struct symbol *slot = parser_symbol(parser, SYMBOL_INTERPOLANT_SLOT, 0, 0, start);
    if (!slot)
        return false;
    parser->program->interpolant_slot = (uint16_t)slot->index;
    operand->number = number;
    return true;
}

static bool use_shared_temp(struct parser *parser, const char *start, uint32_t number,
                            struct il_operand *operand)
{
    const struct symbol *slot = parser_symbol(parser, SYMBOL_SHARED_TEMP_SLOT, 0, 0, start);
    if (!slot)
        return false;

    parser_needs_stage(parser, ABI_STAGE_COMPUTE, start, "a shared register");
    if (!parser->highest_shared_temp_use || number > parser->highest_shared_temp) {
        parser->highest_shared_temp_use = start;
        parser->highest_shared_temp = number;
    }
    parser->program->shared_temp_slot = (uint16_t)slot->index;
    operand->number = number;
    return true;
}

static bool use_symbol(struct parser *parser, const char *start, enum symbol_kind kind,
                       uint32_t number, struct il_operand *operand)
{
    const struct body *body = parser->body;

    if ((kind == SYMBOL_MACRO_INPUT && number >= body->input_count) ||
        (kind == SYMBOL_MACRO_OUTPUT && number >= body->output_count))
        return MISTAKE(&parser->scanner, start, "no enclosing mdef has this parameter");
    if (kind == SYMBOL_OUTPUT)
        parser_needs_stage(parser, ABI_STAGE_PIXEL, start, "an output register");

    bool is_private = operand->file == IL_FILE_TEMP || operand->file == IL_FILE_LITERAL;
    const struct symbol *symbol =
        parser_symbol(parser, kind, is_private ? body->scope : 0, number, start);
    if (!symbol)
        return false;
    operand->number = symbol->index;
    return true;
}

static bool parse_numbered(struct parser *parser, const char *start,
                           const struct numbered_register *family, uint32_t row,
                           struct il_operand *operand)
{
    bool is_indexed = family->file >= IL_FILE_CONSTANTS;
    uint32_t number;

    if (!scan_digits(&parser->scanner, "a number", &number))
        return false;
    number += is_indexed ? 0 : row;
    if (number > family->highest)
        return PAST_LIMIT(&parser->scanner, start, "the limit for these registers is %s%u",
                          family->name, family->highest);

    operand->file = (uint8_t)family->file;
    if (family->file == IL_FILE_INTERPOLANT)
        return use_pixel_input(parser, start, number, operand);
    if (family->file == IL_FILE_SHARED_TEMP)
        return use_shared_temp(parser, start, number, operand);
    return use_symbol(parser, start, family->kind, number, operand) &&
           (!is_indexed || parse_index(parser, row, operand));
}

bool accept_system_register(struct parser *parser, enum il_system_value *value)
{
    struct scanner *scanner = &parser->scanner;
    const char *start = scanner->at;

    for (size_t i = 0; i < ARRAY_LEN(system_registers); i++) {
        if (!scan_accept_text(scanner, system_registers[i].name))
            continue;
        scan_accept_text(scanner, "0");
        if (is_alphanumeric(scan_peek(scanner, 0)) &&
            !il_mnemonic_find(scanner->at, scanner->end)) {
            scanner->at = start;
            continue;
        }

        *value = system_registers[i].value;
        if (*value <= IL_SYSTEM_OBJECT_INDEX)
            parser_needs_stage(parser, ABI_STAGE_PIXEL, start, "a pixel's position or index");
        else if (*value != IL_SYSTEM_TIMER)
            parser_needs_stage(parser, ABI_STAGE_COMPUTE, start, "a thread or group id");
        return true;
    }
    return false;
}

bool parse_register(struct parser *parser, uint32_t row, struct il_operand *operand)
{
    struct scanner *scanner = &parser->scanner;
    const char *before = scanner->at;
    uint32_t line = scanner->line;
    const char *start = scan_blanks(scanner);

    for (size_t i = 0; i < ARRAY_LEN(numbered_registers); i++) {
        if (scan_accept_text(scanner, numbered_registers[i].name) &&
            is_digit(scan_peek(scanner, 0)))
            return parse_numbered(parser, start, &numbered_registers[i], row, operand);
        scanner->at = start;
    }

    enum il_system_value value;
    if (accept_system_register(parser, &value)) {
        operand->file = IL_FILE_SYSTEM;
        operand->number = value;
        return true;
    }
    if (scan_word_length(scanner) == 1 && scan_accept_text(scanner, "g")) {
        operand->file = IL_FILE_GLOBAL;
        return use_symbol(parser, start, SYMBOL_GLOBAL, 0, operand) &&
               parse_index(parser, row, operand);
    }
    if (scan_accept_text(scanner, "icb"))
        return UNSUPPORTED(scanner, start, "IL text cannot declare 'icb'; use dcl_literal or a cb");

    scanner->at = before;
    scanner->line = line;
    return EXPECTED(scanner, "a register");
}
