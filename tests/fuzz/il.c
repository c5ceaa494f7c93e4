/*
 * IL text, on through code generation. Whatever the parser accepts must compile, so any other
 * outcome is a finding. The text's length picks the target.
 */
#include "il.h"
#include "abi_host.h"
#include "chip.h"
#include "front/mnemonics.h"
#include "plugin.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum {
    MOST_STATEMENTS_COMPILED = 300, /* More would only spend the time in LLVM. */
    MUTATION_KINDS = 4,
};

static void compile(const char *text, size_t length, const struct abi_interface *interface)
{
    struct backend_request request = {
        .text = text,
        .length = length,
        .target = length % 4 ? chips[length / 4 % chip_count].name : ABI_HOST_AVX2,
    };
    if (interface->stage == ABI_STAGE_COMPUTE && !interface->group_size[0])
        memcpy(request.variant.group_size, (uint32_t[]){ interface->max_group_threads, 1, 1 },
               sizeof(request.variant.group_size));

    struct backend_result result = { 0 };
    struct failure failure;
    int status = recal_llvm_generate(&request, &result, &failure);
    if (status || abi_kernel_check(result.bytes, result.size, &failure)) {
        fprintf(stderr, "%s: %s\n", request.target, failure.text);
        abort();
    }
    free(result.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct il_program *program;
    struct failure failure;

    if (il_parse((const char *)data, size, &program, &failure))
        return 0;
    if (program->statement_count <= MOST_STATEMENTS_COMPILED)
        compile((const char *)data, size, &program->interface);
    il_program_free(program);
    return 0;
}

/* ---- Changes to whole lines and words, which leave a program valid more often than bytes do ----
 */

static size_t line_start(const char *text, size_t at)
{
    const char *previous_end = memrchr(text, '\n', at);
    return previous_end ? (size_t)(previous_end - text) + 1 : 0;
}

/* Puts `piece` in the place of `length` bytes, if there is room. Returns the new size. */
static size_t replace(char *text, size_t size, size_t room, size_t at, size_t length,
                      const char *piece)
{
    size_t piece_length = strlen(piece);
    if (size - length + piece_length > room)
        return size;

    memmove(text + at + piece_length, text + at + length, size - at - length);
    for (size_t i = 0; i < piece_length; i++)
        text[at + i] = piece[i];
    return size - length + piece_length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    char *text = (char *)data;
    int kind = rand_r(&seed) % MUTATION_KINDS;
    if (!size || kind >= 2)
        return LLVMFuzzerMutate(data, size, room);

    size_t at = line_start(text, (size_t)rand_r(&seed) % size);
    if (kind == 0) {
        const struct il_mnemonic *old = il_mnemonic_find(text + at, text + size);
        const struct il_mnemonic *other =
            il_mnemonic_at((size_t)rand_r(&seed) % (IL_OP_COUNT + il_spelling_count));
        return old && other ? replace(text, size, room, at, strlen(old->name), other->name) : size;
    }

    char line[FAILURE_TEXT_SIZE];
    size_t from = line_start(text, (size_t)rand_r(&seed) % size);
    const char *end = memchr(text + from, '\n', size - from);
    snprintf(line, sizeof(line), "%.*s", end ? (int)(end + 1 - (text + from)) : 0, text + from);
    return replace(text, size, room, at, 0, line);
}
