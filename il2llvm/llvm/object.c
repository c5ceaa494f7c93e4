#include "object.h"

#include <errno.h>

static bool holds(size_t size, uint64_t offset, uint64_t length)
{
    return offset <= size && length <= size - offset;
}

static Elf64_Shdr section_header(const struct object *object, uint32_t index)
{
    Elf64_Shdr header;
    memcpy(&header, object->bytes + object->header.e_shoff + index * sizeof(header),
           sizeof(header));
    return header;
}

/* An empty name if there is none at that place. */
static const char *string_at(const struct object *object, uint32_t table_index, uint32_t offset)
{
    if (table_index >= object->section_count)
        return "";

    Elf64_Shdr table = section_header(object, table_index);
    if (table.sh_type != SHT_STRTAB || offset >= table.sh_size)
        return "";

    const char *text = (const char *)object->bytes + table.sh_offset + offset;
    return memchr(text, '\0', table.sh_size - offset) ? text : "";
}

static bool is_sound(const struct object *object)
{
    const Elf64_Ehdr *header = &object->header;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_shentsize != sizeof(Elf64_Shdr) ||
        !holds(object->size, header->e_shoff, object->section_count * sizeof(Elf64_Shdr)))
        return false;

    for (uint32_t i = 0; i < object->section_count; i++) {
        Elf64_Shdr section = section_header(object, i);
        if (section.sh_type != SHT_NOBITS &&
            !holds(object->size, section.sh_offset, section.sh_size))
            return false;
    }
    return true;
}

int object_open(struct object *object, const uint8_t *bytes, size_t size, struct failure *failure)
{
    *object = (struct object){ .bytes = bytes, .size = size };
    if (size >= sizeof(object->header))
        memcpy(&object->header, bytes, sizeof(object->header));
    object->section_count = object->header.e_shnum;
    return is_sound(object) ? 0 : FAIL(failure, -EIO, "LLVM wrote an object that cannot be read");
}

struct object_section object_section_at(const struct object *object, uint32_t index)
{
    Elf64_Shdr header = section_header(object, index);
    return (struct object_section){
        .header = header,
        .name = string_at(object, object->header.e_shstrndx, header.sh_name),
        .bytes = header.sh_type == SHT_NOBITS ? NULL : object->bytes + header.sh_offset,
    };
}

bool object_find_section(const struct object *object, const char *name,
                         struct object_section *section)
{
    for (uint32_t i = 0; i < object->section_count; i++) {
        *section = object_section_at(object, i);
        if (strcmp(section->name, name) == 0)
            return true;
    }
    return false;
}

bool object_symbol_at(const struct object *object, uint32_t index, struct object_symbol *symbol)
{
    struct object_section table;
    if (!object_find_section(object, ".symtab", &table) || !table.bytes ||
        index >= table.header.sh_size / sizeof(Elf64_Sym))
        return false;

    memcpy(&symbol->entry, table.bytes + index * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
    symbol->name = string_at(object, table.header.sh_link, symbol->entry.st_name);
    return true;
}

bool object_find_symbol(const struct object *object, const char *name, struct object_symbol *symbol)
{
    for (uint32_t i = 0; object_symbol_at(object, i, symbol); i++) {
        if (strcmp(symbol->name, name) == 0)
            return true;
    }
    return false;
}
