/* Which devices there are, and which ordinal each has. The caller holds the library's lock. */
#ifndef CAL_ADAPTERS_H
#define CAL_ADAPTERS_H

#include "drv.h"
#include "recal.h"

struct adapter {
    struct drv_adapter facts;
    CALuint fixed_ordinal;
};

/* The devices that RECAL_DEVICE chooses, and the Radeons that RECAL_VISIBLE_DEVICES leaves. */
CALresult adapters_count(CALuint *count);
CALresult adapters_count_radeons(CALuint *count);
CALresult adapters_find(CALuint ordinal, struct adapter *adapter);

/* The next question looks at the machine and the environment again. */
void adapters_forget(void);

#endif
