#include "check.h"

#include <stdlib.h>

/* Each is said once for a slot. */
enum remark {
    REMARK_UNBOUND_GLOBAL = 1,
    REMARK_NARROW_GLOBAL = 2,
    REMARK_UNWRITTEN_OUTPUT = 4,
    REMARK_DOMAIN_LEAVES_OUTPUT = 8,
};

struct module_check {
    uint8_t remarks_made[ABI_MAX_SLOTS];
};

void check_destroy(struct device *device, struct module_check *check)
{
    (void)device;
    free(check);
}

static bool is_news(const struct module *module, uint32_t slot, enum remark remark)
{
    uint8_t *made = &module->check->remarks_made[slot];
    bool news = !(*made & remark);

    *made |= (uint8_t)remark;
    return news;
}

static void check_global(const struct module *module, uint32_t slot, const struct mem *mem)
{
    if (!mem) {
        if (is_news(module, slot, REMARK_UNBOUND_GLOBAL))
            report_note("g[] is bound to no memory: it reads as 0, and stores to it are dropped");
        return;
    }

    uint32_t element_bytes = format_element_bytes(mem->resource->surface.format);
    if (element_bytes != ABI_VECTOR_BYTES && is_news(module, slot, REMARK_NARROW_GLOBAL))
        report_note(
            "g[] is bound to a resource of %s, whose elements have %u bytes. g[n] always has 16, so it covers the %u elements from %u * n on. For one element a thread, use a format of four 32-bit channels, or a UAV",
            mem->resource->format->name, element_bytes, ABI_VECTOR_BYTES / element_bytes,
            ABI_VECTOR_BYTES / element_bytes);
}

static void check_output(const struct module *module, uint32_t index, const struct mem *mem)
{
    struct abi_slot slot = module->image->interface.slots[index];
    const struct drv_launch *launch = &module->launch;
    CALdomain domain = { launch->origin[0], launch->origin[1], launch->size[0], launch->size[1] };

    if (!slot.access && is_news(module, index, REMARK_UNWRITTEN_OUTPUT))
        report_note("%s is declared, but the kernel never writes it", slot_name(slot).text);
    if (mem && domain.width && domain.height && !resource_holds(mem->resource, domain) &&
        is_news(module, index, REMARK_DOMAIN_LEAVES_OUTPUT))
        report_note(
            "the domain of %u x %u at (%u, %u) leaves %s, which has %u x %u elements; a CALdomain is an origin and a size, not two corners",
            domain.width, domain.height, domain.x, domain.y, slot_name(slot).text,
            mem->resource->surface.width, mem->resource->surface.height);
}

CALresult check_and_launch(struct device *device, struct module *module, struct mem *const *mems)
{
    const struct abi_interface *interface = &module->image->interface;
    if (!module->check && !(module->check = calloc(1, sizeof(*module->check))))
        return REFUSE_NO_MEMORY();

    for (uint32_t i = 0; i < interface->slot_count; i++) {
        if (interface->slots[i].kind == ABI_SLOT_GLOBAL && interface->slots[i].access)
            check_global(module, i, mems[i]);
        else if (interface->slots[i].kind == ABI_SLOT_OUTPUT)
            check_output(module, i, mems[i]);
    }
    return context_launch(device, module->context, &module->launch);
}
