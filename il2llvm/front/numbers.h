/* Numbers in IL text. Each function passes blanks first. */
#ifndef IL2LLVM_FRONT_NUMBERS_H
#define IL2LLVM_FRONT_NUMBERS_H

#include "scanner.h"

struct number {
    uint32_t bits;
    bool is_float; /* It has a point or an exponent. */
};

bool scan_number(struct scanner *scanner, struct number *number);

/* Decimal or hexadecimal. A negative value comes back in two's complement. */
bool scan_integer(struct scanner *scanner, uint32_t *value);

/* An integer from `least` to `most`; a larger one is past a limit. */
bool scan_count(struct scanner *scanner, const char *what, uint32_t least, uint32_t most,
                uint32_t *value);

/* The value of a float or of an integer. */
bool scan_real(struct scanner *scanner, float *value);

#endif
