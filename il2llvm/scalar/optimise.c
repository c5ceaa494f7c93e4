#include "passes.h"

#include <stdlib.h>

/* Each round is linear in the program. Whatever more rounds would find, LLVM finds too. */
enum {
    MAX_ROUNDS = 6
};

scalar_value scalar_copy(struct scalar_builder *builder, struct scalar_instruction instruction,
                         const scalar_value *values)
{
    if (instruction.op == SCALAR_CONSTANT)
        return scalar_constant(builder, instruction.type, instruction.immediate);

    for (unsigned i = 0; i < SCALAR_MAX_OPERANDS; i++)
        instruction.operands[i] = values[instruction.operands[i]];
    builder->line = instruction.line;
    return scalar_emit(builder, instruction);
}

static int run_round(struct scalar_program *program, bool *progress)
{
    definition_list definitions = { 0 };
    int error = scalar_forward(program, &definitions, progress);
    if (!error)
        error = scalar_sweep(program, &definitions, progress);
    free(definitions.items);
    return error;
}

int scalar_optimise(struct scalar_program *program)
{
    for (unsigned round = 1;; round++) {
        bool progress = false;
        int error = run_round(program, &progress);
        if (error || round == MAX_ROUNDS)
            return error;

        error = scalar_join_halves(program, &progress);
        if (error || !progress)
            return error;
    }
}
