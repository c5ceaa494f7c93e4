/* The Radeons that we compile for and drive, by their LLVM names. */
#ifndef COMMON_CHIP_H
#define COMMON_CHIP_H

#include <stddef.h>

/* The compiler and the driver each keep their own table of facts, indexed by this. */
enum chip_generation {
    CHIP_GFX6,
    CHIP_GFX7,
    CHIP_GFX8,
    CHIP_GFX9,
    CHIP_GFX90A, /* CDNA 2 and 3: gfx9 with packed thread ids and one unified register file. */
    CHIP_GFX10,
    CHIP_GFX10_3,
    CHIP_GFX11,
    CHIP_GFX12,
    CHIP_GENERATION_COUNT
};

struct chip {
    const char *name;
    enum chip_generation generation;
};

extern const struct chip chips[];
extern const size_t chip_count;

/* NULL if no chip has that name. */
const struct chip *chip_find(const char *name);

#endif
