/* Sources: Mesa's gfx8.json, gfx10-rsrc.json and gfx11-rsrc.json; CLRX's GcnMemHandling. */
#include "format.h"

#include "numeric.h"

enum {
    INTEGERS = 1 << UINT | 1 << SINT,
    NORMALS = 1 << UNORM | 1 << SNORM,
    FIXED = NORMALS | 1 << USCALED | 1 << SSCALED | INTEGERS,
    REAL = 1 << FLOAT,
};

/*
 * In the order of DATA_FORMAT, from 1. The later generations number their formats by going through
 * the same list, and within each layout through the number formats that they offer for it.
 */
static const struct {
    uint8_t bits[4];
    uint8_t numbers, gfx11_numbers;
} layouts[] = {
    { { 8 }, FIXED, FIXED },
    { { 16 }, FIXED | REAL, FIXED | REAL },
    { { 8, 8 }, FIXED, FIXED },
    { { 32 }, INTEGERS | REAL, INTEGERS | REAL },
    { { 16, 16 }, FIXED | REAL, FIXED | REAL },
    { { 11, 11, 10 }, FIXED | REAL, REAL },
    { { 10, 11, 11 }, FIXED | REAL, REAL },
    { { 2, 10, 10, 10 }, FIXED, NORMALS | INTEGERS },
    { { 10, 10, 10, 2 }, FIXED, FIXED },
    { { 8, 8, 8, 8 }, FIXED, FIXED },
    { { 32, 32 }, INTEGERS | REAL, INTEGERS | REAL },
    { { 16, 16, 16, 16 }, FIXED | REAL, FIXED | REAL },
    { { 32, 32, 32 }, INTEGERS | REAL, INTEGERS | REAL },
    { { 32, 32, 32, 32 }, INTEGERS | REAL, INTEGERS | REAL },
};

static struct format describe(size_t layout, unsigned number)
{
    struct format format = { .bits = layouts[layout].bits, .number = number };

    for (; format.component_count < 4 && format.bits[format.component_count];)
        format.size += format.bits[format.component_count++];
    format.size /= 8;
    return format;
}

bool find_format(enum generation generation, unsigned code, struct format *format)
{
    if (generation < GFX10) {
        unsigned layout = field(code, 0, 4) - 1, number = field(code, 4, 3);
        if (layout >= LENGTH(layouts) || !has_bit(layouts[layout].numbers, number))
            return false;
        *format = describe(layout, number);
        return true;
    }

    unsigned next = 1;
    for (size_t layout = 0; layout < LENGTH(layouts); layout++) {
        uint64_t numbers =
            generation == GFX10 ? layouts[layout].numbers : layouts[layout].gfx11_numbers;
        while (numbers) {
            unsigned number = take_lane(&numbers);
            if (next++ == code) {
                *format = describe(layout, number);
                return true;
            }
        }
    }
    return false;
}

static unsigned first_bit(const struct format *format, unsigned component)
{
    unsigned first = 0;

    for (unsigned i = 0; i < component; i++)
        first += format->bits[i];
    return first;
}

uint32_t unpack_component(const struct format *format, const uint8_t *element, unsigned component)
{
    unsigned first = first_bit(format, component), bits = format->bits[component];
    uint32_t word = 0;

    memcpy(&word, element + (size_t)first / 32 * 4, LESSER(format->size, 4U));
    uint32_t value = field(word, first % 32, bits);
    int32_t signed_value = signed_field(value, 0, bits);

    switch (format->number) {
    case UNORM:
        return bits_of_f32((float)value / (float)low_bits(bits));
    case SNORM:
        return bits_of_f32(fmaxf((float)signed_value / (float)low_bits(bits - 1), -1));
    case USCALED:
        return bits_of_f32((float)value);
    case SSCALED:
        return bits_of_f32((float)signed_value);
    case SINT:
        return (uint32_t)signed_value;
    case FLOAT:
        if (bits == 32)
            return value;
        return bits_of_f32(bits == 16 ? half_value(value) : small_float_value(value, bits - 5));
    default:
        return value;
    }
}

static uint32_t rounded(double value, double low, double high)
{
    return isnan(value) ? 0 : (uint32_t)(int32_t)rint(CLAMPED(value, low, high));
}

static uint32_t narrowed(enum number_format number, unsigned bits, uint32_t value)
{
    double real = f32_from_bits(value);
    double top = (double)low_bits(bits), signed_top = (double)low_bits(bits - 1);

    if (bits == 32)
        return value;
    switch (number) {
    case UNORM:
        return rounded(real * top, 0, top);
    case SNORM:
        return rounded(real * signed_top, -signed_top, signed_top);
    case UINT:
        return rounded(value, 0, top);
    case SINT:
        return rounded((int32_t)value, -signed_top - 1, signed_top);
    default:
        if (bits == 16)
            return half_from(real);
        return real < 0 ? 0 : small_float_from(fabs(real), bits - 5, false);
    }
}

void pack_component(const struct format *format, uint8_t *element, unsigned component,
                    uint32_t value)
{
    unsigned first = first_bit(format, component), bits = format->bits[component];
    uint8_t *place = element + (size_t)first / 32 * 4;
    uint32_t word = 0;

    memcpy(&word, place, LESSER(format->size, 4U));
    word |= field(narrowed(format->number, bits, value), 0, bits) << first % 32;
    memcpy(place, &word, LESSER(format->size, 4U));
}
