/* Assembly text with the directives that docs/kernel-abi.md describes. */
#ifndef IL2LLVM_LLVM_AMDGPU_LISTING_H
#define IL2LLVM_LLVM_AMDGPU_LISTING_H

#include "directives.h"
#include "llvm/unit.h"

/* Generates the unit's module, which carries IL line numbers, as BACKEND_ASSEMBLY. */
int listing_give(struct unit *unit, const struct kernel_description *description,
                 const struct backend_request *request, struct backend_result *result);

#endif
