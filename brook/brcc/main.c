/* brcc: compiles Brook+ to C++ with embedded IL. */
#include "command_line.h"
#include "compile.h"
#include "cpp_writer.h"
#include "output.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef void writer(struct compilation *c, const struct unit *unit, struct text *out);

struct job {
    struct compilation *c;
    struct command_line line;
    struct unit unit;
    struct output *outputs;
};

static struct text *add_cpp_file(struct job *job, const char *suffix)
{
    const char *path = formatted(job->c, "%s%s", job->line.prefix, suffix);
    struct text *text = output_add(job->c, &job->outputs, path);
    text_put(job->c, text, "/* " GENERATED_MARK ". Changes will be lost. */\n");
    return text;
}

/* #include has no escapes. */
static bool can_be_included(const char *name)
{
    for (const char *p = name; *p; p++) {
        if (iscntrl((unsigned char)*p) || strchr("\"\\?", *p))
            return false;
    }
    return true;
}

/* Writes a header, and has the main file include it or, failing that, repeat it. */
static void add_header(struct job *job, struct text *main_file, const char *suffix, writer *write)
{
    const char *slash = strrchr(job->line.prefix, '/');
    const char *name = slash ? slash + 1 : job->line.prefix;
    write(job->c, &job->unit, add_cpp_file(job, suffix));
    if (can_be_included(name))
        text_print(job->c, main_file, "#include \"%s%s\"\n", name, suffix);
    else
        write(job->c, &job->unit, main_file);
}

static void add_il_files(struct job *job, const struct kernel *kernel, const char *variant)
{
    struct compilation *c = job->c;
    for (uint32_t i = 0; i < kernel->program_count; i++) {
        const char *number = i > 0 ? formatted(c, ".%u", i) : "";
        const char *path =
            formatted(c, "%s_%s%s%s.il", job->line.prefix, kernel->name->text, variant, number);
        text_print(c, output_add(c, &job->outputs, path), "; " GENERATED_MARK ".\n%s",
                   kernel->programs[i].bytes);
    }
}

static void write_files(struct job *job)
{
    const struct command_line *line = &job->line;
    struct text *main_file = add_cpp_file(job, line->is_header ? ".h" : ".cpp");
    if (line->is_header)
        write_declarations(job->c, &job->unit, main_file);
    else
        add_header(job, main_file, ".h", write_declarations);
    add_header(job, main_file, "_gpu.h", write_descriptions);
    write_definitions(job->c, &job->unit, main_file);

    for (struct kernel *kernel = job->unit.kernels; kernel && line->keeps_il;
         kernel = kernel->next) {
        add_il_files(job, kernel, "");
        /* AMD had a second program for long streams. Here one serves for all. */
        if (!line->omits_address_variant)
            add_il_files(job, kernel, "_addr");
    }

    output_commit(job->c, job->outputs);
    for (const struct output *o = job->outputs; o && line->is_verbose; o = o->next)
        printf("wrote %s\n", o->path);
}

static void print_il(const struct job *job)
{
    const char *wanted = job->line.only_kernel;
    bool found = false;
    for (const struct kernel *kernel = job->unit.kernels; kernel; kernel = kernel->next) {
        if (wanted && strcmp(kernel->name->text, wanted) != 0)
            continue;
        for (uint32_t i = 0; i < kernel->program_count; i++) {
            printf("; kernel %s\n%s", kernel->name->text, kernel->programs[i].bytes);
            found = true;
        }
    }
    if (wanted && !found)
        fail(job->c, NULL, "%s has no kernel '%s' that the host can call", job->line.input, wanted);
}

static void run(struct compilation *c, int argc, char **argv)
{
    struct job *job = NEW(c, struct job);
    job->c = c;
    c->options = &job->line.options;
    command_line_parse(c, argc, argv, &job->line);

    if (job->line.action == ACTION_HELP) {
        command_line_print_help();
    } else if (job->line.action == ACTION_VERSION) {
        command_line_print_version();
    } else {
        job->unit = compile(c, source_read(c, job->line.input));
        if (job->line.action == ACTION_PRINT_IL)
            print_il(job);
        else
            write_files(job);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(c, NULL, "cannot write to the standard output: %s", strerror(errno));
}

int main(int argc, char **argv)
{
    static struct compilation compilation;
    compilation.messages = stderr;
    if (setjmp(compilation.on_error) != 0) {
        release_all(&compilation);
        return EXIT_FAILURE;
    }
    run(&compilation, argc, argv);
    release_all(&compilation);
    return EXIT_SUCCESS;
}
