/* What IL means, as a scalar program. No LLVM is needed. */
#ifndef IL2LLVM_LOWER_LOWER_H
#define IL2LLVM_LOWER_LOWER_H

#include "il.h"
#include "scalar/scalar.h"

/*
 * Gives an optimised program that points into `source`. The caller releases it, also after a
 * failure. Needs the default floating-point environment.
 */
int il_lower(const struct il_program *source, const struct abi_variant *variant,
             struct scalar_program *program, struct failure *failure);

#endif
