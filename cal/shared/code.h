#ifndef CAL_CODE_H
#define CAL_CODE_H

#include "image.h"

/*
 * An image's machine code for a target, from the cheapest place that has it: the image itself, the
 * cache, or LLVM. The caller frees the kernel.
 */
int code_obtain(const struct image *image, const char *target, const struct abi_variant *variant,
                struct abi_kernel **kernel, struct failure *failure);

/* The variant that is stored in images: default samplers, and the largest group as one row. */
struct abi_variant code_default_variant(const struct abi_interface *interface);

static inline bool code_group_is_open(const struct abi_interface *interface)
{
    return interface->stage == ABI_STAGE_COMPUTE && !interface->group_size[0];
}

#endif
