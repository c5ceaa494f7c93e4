/* An entry is a header, the key's pieces, then the kernel. */
#include "cache.h"
#include "checksum.h"

#include <stdlib.h>

#define ENTRY_MAGIC "RECALCC1"

enum {
    KEY_PIECES = 4
};

struct header {
    char magic[sizeof(ENTRY_MAGIC) - 1];
    uint64_t checksum; /* Of all that follows the header. */
    uint64_t key_size;
};

struct key_pieces {
    struct {
        const void *bytes;
        size_t size;
    } at[KEY_PIECES];
    size_t total_size;
};

static struct key_pieces split_key(const struct cache_key *key)
{
    struct key_pieces pieces = { .at = {
                                     { key->compiler, strlen(key->compiler) + 1 },
                                     { key->target, strlen(key->target) + 1 },
                                     { key->variant, sizeof(*key->variant) },
                                     { key->source, key->source_length },
                                 } };
    for (size_t i = 0; i < KEY_PIECES; i++)
        pieces.total_size += pieces.at[i].size;
    return pieces;
}

uint64_t cache_key_hash(const struct cache_key *key)
{
    struct key_pieces pieces = split_key(key);
    uint64_t hash = 0;
    for (size_t i = 0; i < KEY_PIECES; i++)
        hash = checksum(pieces.at[i].bytes, pieces.at[i].size, hash);
    return hash;
}

void *cache_entry_encode(const struct cache_key *key, const struct abi_kernel *kernel, size_t *size)
{
    struct key_pieces pieces = split_key(key);
    struct header header = { .key_size = pieces.total_size };
    size_t body_size = pieces.total_size + abi_kernel_size(kernel);
    char *entry = malloc(sizeof(header) + body_size);
    if (!entry)
        return NULL;

    char *cursor = entry + sizeof(header);
    for (size_t i = 0; i < KEY_PIECES; i++)
        cursor = mempcpy(cursor, pieces.at[i].bytes, pieces.at[i].size);
    memcpy(cursor, kernel, abi_kernel_size(kernel));

    memcpy(header.magic, ENTRY_MAGIC, sizeof(header.magic));
    header.checksum = checksum(entry + sizeof(header), body_size, 0);
    memcpy(entry, &header, sizeof(header));
    *size = sizeof(header) + body_size;
    return entry;
}

struct abi_kernel *cache_entry_decode(const struct cache_key *key, const void *bytes, size_t size)
{
    struct key_pieces pieces = split_key(key);
    struct header header;
    if (size <= sizeof(header) + pieces.total_size)
        return NULL;

    memcpy(&header, bytes, sizeof(header));
    const char *cursor = (const char *)bytes + sizeof(header);
    if (memcmp(header.magic, ENTRY_MAGIC, sizeof(header.magic)) != 0 ||
        header.key_size != pieces.total_size ||
        header.checksum != checksum(cursor, size - sizeof(header), 0))
        return NULL;
    for (size_t i = 0; i < KEY_PIECES; i++) {
        if (memcmp(cursor, pieces.at[i].bytes, pieces.at[i].size) != 0)
            return NULL;
        cursor += pieces.at[i].size;
    }

    size_t kernel_size = size - sizeof(header) - pieces.total_size;
    struct abi_kernel *kernel = malloc(kernel_size);
    if (!kernel)
        return NULL;
    memcpy(kernel, cursor, kernel_size);

    struct failure failure;
    if (abi_kernel_check(kernel, kernel_size, &failure)) {
        free(kernel);
        return NULL;
    }
    return kernel;
}
