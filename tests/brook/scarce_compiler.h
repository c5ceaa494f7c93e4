/* brcc's passes, for a test in C++. */
#ifndef TESTS_BROOK_SCARCE_COMPILER_H
#define TESTS_BROOK_SCARCE_COMPILER_H

#include <stdbool.h>
#include <stdio.h>

bool compile_file(const char *path, FILE *messages);

#endif
