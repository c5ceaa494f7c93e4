/* Cache entries: the input as it is, and as the kernel of an entry that is otherwise sound. */
#include "cache.h"
#include "checksum.h"

#include <stdlib.h>

enum {
    CHECKSUM_AT = 8,
    HEADER_SIZE = 24,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct abi_variant variant;
    static const struct abi_kernel empty;
    static const struct cache_key key = { "compiler", "gfx1030", &variant, "il", 2 };

    free(cache_entry_decode(&key, data, size));

    size_t kernel_at = 0;
    void *model = cache_entry_encode(&key, &empty, &kernel_at);
    kernel_at -= sizeof(empty);
    uint8_t *entry = memcpy(malloc(kernel_at + size), model, kernel_at);
    memcpy(entry + kernel_at, data, size);
    uint64_t sum = checksum(entry + HEADER_SIZE, kernel_at + size - HEADER_SIZE, 0);
    memcpy(entry + CHECKSUM_AT, &sum, sizeof(sum));

    struct abi_kernel *kernel = cache_entry_decode(&key, entry, kernel_at + size);
    if (kernel && (abi_kernel_size(kernel) != size || memcmp(kernel, data, size) != 0))
        abort();
    free(kernel);
    free(entry);
    free(model);
    return 0;
}
