/* Stored images. The size and the checksum are put right, so that damage gets past them. */
#include "image.h"

#include "checksum.h"

#include <stdlib.h>

enum {
    SIZE_AT = 12,
    CHECKSUM_AT = 16,
    HEADER_SIZE = 24,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What was read must be stored in a form that can be read again. */
static void restore(const void *bytes, size_t size)
{
    struct image *image = NULL;
    struct failure failure;
    if (image_restore(bytes, size, &image, &failure))
        return;

    size_t stored_size = image_stored_size(image);
    void *stored = malloc(stored_size);
    struct image *again = NULL;
    image_store(image, stored);
    if (image_restore(stored, stored_size, &again, &failure) ||
        image_stored_size(again) != stored_size)
        abort();
    image_free(again);
    image_free(image);
    free(stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    restore(data, size);
    if (size < HEADER_SIZE)
        return 0;

    uint8_t *sealed = memcpy(malloc(size), data, size);
    uint32_t whole_size = (uint32_t)size;
    uint64_t sum = checksum(data + HEADER_SIZE, size - HEADER_SIZE, 0);
    memcpy(sealed + SIZE_AT, &whole_size, sizeof(whole_size));
    memcpy(sealed + CHECKSUM_AT, &sum, sizeof(sum));
    restore(sealed, size);
    free(sealed);
    return 0;
}
