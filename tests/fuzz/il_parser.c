/* The IL parser alone, which gets through far more inputs than il.c can. */
#include "front/program.h"
#include "il.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_in_range(const struct il_program *program, const struct il_operand *operand)
{
    const uint32_t counts[] = {
        [IL_FILE_NONE] = 1,
        [IL_FILE_TEMP] = program->temp_count,
        [IL_FILE_LITERAL] = program->literal_count,
        [IL_FILE_SYSTEM] = IL_SYSTEM_COUNT,
        [IL_FILE_INTERPOLANT] = ABI_INTERPOLANTS,
        [IL_FILE_OUTPUT] = program->interface.slot_count,
        [IL_FILE_SHARED_TEMP] = program->shared_temp_count,
        [IL_FILE_CONSTANTS] = program->interface.slot_count,
        [IL_FILE_GLOBAL] = program->interface.slot_count,
        [IL_FILE_ARRAY] = program->array_count,
    };
    return operand->number < counts[operand->file] &&
           (!operand->index || is_in_range(program, operand->index));
}

static bool is_sound(const struct il_program *program, const struct il_statement *statement)
{
    const struct il_access *access = statement->access;
    bool sound = statement->target <= program->statement_count && statement->line > 0 &&
                 is_in_range(program, &statement->destination);

    for (unsigned i = 0; i < statement->source_count; i++)
        sound &= is_in_range(program, &statement->sources[i]);
    if (access && access->slot == IL_SLOT_LDS)
        return sound && access->window_start + access->window_bytes <= program->interface.lds_bytes;
    return sound && (!access || program->interface.slots[access->slot].access);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct il_program *program;
    struct failure failure;

    if (il_parse((const char *)data, size, &program, &failure)) {
        if (!strstr(failure.text, ": error: ") || strrchr(failure.text, '\0')[-1] != '^')
            abort();
        return 0;
    }
    for (uint32_t i = 0; i < program->statement_count; i++) {
        if (!is_sound(program, &program->statements[i]))
            abort();
    }
    il_program_free(program);
    return 0;
}
