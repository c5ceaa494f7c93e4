/* The types of the kernel language, laid out as the host's C++ compiler lays them out. */
#ifndef BRCC_TYPES_H
#define BRCC_TYPES_H

#include "compilation.h"

enum {
    MAX_WIDTH = 4,
    MAX_DOUBLE_WIDTH = 2,
    MAX_MEMBERS = 256,
};

/* The numeric ones are in order of promotion. */
enum scalar {
    SCALAR_VOID,
    SCALAR_STRUCT,
    SCALAR_TRUTH, /* What comparisons give: all bits or none, and 1 or 0 as a number. */
    SCALAR_CHAR,
    SCALAR_UCHAR,
    SCALAR_SHORT,
    SCALAR_USHORT,
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_COUNT
};

struct member {
    const struct name *name;
    const struct type *type;
    uint32_t offset;
};

/* Each type exists once, so pointers compare. */
struct type {
    const char *spelling;
    enum scalar scalar;
    uint32_t width;
    uint32_t bytes;
    uint32_t member_count;
    const struct member *members;
};

/* NULL where the language has none. */
const struct type *vector_type(enum scalar scalar, uint32_t width);
const struct type *scalar_type(enum scalar scalar);
/* The type itself, unless it is a signed integer. */
const struct type *unsigned_twin(const struct type *type);
/* Copies the members and gives them their offsets. */
struct type *struct_type(struct compilation *c, const struct member *members, uint32_t count);
/* The type in which an operation on the two works. */
const struct type *common_type(const struct type *a, const struct type *b);
void types_declare(struct compilation *c);

static inline bool is_numeric(const struct type *type)
{
    return type->scalar >= SCALAR_TRUTH;
}

static inline bool is_floating(const struct type *type)
{
    return type->scalar >= SCALAR_FLOAT;
}

static inline bool is_narrow(const struct type *type)
{
    return type->scalar >= SCALAR_CHAR && type->scalar <= SCALAR_USHORT;
}

#endif
