#include "list.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

bool list_grow(void *items, uint32_t *capacity, size_t item_size)
{
    if (*capacity > UINT32_MAX / 2)
        return false;

    uint32_t larger = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    void *array;
    memcpy(&array, items, sizeof(array));
    array = reallocarray(array, larger, item_size);
    if (!array)
        return false;

    memcpy(items, &array, sizeof(array));
    *capacity = larger;
    return true;
}
