#include "testing.h"

#include <string.h>

void testing_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("expected \"%s\" in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}
