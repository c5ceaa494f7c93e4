/* Strings that grow. */
#include "compilation.h"

#include <string.h>

enum {
    USUAL_LINE_BYTES = 128
};

void text_append(struct compilation *c, struct text *text, const char *bytes, size_t length)
{
    text->bytes = reserve(c, text->bytes, text->length + length + 1);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_put(struct compilation *c, struct text *text, const char *string)
{
    text_append(c, text, string, strlen(string));
}

void text_vprint(struct compilation *c, struct text *text, const char *format, va_list arguments)
{
    for (size_t room = USUAL_LINE_BYTES;;) {
        text->bytes = reserve(c, text->bytes, text->length + room);
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(text->bytes + text->length, room, format, copy);
        va_end(copy);
        if (length < 0)
            fail(c, NULL, "out of memory");
        if ((size_t)length < room) {
            text->length += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void text_print(struct compilation *c, struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprint(c, text, format, arguments);
    va_end(arguments);
}

const char *formatted(struct compilation *c, const char *format, ...)
{
    struct text text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    text_vprint(c, &text, format, arguments);
    va_end(arguments);
    return text.bytes;
}
