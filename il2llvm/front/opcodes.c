#include "opcodes.h"

#include <stddef.h>

#define X(id, spelling, shape, signature, options) \
    [IL_OP_##id] = { #id, spelling, signature, IL_SHAPE_##shape, options },
const struct il_opcode il_opcodes[IL_OP_COUNT] = { IL_OPCODES(X) };
#undef X
