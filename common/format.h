/* Resource formats: how an element is stored, and what a fetch makes of it. */
#ifndef COMMON_FORMAT_H
#define COMMON_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

enum format_channel {
    FORMAT_UNORM8,
    FORMAT_SNORM8,
    FORMAT_UINT8,
    FORMAT_SINT8,
    FORMAT_UNORM16,
    FORMAT_SNORM16,
    FORMAT_UINT16,
    FORMAT_SINT16,
    FORMAT_FLOAT16,
    /* 32-bit channels pass bit for bit. They differ only in the 1 that fills a missing w. */
    FORMAT_INT32,
    FORMAT_FLOAT32,
    FORMAT_CHANNEL_COUNT
};

/*
 * What devices can fetch and store. A double is two FORMAT_FLOAT32 channels. CAL's bit-packed
 * formats have no buffer format on a Radeon; the CAL layer widens them around a launch.
 */
struct format {
    uint8_t channel;  /* enum format_channel */
    uint8_t channels; /* 1, 2 or 4 */
    /* A fetch copies the only channel to all four lanes. Otherwise y and z are 0 and w is 1. */
    bool replicates;
};

static inline uint32_t format_channel_bytes(struct format format)
{
    if (format.channel >= FORMAT_INT32)
        return sizeof(uint32_t);
    return format.channel >= FORMAT_UNORM16 ? sizeof(uint16_t) : sizeof(uint8_t);
}

static inline uint32_t format_element_bytes(struct format format)
{
    return format_channel_bytes(format) * format.channels;
}

#endif
