/* Errors and warnings, in the form that editors understand. Nothing here allocates. */
#include "compilation.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_WARNINGS = 50,
    CONTEXT_BYTES = 100, /* Of a long line, on either side of the caret. */
    MESSAGE_BYTES = 8192,
};

static bool continues_utf8(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static void show_line(FILE *out, const char *line, const char *at)
{
    const char *start = at - line > CONTEXT_BYTES ? at - CONTEXT_BYTES : line;
    for (const char *p = start; *p && *p != '\n' && p - at < CONTEXT_BYTES; p++)
        fputc(iscntrl((unsigned char)*p) && *p != '\t' ? '?' : *p, out);
    fputc('\n', out);
    for (const char *p = start; p < at; p++) {
        if (!continues_utf8(*p))
            fputc(*p == '\t' ? '\t' : ' ', out);
    }
    fputs("^\n", out);
}

FORMATS(4, 0)
static void report(struct compilation *c, const char *at, const char *severity, const char *format,
                   va_list arguments)
{
    char message[MESSAGE_BYTES];
    vsnprintf(message, sizeof(message), format, arguments);

    const struct source *source = at ? c->sources : NULL;
    while (source && !source_holds(source, at))
        source = source->older;
    if (!source) {
        fprintf(c->messages, "brcc: %s: %s\n", severity, message);
        return;
    }

    size_t line_number = 1;
    size_t column = 1;
    const char *line = source->text;
    for (const char *p = line; p < at; p++) {
        column += !continues_utf8(*p);
        if (*p == '\n') {
            line_number++;
            column = 1;
            line = p + 1;
        }
    }
    fprintf(c->messages, "%s:%zu:%zu: %s: %s\n", source->path, line_number, column, severity,
            message);
    show_line(c->messages, line, at);
}

_Noreturn void fail(struct compilation *c, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(c, at, "error", format, arguments);
    va_end(arguments);
    longjmp(c->on_error, 1);
}

void warn(struct compilation *c, unsigned level, const char *at, const char *format, ...)
{
    if (level > c->options->warning_level || c->warning_count == MAX_WARNINGS)
        return;
    c->warning_count++;

    va_list arguments;
    va_start(arguments, format);
    report(c, at, c->options->warnings_are_errors ? "error" : "warning", format, arguments);
    va_end(arguments);
    if (c->options->warnings_are_errors)
        longjmp(c->on_error, 1);
}
