#include "code.h"
#include "module.h"

#include <stdlib.h>

enum {
    /* Older ones are dropped, and come back from the code cache. */
    MAX_VARIANTS = 32
};

void variants_destroy(struct device *device, struct variant *list)
{
    while (list) {
        struct variant *next = list->next;
        DRV(device, program_unload, list->program);
        free(list);
        list = next;
    }
}

CALresult variant_add(struct device *device, const struct abi_kernel *kernel,
                      const struct abi_variant *key, struct variant **list)
{
    struct variant *variant = calloc(1, sizeof(*variant));
    if (!variant)
        return REFUSE_NO_MEMORY();
    int error = DRV(device, program_load, kernel, &variant->program);
    if (error) {
        free(variant);
        return device_failure(device, error);
    }

    variant->key = *key;
    variant->header = *kernel;
    variant->next = *list;
    *list = variant;

    for (size_t kept = 1; variant->next && kept < MAX_VARIANTS; kept++)
        variant = variant->next;
    variants_destroy(device, variant->next);
    variant->next = NULL;
    return CAL_RESULT_OK;
}

CALresult variant_select(struct device *device, const struct image *image,
                         const struct abi_variant *key, struct variant **list)
{
    for (struct variant **link = list; *link; link = &(*link)->next) {
        struct variant *variant = *link;
        if (memcmp(&variant->key, key, sizeof(*key)) == 0) {
            *link = variant->next;
            variant->next = *list;
            *list = variant;
            return CAL_RESULT_OK;
        }
    }

    struct abi_kernel *kernel = NULL;
    struct failure failure;
    int error = code_obtain(image, device->drv->adapter.target, key, &kernel, &failure);
    CALresult result =
        error ? report_failure(error, &failure) : variant_add(device, kernel, key, list);
    free(kernel);
    return result;
}
