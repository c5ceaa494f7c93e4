/* The formats of buffer elements, and conversion between them and registers. */
#ifndef SIM_ISA_FORMAT_H
#define SIM_ISA_FORMAT_H

#include "chip.h"

enum {
    FORMAT_CODES = 128
};

enum number_format {
    UNORM,
    SNORM,
    USCALED,
    SSCALED,
    UINT,
    SINT,
    FLOAT = 7
};

struct format {
    const uint8_t *bits; /* Of each component, from the lowest address. */
    enum number_format number;
    unsigned component_count, size;
};

/*
 * `code` is the FORMAT field, or before gfx10 DATA_FORMAT with NUM_FORMAT above it. Returns false
 * if the generation has no such format.
 */
bool find_format(enum generation generation, unsigned code, struct format *format);

uint32_t unpack_component(const struct format *format, const uint8_t *element, unsigned component);
/* The element must start as zeros. */
void pack_component(const struct format *format, uint8_t *element, unsigned component,
                    uint32_t value);

#endif
