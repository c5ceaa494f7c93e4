#include "resource.h"

#include <stdlib.h>
#include <sys/mman.h>

struct shared_memory *shared_memory_create(size_t bytes)
{
    struct shared_memory *shared = calloc(1, sizeof(*shared));
    if (!shared)
        return NULL;
    shared->memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (shared->memory == MAP_FAILED) {
        free(shared);
        return NULL;
    }

    /* Copy-on-write after a fork would take the pages from under the devices. */
    madvise(shared->memory, bytes, MADV_DONTFORK);
    shared->bytes = bytes;
    shared->references = 1;
    return shared;
}

void shared_memory_release(struct shared_memory *shared)
{
    if (--shared->references)
        return;
    munmap(shared->memory, shared->bytes);
    free(shared);
}
