#include "scalar.h"

#include <inttypes.h>
#include <stdlib.h>

#define X(id, operands, class) [SCALAR_##id] = { #id, operands, SCALAR_##class },
const struct scalar_op_info scalar_ops[SCALAR_OP_COUNT] = { SCALAR_OPS(X) };
#undef X

bool scalar_reads_fixed_memory(const struct scalar_program *program,
                               const struct scalar_instruction *instruction)
{
    bool reads = instruction->op == SCALAR_LOAD || instruction->op == SCALAR_LOAD_NARROW ||
                 instruction->op == SCALAR_FETCH;
    if (!reads || instruction->space != SCALAR_SPACE_SLOT)
        return false;

    enum abi_slot_kind kind = program->interface->slots[instruction->object].kind;
    return kind == ABI_SLOT_INPUT || kind == ABI_SLOT_CONSTANTS || kind == ABI_SLOT_INTERPOLANTS;
}

static void print_instruction(const struct scalar_instruction *instruction, FILE *stream)
{
    static const char *const type_names[] = { "", ".bool", ".i32", ".f32", ".i64", ".f64" };

    fprintf(stream, "%s%s", scalar_ops[instruction->op].name, type_names[instruction->type]);
    for (unsigned i = 0; i < SCALAR_MAX_OPERANDS; i++) {
        if (instruction->operands[i])
            fprintf(stream, " %%%u", instruction->operands[i]);
    }

    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        { "space", instruction->space },   { "object", instruction->object },
        { "lanes", instruction->lanes },   { "mode", instruction->mode },
        { "stride", instruction->stride }, { "immediate", instruction->immediate },
    };
    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        if (fields[i].value)
            fprintf(stream, " %s=%#" PRIx64, fields[i].name, fields[i].value);
    }
    fputc('\n', stream);
}

void scalar_print(const struct scalar_program *program, FILE *stream)
{
    int depth = 0;
    for (uint32_t i = 1; i < program->length; i++) {
        enum scalar_op op = program->code[i].op;
        depth -= op == SCALAR_ELSE || op == SCALAR_END;
        fprintf(stream, "%6u: %*s", i, 2 * depth, "");
        print_instruction(&program->code[i], stream);
        depth += op == SCALAR_IF || op == SCALAR_ELSE || op == SCALAR_LOOP || op == SCALAR_BLOCK;
    }
}

void scalar_program_release(struct scalar_program *program)
{
    free(program->code);
    free(program->variable_types);
    free(program->array_bytes);
    *program = (struct scalar_program){ 0 };
}
