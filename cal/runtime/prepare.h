/* The long way to launch, for a module that is not prepared. */
#ifndef CAL_PREPARE_H
#define CAL_PREPARE_H

#include "module.h"

/*
 * Checks and resolves every slot, then launches with the size that `module->launch` holds. If the
 * launch needed nothing around it, the module is left prepared.
 * `block` is NULL for a pixel launch, and `params` may be.
 */
CALresult prepare_and_launch(struct device *device, struct module *module, const CALdomain3D *block,
                             const CALdomainparam *params);

#endif
