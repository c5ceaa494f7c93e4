/* RECAL_CHECK: explains on stderr what the API tolerates but is probably a mistake. */
#ifndef CAL_CHECK_H
#define CAL_CHECK_H

#include "module.h"

/*
 * For a launch that is ready. It may put in a variant that notes accesses outside a resource.
 * `mems` has an entry for each slot, NULL where none is in use.
 */
CALresult check_before_launch(struct device *device, struct module *module,
                              struct mem *const *mems);
/* Sleeps until the launch is done, so the module may be gone afterwards. */
CALresult check_after_launch(struct device *device, const struct module *module);

/* Accepts NULL. */
void check_destroy(struct device *device, struct module_check *check);

#endif
