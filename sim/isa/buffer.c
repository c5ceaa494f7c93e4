/* MUBUF and MTBUF: vector memory through a descriptor. */
#include "descriptor.h"
#include "families.h"
#include "format.h"
#include "numeric.h"

enum {
    MAX_DWORDS = MAX_LANE_BYTES / 4
};

static void transfer_dwords_apart(struct wave *wave, const struct instruction *instruction,
                                  const struct descriptor *descriptor, enum isa_path path)
{
    struct addresses addresses[MAX_DWORDS];
    unsigned count = instruction->memory.size / 4U;

    /* A load may overwrite its own address, so every dword is located first. */
    for (unsigned i = 0; i < count; i++)
        locate_in_buffer(wave, instruction, descriptor, 4 * i, 4, &addresses[i]);
    for (unsigned i = 0; i < count; i++)
        transfer_lanes(wave, instruction, &addresses[i], 4 * i, 4, path);
}

/* Each dword of an untyped access is checked, and swizzled, by itself. */
static void run_untyped(struct wave *wave, const struct instruction *instruction)
{
    unsigned size = instruction->memory.size;
    struct descriptor descriptor;
    struct addresses first, last;

    read_descriptor(wave, instruction, &descriptor);
    enum isa_path path = is_scratch(&descriptor) ? ISA_PATH_SCRATCH : instruction->memory.path;
    locate_in_buffer(wave, instruction, &descriptor, 0, LESSER(size, 4U), &first);
    if (size > 4)
        locate_in_buffer(wave, instruction, &descriptor, size - 4, 4, &last);

    if (size > 4 && (descriptor.element_size || last.lanes != first.lanes))
        transfer_dwords_apart(wave, instruction, &descriptor, path);
    else
        transfer_lanes(wave, instruction, &first, 0, size, path);
    count_vector_access(wave, instruction);
}

static void run_atomic(struct wave *wave, const struct instruction *instruction)
{
    struct descriptor descriptor;
    struct addresses addresses;

    read_descriptor(wave, instruction, &descriptor);
    locate_in_buffer(wave, instruction, &descriptor, 0, instruction->memory.size, &addresses);
    atomic_lanes(wave, instruction, &addresses);
    count_vector_access(wave, instruction);
}

static uint32_t one_in(const struct format *format)
{
    return format->number == UINT || format->number == SINT ? 1 : bits_of_f32(1);
}

/* Fills a row for each component of the format. */
static void unpack_rows(const struct format *format, const union staging *staging, uint32_t *rows)
{
    if (format->bits[0] == 32) {
        split_into_rows(staging, format->component_count, rows);
        return;
    }
    for (unsigned i = 0; i < format->component_count; i++) {
        for (size_t lane = 0; lane < LANES; lane++)
            *rows++ = unpack_component(format, &staging->bytes[lane * format->size], i);
    }
}

static void pack_rows(const struct format *format, const uint32_t *rows, union staging *staging)
{
    if (format->bits[0] == 32) {
        join_rows(rows, format->component_count, staging);
        return;
    }
    memset(staging, 0, (size_t)LANES * format->size);
    for (unsigned i = 0; i < format->component_count; i++) {
        for (size_t lane = 0; lane < LANES; lane++)
            pack_component(format, &staging->bytes[lane * format->size], i, *rows++);
    }
}

/* A lane that is out of range reads an element of zeros, and its selects still apply. */
static void load_elements(struct wave *wave, const struct instruction *instruction,
                          const uint32_t selects[4], const struct format *format,
                          const struct addresses *addresses)
{
    static const char axes[] = "XYZW";
    union staging staging;
    uint32_t components[MAX_DWORDS * LANES], constant[LANES];

    if (addresses->lanes != UINT64_MAX)
        memset(&staging, 0, sizeof(staging));
    access_lanes(wave->run, addresses, &staging, format->size, instruction->memory.path, ISA_READ);
    unpack_rows(format, &staging, components);
    for (unsigned i = 0; i < instruction->target.count; i++) {
        const uint32_t *row = constant;

        if (selects[i] == SELECT_ZERO || selects[i] == SELECT_ONE)
            fill_row(constant, selects[i] == SELECT_ONE ? one_in(format) : 0);
        else if (selects[i] - SELECT_X < format->component_count)
            row = &components[(size_t)(selects[i] - SELECT_X) * LANES];
        else
            violation(wave->run, "DST_SEL_%c is %u, but the format has %u components", axes[i],
                      selects[i], format->component_count);
        write_row(wave, instruction->target.index + i, row);
    }
}

/*
 * A store undoes the selects: each component comes from the register that would load it. LLVM and
 * ACO leave out trailing registers that have the value which the hardware supplies.
 */
static const uint32_t *row_for_component(struct wave *wave, const struct operand *data,
                                         const uint32_t selects[4], unsigned component)
{
    static const uint32_t zeros[LANES];

    for (unsigned i = 0; i < 4; i++) {
        if (selects[i] != SELECT_X + component)
            continue;
        if (i < data->count)
            return vgpr(wave, data->index + i);
        return wave->run->facts->stores_repeat_x ? vgpr(wave, data->index) : zeros;
    }
    violation(wave->run, "the selects give no value for component %u of the format", component);
}

static void store_elements(struct wave *wave, const struct instruction *instruction,
                           const uint32_t selects[4], const struct format *format,
                           const struct addresses *addresses)
{
    const struct operand *data = &instruction->sources[SOURCE_DATA];
    union staging staging;
    uint32_t components[MAX_DWORDS * LANES];

    if (format->number == USCALED || format->number == SSCALED)
        violation(wave->run, "scaled formats cannot be stored");
    for (unsigned i = 0; i < format->component_count; i++)
        memcpy(&components[(size_t)i * LANES], row_for_component(wave, data, selects, i),
               LANES * sizeof(*components));
    pack_rows(format, components, &staging);
    access_lanes(wave->run, addresses, &staging, format->size, instruction->memory.path, ISA_WRITE);
}

static void check_alignment(struct wave *wave, const struct addresses *addresses,
                            const struct format *format)
{
    unsigned alignment = format->bits[0] % 8 ? 4 : format->bits[0] / 8U;
    uint64_t all_bits = 0;

#pragma omp simd reduction(| : all_bits)
    for (unsigned lane = 0; lane < LANES; lane++)
        all_bits |= addresses->of[lane];
    for (uint64_t left = all_bits % alignment ? addresses->lanes : 0; left;) {
        unsigned lane = take_lane(&left);
        if (addresses->of[lane] & (alignment - 1))
            violation(wave->run, "lane %u's element at %#llx is not aligned to %u bytes", lane,
                      (unsigned long long)addresses->of[lane], alignment);
    }
}

/* A formatted element is in range or out of it as a whole. */
static void transfer_elements(struct wave *wave, const struct instruction *instruction,
                              const struct descriptor *descriptor, const struct format *format)
{
    struct addresses addresses;

    if (descriptor->element_size && descriptor->element_size < format->size)
        violation(wave->run, "the format is larger than the buffer's swizzled elements");
    locate_in_buffer(wave, instruction, descriptor, 0, format->size, &addresses);
    check_alignment(wave, &addresses, format);
    if (!instruction->memory.stores)
        load_elements(wave, instruction, descriptor->selects, format, &addresses);
    else if (addresses.lanes)
        store_elements(wave, instruction, descriptor->selects, format, &addresses);
    count_vector_access(wave, instruction);
}

static const struct format *format_coded(struct run *run, unsigned code)
{
    struct format *format = &run->formats[code];

    if (!format->bits && !find_format(run->facts->generation, code, format))
        violation(run, "unknown buffer format %#x", code);
    return format;
}

static void run_formatted(struct wave *wave, const struct instruction *instruction)
{
    static const uint8_t null_bits[4] = { 32, 32, 32, 32 };
    static const struct format null_format = { null_bits, UINT, MAX_DWORDS, MAX_LANE_BYTES };
    struct descriptor descriptor;

    read_descriptor(wave, instruction, &descriptor);
    bool is_null = !descriptor.format && !descriptor.records;
    transfer_elements(wave, instruction, &descriptor,
                      is_null ? &null_format : format_coded(wave->run, descriptor.format));
}

/* MTBUF has the format in the instruction, and does not use the descriptor's selects. */
static void run_typed(struct wave *wave, const struct instruction *instruction)
{
    const struct format *format = format_coded(wave->run, instruction->memory.format);
    struct descriptor descriptor;

    read_descriptor(wave, instruction, &descriptor);
    for (unsigned i = 0; i < 4; i++) {
        uint32_t missing = i == 3 ? SELECT_ONE : SELECT_ZERO;
        descriptor.selects[i] = i < format->component_count ? SELECT_X + i : missing;
    }
    transfer_elements(wave, instruction, &descriptor, format);
}

static void take_operands(struct statement *statement, struct instruction *instruction)
{
    struct memory_form *form = &instruction->memory;
    struct operand *sources = instruction->sources;
    unsigned count = registers_for(form->size);
    bool returns = take_cache_policy(statement, form);
    struct operand data = take_registers(
        statement, OPERAND_VGPR, form->atomic ? count * atomic_operand_count(form->atomic) : count);

    if (form->stores || form->atomic)
        sources[SOURCE_DATA] = data;
    if (form->atomic ? returns : !form->stores) {
        instruction->target = data;
        instruction->target.count = (uint8_t)count;
    }
    form->has_index = take_flag(statement, "idxen");
    form->has_offset = take_flag(statement, "offen");
    form->offset = take_number(statement, "offset", 0);
    if (form->has_index || form->has_offset)
        sources[SOURCE_ADDRESS] =
            take_registers(statement, OPERAND_VGPR, (unsigned)form->has_index + form->has_offset);
    else
        take_off(statement);
    sources[SOURCE_BASE] = take_registers(statement, OPERAND_SGPR, 4);
    sources[SOURCE_OFFSET] = take_source(statement, TYPE_U32);
}

bool bind_buffer(struct statement *statement, struct instruction *instruction)
{
    struct memory_form *form = &instruction->memory;
    bool is_typed = statement->name[0] == 't';
    const char *operation = after(statement->name + is_typed, "buffer_");

    if (!operation || !read_memory_operation(operation, form) || form->size > MAX_LANE_BYTES)
        return false;
    take_operands(statement, instruction);

    if (is_typed) {
        bool is_gfx12 = statement->run->facts->generation >= GFX12;
        form->format = (uint8_t)(is_gfx12 ? field(instruction->words[1], 23, 7)
                                          : field(instruction->words[0], 19, 7));
        take_flag(statement, "format");
        instruction->run = run_typed;
    } else if (form->has_format) {
        instruction->run = run_formatted;
    } else {
        instruction->run = form->atomic ? run_atomic : run_untyped;
    }
    return true;
}
