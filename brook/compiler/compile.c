#include "compile.h"

#include "checker.h"
#include "generator.h"
#include "parser.h"

static const char library_text[] = {
#include "library.inc"
};

static void load_library(struct compilation *c)
{
    const struct source *source = source_add(c, "<library>", library_text, sizeof(library_text));
    struct unit library = parse_unit(c, source);
    for (struct kernel *kernel = library.kernels; kernel; kernel = kernel->next)
        kernel->is_library = true;
    check_unit(c, &library);

    /* Its macros are its own. */
    for (size_t i = 0; i < c->bucket_count; i++) {
        for (struct name *name = c->buckets[i]; name; name = name->next_in_bucket)
            name->macro = NULL;
    }
}

static void define_option(struct compilation *c, const char *definition)
{
    const char *line = definition_directive(c, definition);
    parse_unit(c, source_add(c, "<command line>", line, strlen(line)));
}

const char *definition_directive(struct compilation *c, const char *definition)
{
    int name_length = (int)strcspn(definition, "=");
    const char *value = definition[name_length] ? definition + name_length + 1 : "1";
    if (strpbrk(definition, "\r\n") || (*value && value[strlen(value) - 1] == '\\'))
        fail(c, NULL, "a definition for -D must be one line");
    return formatted(c, "#define %.*s %s\n", name_length, definition, value);
}

struct unit compile(struct compilation *c, const struct source *source)
{
    types_declare(c);
    operations_declare(c);
    parser_declare_refusals(c);
    load_library(c);
    for (size_t i = 0; i < c->options->definition_count; i++)
        define_option(c, c->options->definitions[i]);

    struct unit unit = parse_unit(c, source);
    check_unit(c, &unit);
    generate_unit(c, &unit);
    return unit;
}
