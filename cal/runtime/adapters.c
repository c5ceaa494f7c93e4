#include "adapters.h"

#include "library.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SPELLING_SIZE = 48
};

/* Each part is found when it is first needed: a program on the CPU never opens a render node. */
static struct {
    bool radeons_listed;
    bool kind_chosen;
    bool cpu_described;
    enum drv_kind kind;
    uint32_t radeon_count;
    struct drv_adapter radeons[DRV_MAX_ADAPTERS];
    struct drv_adapter cpu;
} known;

void adapters_forget(void)
{
    known.radeons_listed = false;
    known.kind_chosen = false;
    known.cpu_described = false;
}

static bool spells(const char *item, size_t length, const char *spelling)
{
    return strlen(spelling) == length && strncasecmp(item, spelling, length) == 0;
}

/* By its index, or by its PCI address with or without the domain. */
static bool names_radeon(const char *item, size_t length, const struct drv_adapter *radeon,
                         uint32_t index)
{
    char number[SPELLING_SIZE];
    char address[SPELLING_SIZE];

    snprintf(number, sizeof(number), "%u", index);
    snprintf(address, sizeof(address), "%04x:%02x:%02x.%x", radeon->pci_domain, radeon->pci_bus,
             radeon->pci_device, radeon->pci_function);
    return spells(item, length, number) || spells(item, length, address) ||
           spells(item, length, address + strcspn(address, ":") + 1);
}

static CALresult keep_visible(const char *list, const struct drv_adapter *all, uint32_t count)
{
    bool kept[DRV_MAX_ADAPTERS] = { false };

    known.radeon_count = 0;
    for (const char *item = list + strspn(list, ", "); *item; item += strspn(item, ", ")) {
        size_t length = strcspn(item, ", ");
        uint32_t index = 0;
        while (index < count && !names_radeon(item, length, &all[index], index))
            index++;
        if (index == count)
            return REFUSE(
                CAL_RESULT_ERROR,
                "RECAL_VISIBLE_DEVICES names '%.*s', which is not the index or PCI address of one of the %u Radeons",
                (int)length, item, count);

        if (!kept[index])
            known.radeons[known.radeon_count++] = all[index];
        kept[index] = true;
        item += length;
    }
    return CAL_RESULT_OK;
}

static CALresult list_radeons(void)
{
    static struct drv_adapter all[DRV_MAX_ADAPTERS];
    struct failure failure;
    uint32_t count = 0;

    if (known.radeons_listed)
        return CAL_RESULT_OK;
    if (drv_radeon_list(all, &count, &failure)) {
        if (!count)
            return REFUSE(CAL_RESULT_ERROR, "%s", failure.text);
        /* A batch system hides the cards of other jobs in just this way. */
        report_note("a Radeon is left out: %s", failure.text);
    }

    const char *visible = secure_getenv("RECAL_VISIBLE_DEVICES");
    memcpy(known.radeons, all, count * sizeof(*all));
    known.radeon_count = count;
    CALresult result = visible ? keep_visible(visible, all, count) : CAL_RESULT_OK;
    known.radeons_listed = !result;
    return result;
}

static CALresult choose_kind(void)
{
    if (known.kind_chosen)
        return CAL_RESULT_OK;

    const char *choice = secure_getenv("RECAL_DEVICE");
    bool automatic = !choice || !*choice || strcmp(choice, "auto") == 0;
    if (automatic || strcmp(choice, "gpu") == 0)
        known.kind = DRV_RADEON;
    else if (strcmp(choice, "cpu") == 0)
        known.kind = DRV_CPU;
    else
        return REFUSE(CAL_RESULT_ERROR, "RECAL_DEVICE is '%s', and not auto, gpu or cpu", choice);

    if (known.kind == DRV_RADEON && list_radeons())
        return CAL_RESULT_ERROR;
    if (automatic && !known.radeon_count) {
        report_note(
            "no Radeon found, so kernels run on the CPU (RECAL_DEVICE=cpu hides this note)");
        known.kind = DRV_CPU;
    }
    known.kind_chosen = true;
    return CAL_RESULT_OK;
}

CALresult adapters_count(CALuint *count)
{
    CALresult result = library_check();
    if (result || (result = choose_kind()))
        return result;
    *count = known.kind == DRV_CPU ? 1 : known.radeon_count;
    return CAL_RESULT_OK;
}

CALresult adapters_count_radeons(CALuint *count)
{
    CALresult result = library_check();
    if (result || (result = list_radeons()))
        return result;
    *count = known.radeon_count;
    return CAL_RESULT_OK;
}

static CALresult find_cpu(struct adapter *adapter)
{
    if (!known.cpu_described)
        drv_cpu_describe(&known.cpu);
    known.cpu_described = true;
    *adapter = (struct adapter){ known.cpu, RECAL_ORDINAL_CPU };
    return CAL_RESULT_OK;
}

CALresult adapters_find(CALuint ordinal, struct adapter *adapter)
{
    CALresult result = library_check();
    if (result)
        return result;
    if (ordinal == RECAL_ORDINAL_CPU)
        return find_cpu(adapter);

    bool names_a_radeon = ordinal >= RECAL_ORDINAL_RADEON(0);
    CALuint index = names_a_radeon ? ordinal - RECAL_ORDINAL_RADEON(0) : ordinal;
    CALuint count = 0;
    result = names_a_radeon ? adapters_count_radeons(&count) : adapters_count(&count);
    if (result)
        return result;
    if (index >= count)
        return REFUSE(CAL_RESULT_ERROR, "there is no %s %u: the count is %u",
                      names_a_radeon || known.kind == DRV_RADEON ? "Radeon" : "device", index,
                      count);
    if (!names_a_radeon && known.kind == DRV_CPU)
        return find_cpu(adapter);

    *adapter = (struct adapter){ known.radeons[index], RECAL_ORDINAL_RADEON(index) };
    return CAL_RESULT_OK;
}
