#include "link.h"

#include "abi_host.h"
#include "limits_of_input.h"
#include "llvm/object.h"

#include <errno.h>

enum origin {
    FROM_PLACE,
    FROM_PAGE_OF_PLACE, /* To the page of the target. */
    FROM_PAGE_OF_TARGET,
};

/* Bits `shift` and up of a distance fill `bits` bits of a word, from `position`. */
static const struct relocation_kind {
    uint32_t type;
    enum origin origin;
    uint8_t shift;
    uint8_t bits;
    uint8_t position;
} kinds[] = {
    /* From the psABI of x86-64, and "ELF for the Arm 64-bit Architecture". */
    { R_X86_64_PC32, FROM_PLACE, 0, 32, 0 },
    { R_X86_64_PLT32, FROM_PLACE, 0, 32, 0 },
    { R_AARCH64_PREL32, FROM_PLACE, 0, 32, 0 },
    { R_AARCH64_CALL26, FROM_PLACE, 2, 26, 0 },
    { R_AARCH64_JUMP26, FROM_PLACE, 2, 26, 0 },
    { R_AARCH64_ADR_PREL_PG_HI21, FROM_PAGE_OF_PLACE, 12, 2, 29 },
    { R_AARCH64_ADR_PREL_PG_HI21, FROM_PAGE_OF_PLACE, 14, 19, 5 },
    { R_AARCH64_ADD_ABS_LO12_NC, FROM_PAGE_OF_TARGET, 0, 12, 10 },
    { R_AARCH64_LDST8_ABS_LO12_NC, FROM_PAGE_OF_TARGET, 0, 12, 10 },
    { R_AARCH64_LDST16_ABS_LO12_NC, FROM_PAGE_OF_TARGET, 1, 11, 10 },
    { R_AARCH64_LDST32_ABS_LO12_NC, FROM_PAGE_OF_TARGET, 2, 10, 10 },
    { R_AARCH64_LDST64_ABS_LO12_NC, FROM_PAGE_OF_TARGET, 3, 9, 10 },
    { R_AARCH64_LDST128_ABS_LO12_NC, FROM_PAGE_OF_TARGET, 4, 8, 10 },
};

#define NOT_LOADED UINT64_MAX

struct linker {
    struct object object;
    uint64_t *starts; /* Of each section, in the code. */
    struct linked_code *code;
    struct failure *failure;
};

static uint64_t page_of(uint64_t offset)
{
    return offset - offset % ABI_HOST_PAGE_BYTES;
}

static int locate(const struct linker *linker, struct object_symbol symbol, uint64_t *offset)
{
    uint16_t section = symbol.entry.st_shndx;

    if (section >= linker->object.section_count || linker->starts[section] == NOT_LOADED)
        return FAIL(linker->failure, -EIO, "internal error: the code for the CPU refers to '%s'",
                    symbol.name);
    *offset = linker->starts[section] + symbol.entry.st_value;
    return 0;
}

static void patch(const struct relocation_kind *kind, uint8_t *code, uint64_t place,
                  uint64_t target)
{
    uint64_t distance = target - place;
    uint32_t field = (uint32_t)((UINT64_C(1) << kind->bits) - 1) << kind->position;
    uint32_t word;

    if (kind->origin == FROM_PAGE_OF_PLACE)
        distance = page_of(target) - page_of(place);
    else if (kind->origin == FROM_PAGE_OF_TARGET)
        distance = target - page_of(target);
    memcpy(&word, code + place, sizeof(word));
    word = (word & ~field) | ((uint32_t)(distance >> kind->shift) << kind->position & field);
    memcpy(code + place, &word, sizeof(word));
}

static int relocate(const struct linker *linker, uint64_t section_start, Elf64_Rela relocation)
{
    uint32_t type = (uint32_t)ELF64_R_TYPE(relocation.r_info);
    uint64_t place = section_start + relocation.r_offset;
    struct object_symbol symbol;
    uint64_t target;
    bool is_known = false;

    if (place + sizeof(uint32_t) > linker->code->size ||
        !object_symbol_at(&linker->object, (uint32_t)ELF64_R_SYM(relocation.r_info), &symbol))
        return FAIL(linker->failure, -EIO, "internal error: LLVM wrote a damaged relocation");
    int error = locate(linker, symbol, &target);
    if (error)
        return error;

    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (kinds[i].type != type)
            continue;
        patch(&kinds[i], linker->code->bytes, place, target + (uint64_t)relocation.r_addend);
        is_known = true;
    }
    if (!is_known)
        return FAIL(linker->failure, -EIO, "internal error: LLVM wrote a relocation of type %u",
                    type);
    return 0;
}

static int relocate_all(const struct linker *linker)
{
    int error = 0;

    for (uint32_t i = 0; i < linker->object.section_count; i++) {
        struct object_section table = object_section_at(&linker->object, i);
        uint32_t subject = table.header.sh_info;
        if (table.header.sh_type != SHT_RELA || subject >= linker->object.section_count ||
            linker->starts[subject] == NOT_LOADED)
            continue;
        for (size_t n = 0; !error && n < table.header.sh_size / sizeof(Elf64_Rela); n++) {
            Elf64_Rela relocation;
            memcpy(&relocation, table.bytes + n * sizeof(relocation), sizeof(relocation));
            error = relocate(linker, linker->starts[subject], relocation);
        }
    }
    return error;
}

static uint64_t place_sections(const struct linker *linker)
{
    uint64_t size = 0;

    for (uint32_t i = 0; i < linker->object.section_count; i++) {
        Elf64_Shdr header = object_section_at(&linker->object, i).header;
        linker->starts[i] = NOT_LOADED;
        if (header.sh_type == SHT_PROGBITS &&
            (header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC) {
            linker->starts[i] = align_up(size, max_u64(header.sh_addralign, 1));
            size = linker->starts[i] + header.sh_size;
        }
    }
    return size;
}

static int load_sections(struct linker *linker, struct arena *arena)
{
    linker->starts = ARENA_NEW(arena, uint64_t, linker->object.section_count);
    if (!linker->starts)
        return FAIL(linker->failure, -ENOMEM, "out of memory");

    uint64_t size = place_sections(linker);
    if (size > LIMIT_IMAGE_BYTES)
        return FAIL(linker->failure, -E2BIG, "the kernel's code exceeds the limit of 256 MiB");
    linker->code->size = (uint32_t)size;
    linker->code->bytes = ARENA_NEW(arena, uint8_t, size);
    if (!linker->code->bytes)
        return FAIL(linker->failure, -ENOMEM, "out of memory");

    for (uint32_t i = 0; i < linker->object.section_count; i++) {
        struct object_section section = object_section_at(&linker->object, i);
        if (linker->starts[i] != NOT_LOADED)
            memcpy(linker->code->bytes + linker->starts[i], section.bytes, section.header.sh_size);
    }
    return 0;
}

int host_link(struct unit *unit, const uint8_t *bytes, size_t size, const char *entry,
              struct linked_code *code)
{
    struct linker linker = { .code = code, .failure = unit->failure };
    struct object_symbol symbol;
    uint64_t entry_offset = 0;

    int error = object_open(&linker.object, bytes, size, unit->failure);
    if (!error)
        error = load_sections(&linker, &unit->arena);
    if (!error)
        error = relocate_all(&linker);
    if (error)
        return error;

    if (!object_find_symbol(&linker.object, entry, &symbol))
        return FAIL(unit->failure, -EIO, "internal error: the code for the CPU has no entry point");
    error = locate(&linker, symbol, &entry_offset);
    code->entry_offset = (uint32_t)entry_offset;
    return error;
}
