/* The limits past which input is refused. docs/reliability.md lists them for users. */
#ifndef COMMON_LIMITS_OF_INPUT_H
#define COMMON_LIMITS_OF_INPUT_H

enum {
    LIMIT_SOURCE_BYTES = 16 << 20,
    LIMIT_EXPANDED_STATEMENTS = 1000000,
    LIMIT_NESTING = 256,
    LIMIT_IMAGE_BYTES = 256 << 20,
};

#endif
