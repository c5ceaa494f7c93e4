/* Images, modules and their names. */
#include "module.h"

#include "check.h"
#include "code.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const slot_prefixes[] = {
    [ABI_SLOT_INPUT] = "i",
    [ABI_SLOT_OUTPUT] = "o",
    [ABI_SLOT_CONSTANTS] = "cb",
    [ABI_SLOT_UAV] = "uav",
};

struct slot_name slot_name(struct abi_slot slot)
{
    struct slot_name name = { "g[]" };
    if (slot.kind != ABI_SLOT_GLOBAL)
        snprintf(name.text, sizeof(name.text), "%s%u", slot_prefixes[slot.kind], slot.id);
    return name;
}

static CALresult read_image(CALimage *image, const void *buffer, CALuint size)
{
    CLEAR_OUTPUT(image);
    if (!buffer)
        return REFUSE_NULL(buffer);

    struct image *restored = NULL;
    struct failure failure;
    int error = image_restore(buffer, size, &restored, &failure);
    if (error)
        return report_failure(error, &failure);
    *image = (CALimage)restored;
    return CAL_RESULT_OK;
}

EXPORT CALresult calImageRead(CALimage *image, const CALvoid *buffer, CALuint size)
{
    return TRACED(read_image(image, buffer, size), "%u bytes -> %p", size, (void *)SHOWN(image));
}

EXPORT CALresult calImageFree(CALimage image)
{
    return TRACED(image_release(image, IMAGE_LINKED), "%p", (void *)image);
}

static void module_free(struct module *module)
{
    image_free(module->image);
    free(module->names);
    free(module->bindings);
    free(module);
}

/* NULL if memory is short. */
static struct module *module_create(const struct image *image)
{
    uint32_t slot_count = image->interface.slot_count;
    struct module *module = calloc(1, sizeof(*module));
    if (!module)
        return NULL;

    module->image = image_clone(image);
    module->names = calloc(slot_count + 1, sizeof(*module->names));
    module->bindings = calloc(slot_count + 1, sizeof(struct drv_binding *));
    if (!module->image || !module->names || !module->bindings) {
        module_free(module);
        return NULL;
    }

    module->wanted = code_default_variant(&image->interface);
    module->launch = (struct drv_launch){ .bindings = module->bindings, .size = { 0, 0, 1 } };
    for (uint32_t i = 0; i < slot_count; i++)
        module->names[i] = (struct name){ .binding = &module->bindings[i], .module = module };
    for (uint32_t i = 0; i < ABI_MAX_SAMPLERS; i++)
        sampler_init(&module->samplers[i], module, i);
    return module;
}

void module_destroy(struct device *device, struct module *module)
{
    for (uint32_t i = 0; i < module->image->interface.slot_count; i++)
        handle_remove(&device->tables[OBJECT_NAME], module->names[i].handle);
    for (uint32_t i = 0; i < ABI_MAX_SAMPLERS; i++)
        handle_remove(&device->tables[OBJECT_SAMPLER], module->samplers[i].handle);
    handle_remove(&device->tables[OBJECT_MODULE], module->handle);
    variants_destroy(device, module->variants);
    check_destroy(device, module->check);
    module_free(module);
}

static CALresult find_target(CALcontext ctx, char target[DRV_TARGET_SIZE])
{
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    if (!context_find(device, ctx))
        return refuse_context(device, ctx);

    memcpy(target, device->drv->adapter.target, DRV_TARGET_SIZE);
    return CAL_RESULT_OK;
}

/* `kernel` is NULL where the first launch chooses the group, and with it the code. */
static CALresult install(CALmodule *handle, CALcontext ctx, const struct image *image,
                         const struct abi_kernel *kernel)
{
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct context *context = context_find(device, ctx);
    if (!context)
        return refuse_context(device, ctx);
    struct module *module = module_create(image);
    if (!module)
        return REFUSE_NO_MEMORY();

    module->context = context;
    CALresult result =
        kernel ? variant_add(device, kernel, &module->wanted, &module->variants) : CAL_RESULT_OK;
    if (!result && !(module->handle = device_add(device, OBJECT_MODULE, ctx, module)))
        result = REFUSE_NO_MEMORY();
    if (result) {
        module_destroy(device, module);
        return result;
    }
    *handle = module->handle;
    return CAL_RESULT_OK;
}

/* Code is generated with no lock held, so that other threads go on launching. */
static CALresult load(CALmodule *module, CALcontext ctx, CALimage image_handle)
{
    CLEAR_OUTPUT(module);
    char target[DRV_TARGET_SIZE];
    CALresult result = find_target(ctx, target);
    if (result)
        return result;
    const struct image *image = image_of(image_handle, IMAGE_LINKED);
    if (!image)
        return CAL_RESULT_INVALID_PARAMETER;

    struct abi_kernel *kernel = NULL;
    if (!code_group_is_open(&image->interface)) {
        struct abi_variant variant = code_default_variant(&image->interface);
        struct failure failure;
        int error = code_obtain(image, target, &variant, &kernel, &failure);
        if (error)
            return report_failure(error, &failure);
    }
    result = install(module, ctx, image, kernel);
    free(kernel);
    return result;
}

EXPORT CALresult calModuleLoad(CALmodule *module, CALcontext ctx, CALimage image)
{
    return TRACED(load(module, ctx, image), "%#x, %p -> %#x", ctx, (void *)image, SHOWN(module));
}

static CALresult unload(CALcontext ctx, CALmodule handle)
{
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct module *module = device_find(device, OBJECT_MODULE, handle, ctx);
    if (!module)
        return refuse_handle(device, OBJECT_MODULE, handle, ctx);

    module_destroy(device, module);
    return CAL_RESULT_OK;
}

EXPORT CALresult calModuleUnload(CALcontext ctx, CALmodule module)
{
    return TRACED(unload(ctx, module), "%#x, %#x", ctx, module);
}

static CALresult get_entry(CALfunc *func, CALcontext ctx, CALmodule module, const char *procName)
{
    CLEAR_OUTPUT(func);
    if (!procName)
        return REFUSE_NULL(procName);
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    if (!device_find(device, OBJECT_MODULE, module, ctx))
        return refuse_handle(device, OBJECT_MODULE, module, ctx);
    if (strcmp(procName, "main") != 0)
        return REFUSE(CAL_RESULT_ERROR, "a module's only entry is 'main', and not '%s'", procName);

    *func = module;
    return CAL_RESULT_OK;
}

EXPORT CALresult calModuleGetEntry(CALfunc *func, CALcontext ctx, CALmodule module,
                                   const CALchar *procName)
{
    return TRACED(get_entry(func, ctx, module, procName), "%#x, %#x, %s -> %#x", ctx, module,
                  SHOWN_TEXT(procName), SHOWN(func));
}

static struct name *find_name(const struct module *module, const char *text)
{
    const struct abi_interface *interface = &module->image->interface;

    for (uint32_t i = 0; i < interface->slot_count; i++) {
        if (slot_has_name(interface->slots[i]) &&
            strcmp(slot_name(interface->slots[i]).text, text) == 0)
            return &module->names[i];
    }
    return NULL;
}

static struct sampler *find_sampler(struct module *module, const char *text)
{
    for (uint32_t i = 0; i < ABI_MAX_SAMPLERS; i++) {
        char name[MODULE_SLOT_NAME_SIZE];
        snprintf(name, sizeof(name), "s%u", i);
        if ((module->image->interface.samplers_used >> i & 1) && strcmp(name, text) == 0)
            return &module->samplers[i];
    }
    return NULL;
}

static CALresult refuse_name(const struct abi_interface *interface, const char *text)
{
    char names[ABI_MAX_SLOTS * MODULE_SLOT_NAME_SIZE] = " none";
    char *end = names;

    for (uint32_t i = 0; i < interface->slot_count; i++) {
        if (slot_has_name(interface->slots[i]))
            end = stpcpy(stpcpy(end, " "), slot_name(interface->slots[i]).text);
    }
    return REFUSE(CAL_RESULT_ERROR, "the kernel has no '%.64s'; the names that take memory are:%s",
                  text, names);
}

static CALresult get_name(CALname *handle, CALcontext ctx, CALmodule module_handle,
                          const char *varName)
{
    CLEAR_OUTPUT(handle);
    if (!varName)
        return REFUSE_NULL(varName);
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct module *module = device_find(device, OBJECT_MODULE, module_handle, ctx);
    if (!module)
        return refuse_handle(device, OBJECT_MODULE, module_handle, ctx);

    struct name *name = find_name(module, varName);
    struct sampler *sampler = name ? NULL : find_sampler(module, varName);
    if (!name && !sampler)
        return refuse_name(&module->image->interface, varName);

    CALname *kept = name ? &name->handle : &sampler->handle;
    if (!*kept)
        *kept = name ? device_add(device, OBJECT_NAME, ctx, name)
                     : device_add(device, OBJECT_SAMPLER, ctx, sampler);
    *handle = *kept;
    return *handle ? CAL_RESULT_OK : REFUSE_NO_MEMORY();
}

EXPORT CALresult calModuleGetName(CALname *name, CALcontext ctx, CALmodule module,
                                  const CALchar *varName)
{
    return TRACED(get_name(name, ctx, module, varName), "%#x, %#x, %s -> %#x", ctx, module,
                  SHOWN_TEXT(varName), SHOWN(name));
}
