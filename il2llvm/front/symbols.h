/* Everything that IL names by a number. Numbers are sparse, so nothing is sized by them. */
#ifndef IL2LLVM_FRONT_SYMBOLS_H
#define IL2LLVM_FRONT_SYMBOLS_H

#include "arena.h"

#include <stdbool.h>
#include <stdint.h>

enum symbol_kind {
    SYMBOL_TEMP,
    SYMBOL_MACRO_INPUT,
    SYMBOL_MACRO_OUTPUT,
    SYMBOL_CASE,
    SYMBOL_BUILTIN,
    SYMBOL_PIXEL_INPUT,
    /* These have a slot. */
    SYMBOL_OUTPUT,
    SYMBOL_GLOBAL,
    SYMBOL_COUNTER,
    SYMBOL_GDS_SLOT,
    SYMBOL_INTERPOLANT_SLOT,
    SYMBOL_SHARED_TEMP_SLOT,
    /* From here on they must be declared, before or after their use. */
    SYMBOL_CONSTANTS,
    SYMBOL_RESOURCE,
    SYMBOL_UAV,
    /* From here on they have no slot. */
    SYMBOL_LITERAL,
    SYMBOL_ARRAY,
    SYMBOL_LDS,
    SYMBOL_GDS,
    SYMBOL_FUNCTION,
    SYMBOL_MACRO,
    SYMBOL_KIND_COUNT
};

enum {
    SYMBOL_ROOT_BITS = 10,
    SYMBOL_BRANCH_BITS = 2,
    SYMBOL_SCOPE_BITS = 27,
};

/* What a declaration says about a resource, a UAV, or a part of the LDS or the GDS. */
struct memory_shape {
    uint32_t stride;    /* 0 unless it is structured. */
    uint32_t bytes;     /* LDS and GDS */
    uint8_t dimensions; /* 0 unless it is typed. */
    bool normalized;
};

struct symbol {
    uint64_t key;
    struct symbol *branches[1 << SYMBOL_BRANCH_BITS];
    struct symbol *next; /* In the order of first mention. */
    const char *first_mention;
    uint32_t number;
    uint8_t kind; /* enum symbol_kind */
    bool declared;
    /* Its dense number, its slot, or (LDS and GDS) its first byte. */
    uint32_t index;
    union {
        struct memory_shape shape;
        struct body *body;
    };
};

/* A digital search tree, whose depth is bounded whatever the numbers. Zeroed, it is empty. */
struct symbols {
    struct symbol *roots[1 << SYMBOL_ROOT_BITS];
    struct symbol *first;
    struct symbol *last;
};

/* `scope` tells apart the registers of different macros, and the cases of different switches. */
struct symbol *symbols_find(struct symbols *symbols, enum symbol_kind kind, uint32_t scope,
                            uint32_t number);

/* The symbol must be new. NULL if memory is short. */
struct symbol *symbols_add(struct symbols *symbols, struct arena *arena, enum symbol_kind kind,
                           uint32_t scope, uint32_t number);

#endif
