/* Brook+ source through every pass of brcc. Whatever it accepts must be valid IL. */
#include "compile.h"
#include "cpp_writer.h"
#include "il.h"

#include <errno.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_il(const struct text *il)
{
    struct il_program *program = NULL;
    struct failure failure;
    int error = il_parse(il->bytes, il->length, &program, &failure);
    if (error && error != -ENOMEM) {
        fprintf(stderr, "brcc wrote IL that is refused: %s\n", failure.text);
        abort();
    }
    il_program_free(program);
}

static void run_passes(struct compilation *c, const uint8_t *data, size_t size)
{
    struct unit unit = compile(c, source_add(c, "fuzz.br", (const char *)data, size));
    for (const struct kernel *kernel = unit.kernels; kernel; kernel = kernel->next) {
        for (uint32_t i = 0; i < kernel->program_count; i++)
            check_il(&kernel->programs[i]);
    }
    struct text cpp = { 0 };
    write_declarations(c, &unit, &cpp);
    write_descriptions(c, &unit, &cpp);
    write_definitions(c, &unit, &cpp);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct options options = { .warning_level = 3 };
    static struct compilation compilation;
    static FILE *messages;
    if (!messages && !(messages = fopen("/dev/null", "w")))
        abort();

    options.c_linkage = size % 2 == 1;
    compilation = (struct compilation){ .options = &options, .messages = messages };
    if (setjmp(compilation.on_error) == 0)
        run_passes(&compilation, data, size);
    release_all(&compilation);
    return 0;
}
