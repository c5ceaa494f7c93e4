#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

void failure_print(struct failure *failure, const char *format, ...)
{
    /* Through a copy, so that the new text may quote the old. */
    struct failure next;
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(next.text, sizeof(next.text), format, arguments);
    va_end(arguments);
    *failure = next;
}
