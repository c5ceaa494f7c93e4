/* What `recal trace` sees of a Radeon: its packets on stderr, and a capture file. */
#ifndef DRV_TRACE_TRACE_H
#define DRV_TRACE_TRACE_H

#include "drv.h"

/*
 * Observes a Radeon that has just been opened, if RECAL_TRACE_PM4 is set or RECAL_CAPTURE names a
 * file. Whoever sets those asks for output, so problems with it go to stderr too.
 */
void drv_trace_attach(struct drv_device *device);

#endif
