#include "kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16,
    MAX_HANDLES = 1 << 24
};

static bool grow(struct handles *handles)
{
    uint32_t capacity = handles->capacity ? 2 * handles->capacity : FIRST_CAPACITY;
    if (capacity > MAX_HANDLES)
        return false;
    void **objects = realloc(handles->objects, capacity * sizeof(*objects));
    if (!objects)
        return false;
    memset(objects + handles->capacity, 0, (capacity - handles->capacity) * sizeof(*objects));
    handles->objects = objects;
    handles->capacity = capacity;
    return true;
}

int handles_add(struct handles *handles, void *object, uint32_t *handle)
{
    while (handles->first_free < handles->capacity && handles->objects[handles->first_free])
        handles->first_free++;
    if (handles->first_free == handles->capacity && !grow(handles))
        return -ENOMEM;
    handles->objects[handles->first_free++] = object;
    *handle = handles->first_free;
    return 0;
}

void *handles_remove(struct handles *handles, uint32_t handle)
{
    void *object = handles_find(handles, handle);
    if (!object)
        return NULL;
    handles->objects[handle - 1] = NULL;
    if (handle - 1 < handles->first_free)
        handles->first_free = handle - 1;
    return object;
}

void handles_clear(struct handles *handles, void (*release)(void *object))
{
    for (uint32_t i = 0; i < handles->capacity; i++) {
        if (handles->objects[i])
            release(handles->objects[i]);
    }
    free(handles->objects);
    *handles = (struct handles){ 0 };
}
