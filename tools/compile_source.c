/* The forms in which `recal compile` takes a kernel. */
#include "compile.h"
#include "limits_of_input.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define BROOK_STEM "kernel"

static bool has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) && strcmp(path + length - strlen(suffix), suffix) == 0;
}

static char *joined(const char *first, const char *second)
{
    char *text = tool_alloc(strlen(first) + strlen(second) + 1, 1);
    stpcpy(stpcpy(text, first), second);
    return text;
}

/* ---- C string literals ---- */

/* Appends the literal that starts after its quote at `at`, and returns what follows it. */
static const char *take_literal(const char *at, char **end)
{
    for (; *at && *at != '"' && *at != '\n'; at++) {
        if (*at != '\\' || !at[1]) {
            *(*end)++ = *at;
            continue;
        }
        at++;
        at += at[0] == '\r' && at[1] == '\n';
        if (*at == 'n')
            *(*end)++ = '\n';
        else if (*at == 't' || *at == 'r')
            *(*end)++ = ' ';
        else if (*at != '\n')
            *(*end)++ = *at;
    }
    return at + (*at != '\0');
}

static const char *after(const char *text, const char *ending)
{
    const char *found = strstr(text, ending);
    return found ? found + strlen(ending) : text + strlen(text);
}

static bool has_version_line(const char *text)
{
    return strcasestr(text, "il_ps") || strcasestr(text, "il_cs");
}

/* The literals of the first C statement that holds a kernel, joined; NULL if the text is not C. */
static char *join_literals(const char *text, size_t length)
{
    char *kernel = tool_alloc(length + 1, 1);
    char *end = kernel;

    for (const char *at = text; *at;) {
        if (at[0] == '/' && at[1] == '*') {
            at = after(at + 2, "*/");
        } else if (*at == ';' || *at == '#' || (at[0] == '/' && at[1] == '/')) {
            /* What follows a semicolon may be an IL comment. */
            *end = '\0';
            if (*at == ';' && has_version_line(kernel))
                break;
            end = *at == ';' ? kernel : end;
            at = after(at, "\n");
        } else {
            at = *at == '"' ? take_literal(at + 1, &end) : at + 1;
        }
    }
    *end = '\0';
    if (has_version_line(kernel))
        return kernel;
    free(kernel);
    return NULL;
}

/* ---- Brook+ ---- */

static bool run_brcc(const char *path, char *prefix)
{
    char brcc[PATH_MAX];
    if (!tool_tree_path("bin/brcc", brcc))
        return false;

    char *file = joined(path[0] == '-' ? "./" : "", path);
    char *argv[] = { brcc, "-k", "-o", prefix, file, NULL };
    pid_t child;
    int status = 0;
    int error = posix_spawn(&child, brcc, NULL, NULL, argv, environ);
    free(file);
    if (error) {
        tool_complain("cannot run %s: %s", brcc, strerror(error));
        return false;
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

/* brcc -k writes PREFIX_KERNEL.il for each kernel. */
static bool read_brook_kernel(const char *path, const char *prefix, const glob_t *files,
                              const char *kernel, struct compile_source *source)
{
    char names[FAILURE_TEXT_SIZE] = "";
    const char *chosen = NULL;
    size_t count = 0;

    for (size_t i = 0; i < files->gl_pathc; i++) {
        if (!has_suffix(files->gl_pathv[i], ".il"))
            continue;
        const char *name = files->gl_pathv[i] + strlen(prefix) + 1;
        size_t length = strlen(name) - strlen(".il");
        size_t used = strlen(names);
        snprintf(names + used, sizeof(names) - used, "%s%.*s", count++ ? ", " : "", (int)length,
                 name);
        if (!kernel || (strlen(kernel) == length && strncmp(kernel, name, length) == 0))
            chosen = files->gl_pathv[i];
    }

    if (count == 0)
        tool_complain("%s has no kernel", path);
    else if (!chosen || (!kernel && count > 1))
        tool_complain("choose a kernel of %s with --kernel: %s", path, names);
    else
        return tool_read_file(chosen, LIMIT_SOURCE_BYTES, &source->text, &source->length);
    return false;
}

static bool read_brook(const char *path, const char *kernel, struct compile_source *source)
{
    char folder[] = P_tmpdir "/recal-compile-XXXXXX";
    if (!mkdtemp(folder)) {
        tool_complain("cannot make a folder in " P_tmpdir ": %s", strerror(errno));
        return false;
    }

    char *prefix = joined(folder, "/" BROOK_STEM);
    char *pattern = joined(folder, "/*");
    glob_t files = { 0 };
    bool is_read = run_brcc(path, prefix);
    glob(pattern, 0, NULL, &files);
    is_read = is_read && read_brook_kernel(path, prefix, &files, kernel, source);

    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    rmdir(folder);
    globfree(&files);
    free(pattern);
    free(prefix);
    return is_read;
}

bool compile_read_source(const char *path, const char *kernel, struct compile_source *source)
{
    bool is_brook = has_suffix(path, ".br");
    *source = (struct compile_source){
        .label = joined(strcmp(path, "-") == 0 ? "<stdin>" : path, is_brook ? " (as IL)" : ""),
        .input = has_suffix(path, ".s") ? BACKEND_FROM_ASSEMBLY : BACKEND_FROM_IL,
    };
    if (is_brook)
        return read_brook(path, kernel, source);
    if (kernel) {
        tool_complain("--kernel is for a Brook+ file, whose name ends in .br");
        return false;
    }
    if (!tool_read_file(path, LIMIT_SOURCE_BYTES, &source->text, &source->length))
        return false;

    char *pasted =
        source->input == BACKEND_FROM_IL ? join_literals(source->text, source->length) : NULL;
    if (pasted) {
        free(source->text);
        source->text = pasted;
        source->length = strlen(pasted);
    }
    return true;
}

void compile_release_source(struct compile_source *source)
{
    free(source->label);
    free(source->text);
}

int compile_report(const struct compile_source *source, const char *message)
{
    if (!isdigit((unsigned char)message[0]))
        return TOOL_FAIL("%s: %s", source->label, message);

    fprintf(stderr, "%s:%s%s", source->label, message, has_suffix(message, "\n") ? "" : "\n");
    return TOOL_FAILED;
}
