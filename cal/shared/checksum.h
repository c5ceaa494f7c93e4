#ifndef CAL_CHECKSUM_H
#define CAL_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* XXH3's 64 bits. To cover several pieces, pass each result as the next one's seed. */
uint64_t checksum(const void *bytes, size_t size, uint64_t seed);

#endif
