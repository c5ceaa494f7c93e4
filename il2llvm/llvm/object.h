/* Reads the 64-bit little-endian ELF objects that LLVM writes. Every offset is checked. */
#ifndef IL2LLVM_LLVM_OBJECT_H
#define IL2LLVM_LLVM_OBJECT_H

#include "failure.h"

#include <elf.h>
#include <stdbool.h>

struct object {
    const uint8_t *bytes;
    size_t size;
    Elf64_Ehdr header;
    uint32_t section_count;
};

struct object_section {
    Elf64_Shdr header;
    const char *name;
    const uint8_t *bytes; /* header.sh_size of them, not aligned; NULL for SHT_NOBITS. */
};

struct object_symbol {
    Elf64_Sym entry;
    const char *name;
};

/* Keeps `bytes`, and checks every section. */
int object_open(struct object *object, const uint8_t *bytes, size_t size, struct failure *failure);

/* `index` is below section_count. */
struct object_section object_section_at(const struct object *object, uint32_t index);

/* Each returns false if there is no such thing. */
bool object_find_section(const struct object *object, const char *name,
                         struct object_section *section);
bool object_symbol_at(const struct object *object, uint32_t index, struct object_symbol *symbol);
bool object_find_symbol(const struct object *object, const char *name,
                        struct object_symbol *symbol);

#endif
