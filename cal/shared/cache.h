/*
 * Compiled kernels on disk, shared by the processes of one user. Nothing here can fail: whatever
 * goes wrong is a miss, or an entry that is not stored. Thread-safe.
 */
#ifndef CAL_CACHE_H
#define CAL_CACHE_H

#include "abi.h"

/* All that the code depends on. */
struct cache_key {
    const char *compiler;
    const char *target;
    const struct abi_variant *variant;
    const char *source;
    size_t source_length;
};

/* A checked kernel that the caller frees, or NULL. */
struct abi_kernel *cache_load(const struct cache_key *key);
void cache_store(const struct cache_key *key, const struct abi_kernel *kernel);

/* ---- One entry's bytes ---- */

/* Names the entry. Keys may collide, since an entry holds its whole key. */
uint64_t cache_key_hash(const struct cache_key *key);
/* The caller frees the results; NULL if memory is short or the entry is not sound for the key. */
void *cache_entry_encode(const struct cache_key *key, const struct abi_kernel *kernel,
                         size_t *size);
struct abi_kernel *cache_entry_decode(const struct cache_key *key, const void *bytes, size_t size);

#endif
