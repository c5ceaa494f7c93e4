/* From a file as it was saved to the text that the passes read. */
#include "compilation.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static bool starts_with(const char *bytes, size_t length, const char *mark)
{
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static struct text from_utf16(struct compilation *c, const char *path, const char *bytes,
                              size_t length)
{
    size_t capacity = 2 * length;
    char *start = reserve(c, NULL, capacity);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        fail(c, NULL, "%s: cannot convert from UTF-16: %s", path, strerror(errno));

    char *in = (char *)bytes;
    char *out = start;
    size_t result = iconv(converter, &in, &length, &out, &capacity);
    iconv_close(converter);
    if (result == (size_t)-1)
        fail(c, NULL, "%s: starts like UTF-16, but is not valid UTF-16", path);
    return (struct text){ start, (size_t)(out - start) };
}

static size_t unify_line_ends(char *out, const char *bytes, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] != '\r')
            out[count++] = bytes[i];
        else if (i + 1 == length || bytes[i + 1] != '\n')
            out[count++] = '\n';
    }
    return count;
}

const struct source *source_add(struct compilation *c, const char *path, const char *bytes,
                                size_t length)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";

    if (length > MAX_SOURCE_BYTES)
        fail(c, NULL, "%s: the source is larger than the limit of %d MiB", path, MAX_SOURCE_MIB);
    if (starts_with(bytes, length, "\xff\xfe") || starts_with(bytes, length, "\xfe\xff")) {
        struct text converted = from_utf16(c, path, bytes, length);
        bytes = converted.bytes;
        length = converted.length;
    } else if (starts_with(bytes, length, utf8_mark)) {
        bytes += strlen(utf8_mark);
        length -= strlen(utf8_mark);
    }

    char *text = allocate(c, length + 1, 1);
    struct source *source = NEW(c, struct source);
    *source = (struct source){ path, text, unify_line_ends(text, bytes, length), c->sources };
    c->sources = source;
    if (strlen(text) != source->length)
        fail(c, text + strlen(text), "a zero byte: this is not a text file");
    return source;
}

const struct source *source_read(struct compilation *c, const char *path)
{
    /* Pages that the file does not reach are never touched. One byte more shows an excess. */
    char *bytes = reserve(c, NULL, MAX_SOURCE_BYTES + 1);
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(c, NULL, "cannot read %s: %s", path, strerror(errno));
    size_t length = fread(bytes, 1, MAX_SOURCE_BYTES + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        fail(c, NULL, "cannot read %s: %s", path, strerror(error));

    const struct source *source = source_add(c, path, bytes, length);
    release(c, bytes);
    return source;
}

bool source_holds(const struct source *source, const char *at)
{
    return (uintptr_t)at - (uintptr_t)source->text <= source->length;
}
