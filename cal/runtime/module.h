/*
 * A module keeps its next launch ready for the driver. calCtxSetMem stores one pointer into it, and
 * a launch whose module is still prepared adds only its size.
 */
#ifndef CAL_MODULE_H
#define CAL_MODULE_H

#include "cal_ext.h"
#include "context.h"
#include "image.h"

enum {
    MODULE_SLOT_NAME_SIZE = 16,
    STAGE_COUNT = ABI_STAGE_COMPUTE + 1,
};

/* The kernel as compiled for one group size and one state of the samplers. */
struct variant {
    struct variant *next; /* Used less recently. */
    struct abi_variant key;
    struct drv_program *program;
    struct abi_kernel header;
};

/* What a slot's CALname stands for. */
struct name {
    const struct drv_binding **binding;
    struct module *module;
    CALmem mem;     /* It may have been released since. */
    CALname handle; /* 0 until the program asks for it. */
};

struct sampler {
    struct module *module;
    CALname handle;
    uint32_t number;
    uint32_t values[CAL_SAMPLER_PARAM_BORDER_COLOR]; /* As the program gave them. */
};

struct module {
    struct drv_launch launch;
    /* While the entry of its own stage equals the device's epoch, `launch` lacks only its size. */
    uint64_t prepared_at[STAGE_COUNT];
    CALprogramGrid last_grid;
    CALdomain last_domain;
    CALmodule handle; /* Its CALfunc too. */
    struct context *context;
    struct image *image;
    struct abi_variant wanted;
    struct variant *variants;
    struct module_check *check;
    struct name *names;                  /* One for each slot. */
    const struct drv_binding **bindings; /* Likewise, and one for RECAL_CHECK. */
    struct sampler samplers[ABI_MAX_SAMPLERS];
};

void module_destroy(struct device *device, struct module *module);

static inline void module_unprepare(struct module *module)
{
    memset(module->prepared_at, 0, sizeof(module->prepared_at));
}

static inline bool slot_has_name(struct abi_slot slot)
{
    return slot.kind <= ABI_SLOT_UAV;
}

struct slot_name {
    char text[MODULE_SLOT_NAME_SIZE];
};

struct slot_name slot_name(struct abi_slot slot);

/* Puts the variant for `key` first in the list, compiling it if need be. It holds the lock. */
CALresult variant_select(struct device *device, const struct image *image,
                         const struct abi_variant *key, struct variant **list);
/* Puts a kernel that is already compiled first in the list. */
CALresult variant_add(struct device *device, const struct abi_kernel *kernel,
                      const struct abi_variant *key, struct variant **list);
void variants_destroy(struct device *device, struct variant *list);

void sampler_init(struct sampler *sampler, struct module *module, uint32_t number);

#endif
