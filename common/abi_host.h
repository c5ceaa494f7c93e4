/*
 * What abi.h leaves to the CPU: its targets, its descriptors and the entry point of its code.
 *
 * The code is one flat, position-independent block that calls nothing outside itself. It reads the
 * words of its bindings in place, so a CPU kernel has no arguments to copy.
 */
#ifndef COMMON_ABI_HOST_H
#define COMMON_ABI_HOST_H

#include "abi.h"
#include "format.h"

/* The x86-64 names are the levels of its psABI. */
#define ABI_HOST_SSE4 "x86-64-v2"
#define ABI_HOST_AVX2 "x86-64-v3"
#define ABI_HOST_AVX512 "x86-64-v4"
#define ABI_HOST_NEON "aarch64"

enum {
    ABI_HOST_ALIGNMENT = 64, /* Of the code and of a workspace. */
};

/* Code always runs with rounding to nearest and with every exception masked. */
enum abi_host_flag {
    /* The processor must flush denormals, which it does to floats and doubles alike. Code that
     * holds doubles leaves this off, and flushes its floats itself. */
    ABI_HOST_FLUSH_DENORMALS = 1 << 0,
};

/* The words of a descriptor. */
enum abi_host_descriptor_word {
    ABI_HOST_ADDRESS_LOW,
    ABI_HOST_ADDRESS_HIGH,
    ABI_HOST_RECORDS, /* Bytes in the raw descriptor; whole elements in the others. */
    ABI_HOST_FORMAT,  /* 0 in the raw descriptor. */
};

/* The fields of the format word. */
enum {
    ABI_HOST_CHANNELS_MASK = 0x7, /* 1, 2 or 4 */
    ABI_HOST_REPLICATES = 1 << 3,
    ABI_HOST_CHANNEL_SHIFT = 4, /* The rest is an enum format_channel. */
};

static inline uint32_t abi_host_format_word(struct format format)
{
    return (uint32_t)format.channel << ABI_HOST_CHANNEL_SHIFT | format.channels |
           (format.replicates ? ABI_HOST_REPLICATES : 0);
}

/*
 * Runs the groups, or the pixels, from `x_begin` up to `x_end` in one row. Pixels count from the
 * domain's origin, and `x_begin` is then a multiple of ABI_WAVE_LANES. The run is not empty.
 * `bindings` has ABI_BINDING_WORDS for each slot that is accessed, `launch` has ABI_LAUNCH_WORDS,
 * and `workspace` is the calling thread's own.
 */
typedef void abi_host_entry(const uint32_t *const *bindings, const uint32_t *launch,
                            void *workspace, uint32_t x_begin, uint32_t x_end, uint32_t y,
                            uint32_t z);

#endif
