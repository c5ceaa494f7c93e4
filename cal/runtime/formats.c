#include "formats.h"

#include "util.h"

/*
 * One-channel formats of the first SDKs give their value in all four lanes, which programs of that
 * time rely on. Later ones fill the other lanes with 0, 0 and 1, as a card was seen to do.
 */
#define REPLICATES(name, channels) \
    ((channels) == 1 && CAL_FORMAT_##name <= CAL_FORMAT_SNORM_INT32_4)

#define ROW(name, channel, channels) \
    [CAL_FORMAT_##name] = { #name, { channel, channels, REPLICATES(name, channels) }, PACKING_NONE }
#define FAMILY(name, channel) \
    ROW(name##_1, channel, 1), ROW(name##_2, channel, 2), ROW(name##_4, channel, 4)
#define PACKED(name, channel, packing) \
    [CAL_FORMAT_##name] = { #name, { channel, 1, false }, packing }

static const struct format_info formats[] = {
    FAMILY(UNORM_INT8, FORMAT_UNORM8),
    FAMILY(SNORM_INT8, FORMAT_SNORM8),
    FAMILY(UNSIGNED_INT8, FORMAT_UINT8),
    FAMILY(SIGNED_INT8, FORMAT_SINT8),
    FAMILY(UNORM_INT16, FORMAT_UNORM16),
    FAMILY(SNORM_INT16, FORMAT_SNORM16),
    FAMILY(UNSIGNED_INT16, FORMAT_UINT16),
    FAMILY(SIGNED_INT16, FORMAT_SINT16),
    /* Programs keep raw bits in the two "normalised" families. */
    FAMILY(UNORM_INT32, FORMAT_INT32),
    FAMILY(SNORM_INT32, FORMAT_INT32),
    FAMILY(UNSIGNED_INT32, FORMAT_INT32),
    FAMILY(SIGNED_INT32, FORMAT_INT32),
    FAMILY(FLOAT16, FORMAT_FLOAT16),
    FAMILY(FLOAT32, FORMAT_FLOAT32),
    ROW(FLOAT64_1, FORMAT_FLOAT32, 2),
    ROW(FLOAT64_2, FORMAT_FLOAT32, 4),
    PACKED(UNORM_SHORT_565, FORMAT_UINT16, PACKING_565),
    PACKED(UNORM_SHORT_555, FORMAT_UINT16, PACKING_555),
    PACKED(UNORM_INT10_3, FORMAT_INT32, PACKING_101010),
};

const struct format_info *format_find(CALformat format)
{
    return (size_t)format < ARRAY_LEN(formats) ? &formats[format] : NULL;
}
