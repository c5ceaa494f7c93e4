/*
 * Sources: Mesa's register files for the fields; its notes in ac_descriptors.c and si_state.c for
 * OOB_SELECT and the units of NUM_RECORDS; CLRX's GcnMemHandling for the addressing.
 */
#include "descriptor.h"

#include "numeric.h"

enum {
    RANGE_INDEX_AND_OFFSET,
    RANGE_INDEX,
    RANGE_NOT_EMPTY,
    RANGE_RAW
};
enum {
    RESOURCE_LEVEL_BIT = 24
};

/* The bits of word 3 that we know: selects, format, swizzling, range check and cache hints. */
static uint32_t known_bits(enum generation generation)
{
    static const uint32_t known[] = {
        [GFX8] = 0x38ffffff,  [GFX9] = 0x08e7ffff,  [GFX10] = 0x3de7ffff,
        [GFX11] = 0x3ce3ffff, [GFX12] = 0x30e3ffff,
    };
    return known[generation];
}

static uint32_t swizzle_element_size(enum generation generation, const uint32_t words[4])
{
    if (generation >= GFX11)
        return field(words[1], 30, 2) ? 2U << field(words[1], 30, 2) : 0;
    if (!has_bit(words[1], 31))
        return 0;
    return generation == GFX8 ? 2U << field(words[3], 19, 2) : 4;
}

static const char *fault_in(const struct run *run, const struct descriptor *descriptor,
                            const uint32_t words[4])
{
    enum generation generation = run->facts->generation;
    bool has_format = generation < GFX10 ? field(descriptor->format, 0, 4) : descriptor->format;

    if (words[3] & ~known_bits(generation))
        return "word 3 has bits that are reserved or not supported";
    if (descriptor->records == 0)
        return NULL;
    if (generation == GFX10 && !has_bit(words[3], RESOURCE_LEVEL_BIT))
        return "RESOURCE_LEVEL must be 1";
    if (!has_format && !(generation < GFX10 && descriptor->adds_lane))
        return "its format is INVALID, which disables the buffer";
    if (descriptor->element_size == 2)
        return "swizzling by 2 bytes is not supported";
    if (is_scratch(descriptor) && descriptor->index_stride < run->wave_size)
        return "wrong wave size: INDEX_STRIDE is less than the lanes of a wave";
    return NULL;
}

void read_descriptor(struct wave *wave, const struct instruction *instruction,
                     struct descriptor *descriptor)
{
    unsigned first = instruction->sources[SOURCE_BASE].index;
    const uint32_t *words = &wave->sgprs[first];
    enum generation generation = wave->run->facts->generation;

    *descriptor = (struct descriptor){
        .base = sgpr_pair(wave, first) & low_bits(ADDRESS_BITS),
        .stride = field(words[1], 16, 14),
        .records = words[2],
        .format = field(words[3], 12, 7),
        .range_select = field(words[3], 28, 2),
        .element_size = swizzle_element_size(generation, words),
        .index_stride = 8U << field(words[3], 21, 2),
        .adds_lane = has_bit(words[3], 23),
    };
    for (unsigned i = 0; i < 4; i++)
        descriptor->selects[i] = field(words[3], 3 * i, 3);
    if (generation < GFX10) {
        uint32_t data_format = field(words[3], 15, 4);
        descriptor->format = data_format | field(words[3], 12, 3) << 4;
        if (descriptor->adds_lane)
            descriptor->stride |= data_format << 14;
    }
    /*
     * From gfx9, swizzling depends on IDXEN (LLVM's IntrinsicsAMDGPU.td). ACO counts on there being
     * none without an index: it reads its constant tables through a descriptor whose stride and
     * swizzle fields hold the top bits of a canonical address.
     */
    if (generation >= GFX9 && !instruction->memory.has_index && !descriptor->adds_lane)
        descriptor->element_size = 0;

    const char *fault = fault_in(wave->run, descriptor, words);
    if (fault)
        violation(wave->run, "buffer descriptor {%#x, %#x, %#x, %#x}: %s", words[0], words[1],
                  words[2], words[3], fault);
}

/* A lane is in range if each of these is below its limit. NO_LIMIT turns a test off. */
struct limits {
    int64_t index;
    int64_t offset;   /* Within the record. */
    int64_t position; /* Index and offset combined. */
};

#define NO_LIMIT (INT64_C(1) << 32)

static struct limits gcn_limits(enum generation generation, const struct descriptor *descriptor,
                                bool has_index, int64_t bytes)
{
    bool counts_records = generation == GFX8 ? descriptor->element_size != 0 : has_index;

    if (descriptor->stride && counts_records)
        return (struct limits){ descriptor->records, descriptor->stride, NO_LIMIT };
    return (struct limits){ NO_LIMIT, NO_LIMIT, bytes };
}

static struct limits limits_of(const struct run *run, const struct instruction *instruction,
                               const struct descriptor *descriptor, uint32_t scalar_offset,
                               uint32_t size)
{
    int64_t tail = run->facts->checks_whole_payload ? size - 1 : 0;
    int64_t bytes = (int64_t)descriptor->records - scalar_offset - tail;
    struct limits structured = { descriptor->records, descriptor->stride - tail, NO_LIMIT };

    if (run->facts->generation < GFX10)
        return gcn_limits(run->facts->generation, descriptor, instruction->memory.has_index, bytes);
    switch (descriptor->range_select) {
    case RANGE_INDEX_AND_OFFSET:
        return structured;
    case RANGE_INDEX:
        return (struct limits){ descriptor->records, NO_LIMIT, NO_LIMIT };
    case RANGE_NOT_EMPTY:
        return (struct limits){ descriptor->records ? NO_LIMIT : 0, NO_LIMIT, NO_LIMIT };
    default:
        if (!descriptor->element_size)
            return (struct limits){ NO_LIMIT, bytes, NO_LIMIT };
        if (run->facts->generation >= GFX11 && descriptor->stride)
            return structured;
        return (struct limits){ NO_LIMIT, NO_LIMIT, bytes };
    }
}

/* The lanes whose value is below the limit. */
INLINE uint64_t lanes_below(const uint32_t *values, int64_t limit)
{
    if (limit <= 0 || limit >= NO_LIMIT)
        return limit <= 0 ? 0 : UINT64_MAX;

    uint32_t low = 0, high = 0, bound = (uint32_t)limit;
#pragma omp simd reduction(| : low, high)
    for (unsigned lane = 0; lane < 32; lane++) {
        low |= (uint32_t)(values[lane] < bound) << lane;
        high |= (uint32_t)(values[32 + lane] < bound) << lane;
    }
    return (uint64_t)high << 32 | low;
}

/* Where each lane is in a buffer. All of it wraps at 32 bits. */
struct places {
    uint32_t index[LANES], offset[LANES], position[LANES];
};

INLINE void find_places(struct wave *wave, const struct instruction *instruction,
                        const struct descriptor *descriptor, uint32_t skip, struct places *places)
{
    static const uint32_t zeros[LANES];
    const struct memory_form *form = &instruction->memory;
    unsigned address = instruction->sources[SOURCE_ADDRESS].index;
    const uint32_t *indices = form->has_index ? vgpr(wave, address) : zeros;
    const uint32_t *offsets = form->has_offset ? vgpr(wave, address + form->has_index) : zeros;
    uint32_t lane_bits = descriptor->adds_lane ? LANES - 1 : 0;
    uint32_t stride = descriptor->stride, start = (uint32_t)form->offset + skip;

    FOR_ALL_LANES (lane) {
        places->index[lane] = indices[lane] + (lane & lane_bits);
        places->offset[lane] = offsets[lane] + start;
        places->position[lane] = places->index[lane] * stride + places->offset[lane];
    }
    if (!descriptor->element_size)
        return;

    uint32_t element = descriptor->element_size, run = descriptor->index_stride;
    FOR_ALL_LANES (lane) {
        uint32_t index = places->index[lane], offset = places->offset[lane];
        places->position[lane] = (index & ~(run - 1)) * stride + (offset & ~(element - 1)) * run +
                                 (index & (run - 1)) * element + (offset & (element - 1));
    }
}

/* Compilers add the wave's offset either to the descriptor's base or as the scalar offset. */
static void check_scratch_places(struct wave *wave, const struct places *places,
                                 uint64_t scalar_offset, uint32_t size)
{
    uint64_t furthest = 0;

    if (scalar_offset >= wave->scratch_offset)
        scalar_offset -= wave->scratch_offset;
    for (uint64_t left = active_lanes(wave); left;) {
        unsigned lane = take_lane(&left);
        uint64_t unwrapped = (uint64_t)(places->offset[lane] & ~3U) * wave->run->wave_size;
        furthest = GREATER(furthest, GREATER(unwrapped, places->position[lane]));
    }
    if (active_lanes(wave))
        check_scratch(wave, scalar_offset + furthest + size);
}

/* Cases on which the sources differ, so that no program should count on either answer. */
static void check_doubts(struct wave *wave, const struct descriptor *descriptor,
                         const struct limits *limits, uint64_t past_record, uint64_t past_4_gib)
{
    if (past_record && wave->run->facts->generation < GFX10)
        violation(wave->run, "lane %u's offset is past the stride of %u, which GCN may not check",
                  take_lane(&past_record), descriptor->stride);
    if (past_4_gib && limits->index != NO_LIMIT)
        violation(wave->run, "lane %u's index times the stride passes 32 bits, and may wrap",
                  take_lane(&past_4_gib));
}

WIDE static void locate(struct wave *wave, const struct instruction *instruction,
                        const struct descriptor *descriptor, uint32_t skip, uint32_t size,
                        struct addresses *addresses)
{
    uint32_t scalar_offset = (uint32_t)read_scalar(wave, &instruction->sources[SOURCE_OFFSET]);
    struct limits limits = limits_of(wave->run, instruction, descriptor, scalar_offset, size);
    uint64_t base = descriptor->base + scalar_offset;
    struct places places;

    find_places(wave, instruction, descriptor, skip, &places);
    FOR_ALL_LANES (lane)
        addresses->of[lane] = base + places.position[lane];
    if (is_scratch(descriptor))
        check_scratch_places(wave, &places, scalar_offset, size);

    uint64_t lanes = active_lanes(wave) & lanes_below(places.index, limits.index) &
                     lanes_below(places.position, limits.position);
    addresses->lanes = lanes & lanes_below(places.offset, limits.offset);

    uint64_t past_4_gib = 0;
    if ((uint64_t)descriptor->records * descriptor->stride > (uint64_t)NO_LIMIT)
        past_4_gib = addresses->lanes & ~lanes_below(places.index, NO_LIMIT / descriptor->stride);
    check_doubts(wave, descriptor, &limits, lanes & ~addresses->lanes, past_4_gib);
}

void locate_in_buffer(struct wave *wave, const struct instruction *instruction,
                      const struct descriptor *descriptor, uint32_t skip, uint32_t size,
                      struct addresses *addresses)
{
    locate(wave, instruction, descriptor, skip, size, addresses);
}
