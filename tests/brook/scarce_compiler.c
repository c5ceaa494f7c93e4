#include "scarce_compiler.h"

#include "compile.h"
#include "cpp_writer.h"

bool compile_file(const char *path, FILE *messages)
{
    static const struct options options;
    static struct compilation c;
    c = (struct compilation){ .options = &options, .messages = messages };
    if (setjmp(c.on_error) != 0) {
        release_all(&c);
        return false;
    }
    struct unit unit = compile(&c, source_read(&c, path));
    struct text cpp = { 0 };
    write_descriptions(&c, &unit, &cpp);
    write_definitions(&c, &unit, &cpp);
    release_all(&c);
    return true;
}
