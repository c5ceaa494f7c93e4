#include "capture_write.h"

#include "capture_format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first error sticks. */
struct writer {
    int fd;
    int status;
    struct failure *failure;
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
    const uint8_t *next = bytes;

    while (size && !writer->status) {
        ssize_t written = write(writer->fd, next, size);
        if (written >= 0) {
            next += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            writer->status = FAIL(writer->failure, -EIO, "%s", strerror(errno));
        }
    }
}

static bool page_is_zero(const uint8_t *bytes, uint64_t size, uint64_t offset)
{
    static const uint8_t zeros[CAPTURE_PAGE_BYTES];
    return memcmp(bytes + offset, zeros, min_u64(size - offset, sizeof(zeros))) == 0;
}

/* The next run of pages that are not all zeros; empty if there is none. */
static struct capture_chunk next_chunk(const uint8_t *bytes, uint64_t size,
                                       struct capture_chunk previous)
{
    uint64_t start = previous.offset + previous.bytes;
    while (start < size && page_is_zero(bytes, size, start))
        start += CAPTURE_PAGE_BYTES;

    uint64_t end = start;
    while (end < size && !page_is_zero(bytes, size, end))
        end += CAPTURE_PAGE_BYTES;
    return (struct capture_chunk){ start, start < size ? min_u64(end, size) - start : 0 };
}

static void put_region(struct writer *writer, struct drv_device *device,
                       const struct drv_region *region)
{
    const void *contents;
    int err = drv_region_read(device, region, &contents);
    if (err) {
        writer->status = FAIL(writer->failure, err, "%s", device->failure.text);
        return;
    }

    const uint8_t *bytes = contents;
    struct capture_region header = {
        .address = region->address,
        .bytes = region->bytes,
        .flags =
            (region->in_vram ? CAPTURE_IN_VRAM : 0U) | (region->written ? CAPTURE_WRITTEN : 0U),
    };
    off_t header_at = lseek(writer->fd, 0, SEEK_CUR);
    put(writer, &header, sizeof(header));

    /* Counted as they are written: other threads of the program may be changing the memory. */
    struct capture_chunk chunk = { 0 };
    while ((chunk = next_chunk(bytes, region->bytes, chunk)).bytes) {
        put(writer, &chunk, sizeof(chunk));
        put(writer, bytes + chunk.offset, chunk.bytes);
        header.chunk_count++;
    }
    lseek(writer->fd, header_at, SEEK_SET);
    put(writer, &header, sizeof(header));
    lseek(writer->fd, 0, SEEK_END);
}

static void put_submission(struct writer *writer, struct drv_device *device,
                           const struct drv_submission *submission)
{
    const struct drv_indirect_buffer *packets = submission->indirect_buffers;
    struct capture_submission header = { .region_count = submission->region_count };

    (void)snprintf(header.chip, sizeof(header.chip), "%s", device->adapter.target);
    for (uint32_t i = 0; i < submission->indirect_buffer_count; i++)
        header.word_count += packets[i].dword_count;

    put(writer, &header, sizeof(header));
    for (uint32_t i = 0; i < submission->indirect_buffer_count; i++)
        put(writer, packets[i].dwords, packets[i].dword_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < submission->region_count && !writer->status; i++)
        put_region(writer, device, &submission->regions[i]);
}

static int append_locked(struct writer *writer, struct drv_device *device,
                         const struct drv_submission *submission)
{
    const struct capture_header ours = { CAPTURE_MAGIC, CAPTURE_VERSION };
    struct capture_header found;
    off_t old_size = lseek(writer->fd, 0, SEEK_END);

    if (old_size == 0)
        put(writer, &ours, sizeof(ours));
    else if (pread(writer->fd, &found, sizeof(found), 0) != sizeof(found) ||
             memcmp(&found, &ours, sizeof(ours)) != 0)
        return FAIL(writer->failure, -EINVAL, "it is not a capture of version %d", CAPTURE_VERSION);

    put_submission(writer, device, submission);
    if (writer->status && ftruncate(writer->fd, old_size) != 0)
        failure_print(writer->failure, "%s; the file now ends in part of it",
                      writer->failure->text);
    return writer->status;
}

int capture_append(const char *path, struct drv_device *device,
                   const struct drv_submission *submission, struct failure *failure)
{
    if (!submission->regions)
        return FAIL(failure, -ENOMEM, "out of memory");

    /* It holds the program's data, so it is private. */
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return FAIL(failure, -EIO, "%s", strerror(errno));

    struct writer writer = { .fd = fd, .failure = failure };
    int err = TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0
                  ? append_locked(&writer, device, submission)
                  : FAIL(failure, -EIO, "%s", strerror(errno));
    close(fd);
    return err;
}
