/* Macros that kernels get from a header. */
#ifndef TESTS_BROOK_MACROS_H
#define TESTS_BROOK_MACROS_H

#define OFFSET 0.5f
#define PRODUCT(a, b) ((a) * (b))
#define SCALE(...) PRODUCT(__VA_ARGS__)

#endif
