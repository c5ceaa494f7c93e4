#include "handles.h"

#include <stdlib.h>

enum {
    SERIAL_MASK = (1 << HANDLE_DEVICE_SHIFT) - 1,
    FIRST_CAPACITY = 16,
    MAX_CAPACITY = 1 << (HANDLE_DEVICE_SHIFT - 1),
};

/* Empty tables share this, so that a look-up never tests for a missing array. */
static struct handle_entry no_entries[2] = { { .handle = ~0U }, { .handle = ~1U } };

/* Its handle is one that leads elsewhere, so it matches no look-up. */
static struct handle_entry free_entry(uint32_t index)
{
    return (struct handle_entry){ .handle = ~index };
}

void handle_table_init(struct handle_table *table)
{
    *table = (struct handle_table){ .entries = no_entries, .mask = ARRAY_LEN(no_entries) - 1 };
}

void handle_table_release(struct handle_table *table)
{
    if (table->entries != no_entries)
        free(table->entries);
    handle_table_init(table);
}

uint32_t handle_next(uint32_t handle)
{
    return (handle & ~(uint32_t)SERIAL_MASK) | ((handle + 1) & SERIAL_MASK);
}

/* Handles that differ in their low bits still do with one bit more, so none collide. */
static bool grow(struct handle_table *table)
{
    uint32_t capacity = max_u32(FIRST_CAPACITY, 2 * (table->mask + 1));
    struct handle_table grown = { .mask = capacity - 1, .count = table->count };

    grown.entries = capacity <= MAX_CAPACITY ? calloc(capacity, sizeof(*grown.entries)) : NULL;
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i < capacity; i++)
        grown.entries[i] = free_entry(i);
    for (uint32_t i = 0; i <= table->mask; i++) {
        if (table->entries[i].object)
            grown.entries[table->entries[i].handle & grown.mask] = table->entries[i];
    }
    handle_table_release(table);
    *table = grown;
    return true;
}

uint32_t handle_add(struct handle_table *table, uint32_t *newest, uint32_t owner, void *object)
{
    if (2 * (table->count + 1) > table->mask && !grow(table))
        return 0;

    do
        *newest = handle_next(*newest);
    while (table->entries[*newest & table->mask].object);

    table->entries[*newest & table->mask] = (struct handle_entry){ *newest, owner, object };
    table->count++;
    return *newest;
}

void handle_remove(struct handle_table *table, uint32_t handle)
{
    if (!handle)
        return;
    table->entries[handle & table->mask] = free_entry(handle & table->mask);
    table->count--;
}

void *handle_walk(const struct handle_table *table, uint32_t owner, uint32_t *cursor)
{
    while (*cursor <= table->mask) {
        const struct handle_entry *entry = &table->entries[(*cursor)++];
        if (entry->object && entry->owner == owner)
            return entry->object;
    }
    return NULL;
}
