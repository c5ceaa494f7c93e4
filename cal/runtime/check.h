/* RECAL_CHECK: explains on stderr what the API tolerates but is probably a mistake. */
#ifndef CAL_CHECK_H
#define CAL_CHECK_H

#include "module.h"

/* Stands in for context_launch. `mems` has an entry for each slot, NULL where none is in use. */
CALresult check_and_launch(struct device *device, struct module *module, struct mem *const *mems);

/* Accepts NULL. */
void check_destroy(struct device *device, struct module_check *check);

#endif
