#ifndef CAL_COUNTER_H
#define CAL_COUNTER_H

#include "context.h"

void counter_destroy(struct device *device, struct context *context, struct counter *counter);

/* Called before and after each piece of work, for the idle counters that are measuring. */
void counters_mark_edge(struct device *device, struct context *context);

#endif
