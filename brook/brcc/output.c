#include "output.h"

#include "cpp_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MARK_WITHIN_BYTES = 64
};

struct text *output_add(struct compilation *c, struct output **outputs, const char *path)
{
    struct name *key = intern(c, formatted(c, "output %s", path));
    if (key->names_a_used_file)
        fail(c, NULL, "two kernels would both write %s; rename one", path);
    key->names_a_used_file = true;

    struct output *output = NEW(c, struct output);
    *output = (struct output){ .path = path, .next = *outputs };
    *outputs = output;
    return &output->text;
}

static bool is_replaceable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char start[MARK_WITHIN_BYTES];
    bool has_line = fgets(start, sizeof(start), file) != NULL;
    fclose(file);
    return status.st_size == 0 || (has_line && strstr(start, GENERATED_MARK));
}

/* Returns 0 or an errno. */
static int write_temporary(const struct output *output, mode_t mode)
{
    int descriptor = mkstemp(output->temporary);
    if (descriptor < 0) {
        output->temporary[0] = '\0';
        return errno;
    }
    int error = fchmod(descriptor, mode) == 0 ? 0 : errno;
    for (size_t done = 0; !error && done < output->text.length;) {
        ssize_t count = write(descriptor, output->text.bytes + done, output->text.length - done);
        error = count < 0 ? errno : 0;
        done += (size_t)count;
    }
    return close(descriptor) != 0 && !error ? errno : error;
}

static void remove_temporaries(const struct output *first, const struct output *end)
{
    for (; first != end; first = first->next)
        unlink(first->temporary);
}

void output_commit(struct compilation *c, struct output *outputs)
{
    for (struct output *o = outputs; o; o = o->next) {
        if (!is_replaceable(o->path))
            fail(c, NULL,
                 "%s exists, and this brcc did not write it; remove it, or choose "
                 "other names with -o",
                 o->path);
        o->temporary = (char *)formatted(c, "%s.XXXXXX", o->path);
    }

    /* An interrupt now would leave temporary files, or a mixture of old and new. */
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    mode_t mask = umask(0);
    umask(mask);

    for (struct output *o = outputs; o; o = o->next) {
        int error = write_temporary(o, DEFFILEMODE & ~mask);
        if (error) {
            remove_temporaries(outputs, o->next);
            fail(c, NULL, "cannot write %s: %s", o->path, strerror(error));
        }
    }
    for (struct output *o = outputs; o; o = o->next) {
        if (rename(o->temporary, o->path) != 0) {
            int error = errno;
            remove_temporaries(o, NULL);
            fail(c, NULL, "cannot write %s: %s", o->path, strerror(error));
        }
    }
}
