/* Buffer descriptors: their fields, and each generation's addressing and range check. */
#ifndef SIM_ISA_DESCRIPTOR_H
#define SIM_ISA_DESCRIPTOR_H

#include "memory.h"

enum {
    SELECT_ZERO = 0,
    SELECT_ONE = 1,
    SELECT_X = 4
};

struct descriptor {
    uint64_t base;
    uint32_t stride, records;
    uint32_t format;       /* As find_format() takes it. */
    uint32_t selects[4];   /* DST_SEL */
    uint32_t range_select; /* OOB_SELECT */
    uint32_t element_size; /* Of a swizzled buffer; otherwise 0. */
    uint32_t index_stride;
    bool adds_lane;
};

/* Reads an instruction's descriptor. A field that is reserved, or not emulated, is a violation. */
void read_descriptor(struct wave *wave, const struct instruction *instruction,
                     struct descriptor *descriptor);

/* Locates bytes [skip, skip + size) of the access, for the active lanes that are in range. */
void locate_in_buffer(struct wave *wave, const struct instruction *instruction,
                      const struct descriptor *descriptor, uint32_t skip, uint32_t size,
                      struct addresses *addresses);

static inline bool is_scratch(const struct descriptor *descriptor)
{
    return descriptor->adds_lane && descriptor->element_size;
}

#endif
