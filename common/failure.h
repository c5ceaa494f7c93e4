/*
 * How internal functions fail: they return 0 or a negative errno, and on failure leave a sentence
 * for the user in a `struct failure`. Reporting needs no allocation, so it cannot fail itself.
 */
#ifndef COMMON_FAILURE_H
#define COMMON_FAILURE_H

#include "util.h"

enum {
    FAILURE_TEXT_SIZE = 1024
};

struct failure {
    char text[FAILURE_TEXT_SIZE];
};

/* Text past the end of the buffer is cut. */
void failure_print(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3) COLD;

/* `return FAIL(failure, -EINVAL, "...")`. A macro, so that the analyser sees the result. */
#define FAIL(failure, code, ...) (failure_print(failure, __VA_ARGS__), (code))

#endif
