/* Channels of 8 and 16 bits. */
#include "services.h"

#include <math.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_SMALLEST_NORMAL = 0x0400,
    HALF_TO_FLOAT_SHIFT = 23 - 10,
    HALF_TO_FLOAT_BIAS = (127 - 15) << 23,
    SIGN_SHIFT = 16,
    FLOAT_INFINITY = 0x7f800000,
};

#define HALF_DENORMAL_UNIT 0x1p-24F

/* To nearest even, as adding and removing this much leaves no fraction. */
static int32_t round_to_integer(float value)
{
    const float no_fraction = 0x1.8p23F;
    return (int32_t)(value + no_fraction - no_fraction);
}

static uint32_t decode_half(uint32_t half)
{
    uint32_t sign = (half & HALF_SIGN) << SIGN_SHIFT;
    uint32_t magnitude = half & (HALF_SIGN - 1);

    if (magnitude < HALF_SMALLEST_NORMAL)
        return sign | float_bits((float)magnitude * HALF_DENORMAL_UNIT);
    if (magnitude >= HALF_INFINITY)
        return sign | FLOAT_INFINITY | magnitude << HALF_TO_FLOAT_SHIFT;
    return sign | ((magnitude << HALF_TO_FLOAT_SHIFT) + HALF_TO_FLOAT_BIAS);
}

static uint32_t encode_half(uint32_t word)
{
    uint32_t sign = word >> SIGN_SHIFT & HALF_SIGN;
    uint32_t magnitude = word & INT32_MAX;

    if (magnitude > FLOAT_INFINITY)
        return sign | HALF_NAN;
    if (magnitude < decode_half(HALF_SMALLEST_NORMAL))
        return sign | (uint32_t)round_to_integer(float_from_bits(magnitude) / HALF_DENORMAL_UNIT);

    uint32_t is_odd = magnitude >> HALF_TO_FLOAT_SHIFT & 1;
    uint32_t rounded = magnitude + (1U << (HALF_TO_FLOAT_SHIFT - 1)) - 1 + is_odd;
    return sign | min_u32((rounded - HALF_TO_FLOAT_BIAS) >> HALF_TO_FLOAT_SHIFT, HALF_INFINITY);
}

static const struct {
    bool is_normalized;
    int32_t lowest;
    int32_t highest;
} ranges[FORMAT_FLOAT16] = {
    [FORMAT_UNORM8] = { true, 0, UINT8_MAX },   [FORMAT_SNORM8] = { true, -INT8_MAX, INT8_MAX },
    [FORMAT_UINT8] = { false, 0, UINT8_MAX },   [FORMAT_SINT8] = { false, INT8_MIN, INT8_MAX },
    [FORMAT_UNORM16] = { true, 0, UINT16_MAX }, [FORMAT_SNORM16] = { true, -INT16_MAX, INT16_MAX },
    [FORMAT_UINT16] = { false, 0, UINT16_MAX }, [FORMAT_SINT16] = { false, INT16_MIN, INT16_MAX },
};

uint32_t cpu_decode_channel(enum format_channel channel, uint32_t stored)
{
    if (channel == FORMAT_FLOAT16)
        return decode_half(stored);

    int32_t lowest = ranges[channel].lowest;
    int32_t highest = ranges[channel].highest;
    int32_t value = (int32_t)stored;
    if (value > highest)
        value -= 2 * (highest + 1);
    if (!ranges[channel].is_normalized)
        return (uint32_t)value;
    return float_bits((float)(value < lowest ? lowest : value) / (float)highest);
}

uint32_t cpu_encode_channel(enum format_channel channel, uint32_t word)
{
    if (channel == FORMAT_FLOAT16)
        return encode_half(word);

    int32_t lowest = ranges[channel].lowest;
    int32_t highest = ranges[channel].highest;
    int64_t value = lowest < 0 ? (int64_t)(int32_t)word : (int64_t)word;
    if (ranges[channel].is_normalized) {
        float real = float_from_bits(word);
        if (isnan(real))
            return 0;
        value = round_to_integer((fabsf(real) > 1 ? copysignf(1, real) : real) * (float)highest);
    }
    if (value < lowest)
        return (uint32_t)lowest;
    return (uint32_t)(value > highest ? highest : value);
}
