/* CAL's formats in the terms of the drivers. */
#ifndef CAL_FORMATS_H
#define CAL_FORMATS_H

#include "cal.h"
#include "format.h"

enum packing {
    PACKING_NONE,
    PACKING_565,
    PACKING_555,
    PACKING_101010,
    PACKING_COUNT
};

struct format_info {
    const char *name;
    struct format stored; /* For a packed format, the one integer that holds its bits. */
    enum packing packing;
};

/* NULL if there is no such format. */
const struct format_info *format_find(CALformat format);

#endif
