/*
 * Names for PM4 packets, compute registers and their fields, as Mesa spells them
 * (src/amd/common/sid.h and src/amd/registers/). They serve only to print and read packets as text.
 */
#ifndef DRV_TRACE_PM4_NAMES_H
#define DRV_TRACE_PM4_NAMES_H

#include "chip.h"

#include <stdbool.h>
#include <stdint.h>

/* A type-3 packet header. */
enum {
    PM4_TEXT_PREDICATE = 1 << 0,
    PM4_TEXT_COMPUTE = 1 << 1,
    PM4_TEXT_RESERVED_BITS = 0xfc,
    PM4_TEXT_OPCODE_SHIFT = 8,
    PM4_TEXT_OPCODE_MASK = 0xff,
    PM4_TEXT_COUNT_SHIFT = 16,
    /* Body words minus one. The highest value marks a NOP that has no body. */
    PM4_TEXT_COUNT_MASK = 0x3fff,
    PM4_TEXT_TYPE_SHIFT = 30,
    PM4_TEXT_TYPE_3 = 3,
    PM4_TEXT_MAX_NAMED_WORDS = 8,
};

/* Each row below holds for a set of generations: a bit for each enum chip_generation. */

struct pm4_field {
    const char *name; /* NULL ends a list. */
    uint8_t low_bit;
    uint8_t high_bit;
    uint16_t generations;
};

/* A word of a packet's body, or a register. */
struct pm4_word {
    const char *name;
    const struct pm4_field *fields; /* Or NULL. */
};

struct pm4_packet {
    const char *name;
    uint8_t opcode;
    uint16_t generations;
    /* Not 0 for a packet whose body is an offset from here, then values for registers. */
    uint32_t register_base;
    struct pm4_word words[PM4_TEXT_MAX_NAMED_WORDS];
};

struct pm4_register {
    uint32_t address;
    uint16_t generations;
    struct pm4_word word;
};

static inline bool pm4_row_applies(uint16_t generations, enum chip_generation generation)
{
    return (generations >> generation) & 1;
}

static inline uint32_t pm4_field_mask(const struct pm4_field *field)
{
    return (UINT32_MAX >> (31 - field->high_bit)) & (UINT32_MAX << field->low_bit);
}

/* Each gives NULL for what the generation does not have. */
const struct pm4_packet *pm4_packet_by_opcode(enum chip_generation generation, uint32_t opcode);
const struct pm4_packet *pm4_packet_by_name(enum chip_generation generation, const char *name);
const struct pm4_register *pm4_register_by_address(enum chip_generation generation,
                                                   uint64_t address);
const struct pm4_register *pm4_register_by_name(enum chip_generation generation, const char *name);

#endif
