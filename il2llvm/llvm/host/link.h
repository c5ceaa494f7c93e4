/* Turns an object for the CPU into one block of code that runs at any page-aligned address. */
#ifndef IL2LLVM_LLVM_HOST_LINK_H
#define IL2LLVM_LLVM_HOST_LINK_H

#include "llvm/unit.h"

struct linked_code {
    uint8_t *bytes; /* In the unit's arena. */
    uint32_t size;
    uint32_t entry_offset;
};

/* Fails if the object refers to anything outside itself. */
int host_link(struct unit *unit, const uint8_t *bytes, size_t size, const char *entry,
              struct linked_code *code);

#endif
