/* Instructions that are defined by other instructions, as macros are. */
#ifndef IL2LLVM_FRONT_BUILTINS_H
#define IL2LLVM_FRONT_BUILTINS_H

#include "mnemonics.h"

enum {
    BUILTIN_MAX_SOURCES = 3,
    BUILTIN_MAX_ROWS = 4,
};

struct builtin {
    /* How many registers in a row each operand stands for; 0 if there is no such operand. */
    uint8_t result_rows;
    uint8_t source_rows[BUILTIN_MAX_SOURCES];
    uint8_t result_lanes; /* It yields this many lanes. */
    const char *body;
};

extern const struct builtin builtins[IL_BUILTIN_COUNT];

#endif
