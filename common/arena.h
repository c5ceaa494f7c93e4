/* Many small allocations that are freed together. A zeroed `struct arena` is empty. */
#ifndef COMMON_ARENA_H
#define COMMON_ARENA_H

#include <stddef.h>

struct arena {
    struct arena_block *newest;
    size_t used; /* Bytes of the newest block. */
};

/* Zeroed memory for `count` items, aligned for any type; NULL if there is none. */
void *arena_alloc(struct arena *arena, size_t count, size_t item_size);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Frees everything and leaves the arena empty. */
void arena_release(struct arena *arena);

#endif
