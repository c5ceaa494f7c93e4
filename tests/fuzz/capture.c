/* Capture files, read as `recal trace --replay` and `--show` read them. */
#include "capture_read.h"
#include "trace/pm4_print.h"

#include <stdlib.h>

enum {
    LARGEST_RESTORED_BYTES = 1 << 20
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(const struct captured_submission *submission)
{
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "w");

    pm4_print(nowhere, submission->chip->generation, submission->words, submission->word_count);
    for (uint32_t i = 0; i < submission->region_count; i++) {
        const struct captured_region *region = &submission->regions[i];
        if (region->header.bytes > LARGEST_RESTORED_BYTES)
            continue;
        uint8_t *memory = calloc(1, region->header.bytes);
        capture_fill(region, memory);
        free(memory);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct capture_cursor cursor;
    struct failure failure;
    int err = capture_open(data, size, &cursor, &failure);

    while (!err && cursor.left) {
        struct captured_submission submission;
        err = capture_next(&cursor, &submission, &failure);
        if (!err)
            use(&submission);
        capture_release(&submission);
    }
    return 0;
}
