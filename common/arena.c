#include "arena.h"

#include "util.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 32 * 1024
};

struct arena_block {
    struct arena_block *older;
    size_t capacity;
    alignas(max_align_t) unsigned char bytes[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX / 2)
        return NULL;
    size = align_up(size, alignof(max_align_t));

    if (!arena->newest || size > arena->newest->capacity - arena->used) {
        size_t capacity = max_u64(size, BLOCK_BYTES);
        struct arena_block *block = calloc(1, sizeof(*block) + capacity);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        *arena = (struct arena){ .newest = block };
    }

    void *memory = arena->newest->bytes + arena->used;
    arena->used += size;
    return memory;
}

void arena_release(struct arena *arena)
{
    struct arena_block *block = arena->newest;
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
    *arena = (struct arena){ 0 };
}
