/*
 * The 32-bit handles of the API. The top bits name a device, so that its lock can be taken before
 * anything is looked up. The rest is a serial number that the device's kinds of object share and
 * that is not used again for 67 million handles: stale and foreign handles match nothing.
 */
#ifndef CAL_HANDLES_H
#define CAL_HANDLES_H

#include "util.h"

#include <stdbool.h>

enum {
    HANDLE_DEVICE_SHIFT = 26,
    HANDLE_DEVICES = 1 << (32 - HANDLE_DEVICE_SHIFT),
    HANDLE_NO_OWNER = 0,
};

struct handle_entry {
    uint32_t handle;
    uint32_t owner; /* A context's handle, or HANDLE_NO_OWNER. */
    void *object;   /* NULL in a free entry. */
};

/* A handle's entry is at its low bits. Serial numbers whose entry is taken are skipped. */
struct handle_table {
    struct handle_entry *entries;
    uint32_t mask;
    uint32_t count;
};

void handle_table_init(struct handle_table *table);
/* Forgets the objects, and leaves the table empty. */
void handle_table_release(struct handle_table *table);

/* The handle that follows `handle` on its device. */
uint32_t handle_next(uint32_t handle);

/* `newest` is the last handle that the device gave out. Returns 0 if there is no room. */
uint32_t handle_add(struct handle_table *table, uint32_t *newest, uint32_t owner, void *object);
/* Accepts 0. No other entry moves, so a table can be emptied while it is walked. */
void handle_remove(struct handle_table *table, uint32_t handle);

/* The next object of that owner from `*cursor` on, which starts at 0; NULL after the last. */
void *handle_walk(const struct handle_table *table, uint32_t owner, uint32_t *cursor);

static inline void *handle_find(const struct handle_table *table, uint32_t handle, uint32_t owner)
{
    const struct handle_entry *entry = &table->entries[handle & table->mask];
    if (UNLIKELY(entry->handle != handle || entry->owner != owner))
        return NULL;
    /* No handle leads to a free entry that it matches. Saying so spares the caller a test. */
    if (!entry->object)
        __builtin_unreachable();
    return entry->object;
}

static inline uint32_t handle_device(uint32_t handle)
{
    return handle >> HANDLE_DEVICE_SHIFT;
}

#endif
