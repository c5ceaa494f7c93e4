/* cmocka, with the headers that it needs ahead of it. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Fails the test unless `text` holds `part`, and shows both. */
#define assert_contains(text, part) testing_assert_contains(text, part, __FILE__, __LINE__)

void testing_assert_contains(const char *text, const char *part, const char *file, int line);

#endif
