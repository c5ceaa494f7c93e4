/*
 * Mesa's RADV works on real cards. Under `recal sim` it must get right answers and no violation;
 * if it does not, the virtual Radeon is wrong. The argument, if any, picks tests by pattern.
 */
#include "testing.h"
#include "texels.h"
#include "util.h"
#include "vulkan.h"

enum {
    WAVE = 64,
    THREADS = 512,
    DWORD = sizeof(uint32_t)
};

static const uint32_t *fill_source(struct vulkan *vk)
{
    for (uint32_t i = 0; i < ARRAY_DWORDS; i++)
        vk->source.dwords[i] = (i + 1) * 2654435761U >> 8;
    return vk->source.dwords;
}

static void run(struct vulkan *vk, struct launch launch, uint32_t groups)
{
    vulkan_bind(vk, launch);
    vkCmdDispatch(vk->commands, groups, 1, 1);
    vulkan_run(vk);
}

static void test_storage_buffers(void **state)
{
    enum {
        READABLE = 100,
        WRITABLE = 150,
        ROW = 2
    };
    struct vulkan *vk = *state;
    const uint32_t *source = fill_source(vk);
    for (uint32_t i = 0; i < 16; i++)
        vk->table.dwords[i] = 1000 * i;
    run(vk, (struct launch){ "affine", { 3, ROW }, READABLE * DWORD, WRITABLE * DWORD },
        THREADS / WAVE);
    for (uint32_t i = 0; i < THREADS; i++) {
        uint32_t want = (i < READABLE ? 3 * source[i] : 0) + 1000 * (4 * ROW + 1) + 4000 * (i % 4);
        assert_int_equal(vk->result.dwords[i], i < WRITABLE ? want : 0);
    }
}

static void test_lds_with_barriers(void **state)
{
    enum {
        GROUP = 256
    };
    struct vulkan *vk = *state;
    const uint32_t *source = fill_source(vk);
    run(vk, (struct launch){ .shader = "shared" }, THREADS / GROUP);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < THREADS; i++) {
        sum = (i % GROUP ? sum : 0) + source[i];
        assert_int_equal(vk->result.dwords[i], sum);
    }
}

static void test_atomics(void **state)
{
    enum {
        GROUP = 128,
        MAXIMUM = 4,
        PARITY,
        TOTAL,
        OWN = 8
    };
    struct vulkan *vk = *state;
    const uint32_t *source = fill_source(vk);
    run(vk, (struct launch){ .shader = "atomics" }, THREADS / GROUP);
    uint32_t want[OWN + THREADS] = { 0 };
    for (uint32_t i = 0; i < THREADS; i++) {
        want[source[i] % 4]++;
        want[MAXIMUM] = max_u32(want[MAXIMUM], source[i]);
        want[PARITY] ^= source[i];
        want[TOTAL] += source[i];
        want[OWN + i] = 7 + source[i];
    }
    assert_memory_equal(vk->result.dwords, want, sizeof(want));
}

static void test_scratch(void **state)
{
    enum {
        GROUP = 128,
        CELLS = 300
    };
    struct vulkan *vk = *state;
    const uint32_t *source = fill_source(vk);
    run(vk, (struct launch){ .shader = "scratch", .constants = { CELLS } }, THREADS / GROUP);
    for (uint32_t i = 0; i < THREADS; i++)
        assert_int_equal(vk->result.dwords[i], 1000 * i + source[i] % CELLS);
}

static void test_constant_table(void **state)
{
    struct vulkan *vk = *state;
    const uint32_t *source = fill_source(vk);
    run(vk, (struct launch){ .shader = "constant_table" }, THREADS / WAVE);
    for (uint32_t i = 0; i < THREADS; i++)
        assert_int_equal(vk->result.dwords[i], (source[i] % 32) * (source[i] % 32));
}

static void test_doubles(void **state)
{
    struct vulkan *vk = *state;
    double source[WAVE];
    double want[WAVE];
    for (int i = 0; i < WAVE; i++) {
        source[i] = (i - 20) / 7.0;
        want[i] = source[i] * source[i] + i;
    }
    memcpy(vk->source.dwords, source, sizeof(source));
    run(vk, (struct launch){ .shader = "doubles" }, 1);
    assert_memory_equal(vk->result.dwords, want, sizeof(want));
}

static void test_ids_from_a_base_group(void **state)
{
    static const uint32_t group[3] = { 5, 3, 6 };
    static const uint32_t base[3] = { 1, 2, 1 };
    static const uint32_t end[3] = { 3, 4, 3 };
    struct vulkan *vk = *state;
    uint32_t width = group[0] * end[0];
    uint32_t height = group[1] * end[1];
    vulkan_bind(vk, (struct launch){ .shader = "ids", .constants = { width, height } });
    vkCmdDispatchBase(vk->commands, base[0], base[1], base[2], end[0] - base[0], end[1] - base[1],
                      end[2] - base[2]);
    vulkan_run(vk);
    for (uint32_t i = 0; i < ARRAY_DWORDS; i++) {
        const uint32_t at[3] = { i % width, i / width % height, i / width / height };
        uint32_t digits = 0;
        int axes_inside = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t id = at[axis] / group[axis];
            digits |= (id << 12 | at[axis] % group[axis]) << (4 * axis);
            axes_inside += id >= base[axis] && id < end[axis];
        }
        assert_int_equal(vk->result.dwords[i], axes_inside == 3 ? digits : 0);
    }
}

/* RADV copies and fills with CP DMA when the size is small, and with a shader when it is large. */
static void test_copies_and_fills(void **state)
{
    enum {
        LARGE = 8000,
        SMALL = 301,
        PATTERN = 0x5a5a5a5a
    };
    static const uint32_t update[] = { 1, 2, 3 };
    struct vulkan *vk = *state;
    const uint8_t *source = (const uint8_t *)fill_source(vk);
    VkBuffer result = vk->result.buffer;
    uint8_t want[ARRAY_DWORDS * DWORD] = { 0 };

    vkCmdFillBuffer(vk->commands, result, 0, LARGE + 400, PATTERN);
    memset(want, PATTERN, LARGE + 400);
    vulkan_barrier(vk);
    vkCmdCopyBuffer(vk->commands, vk->source.buffer, result, 1, &(VkBufferCopy){ 0, 16, LARGE });
    memcpy(want + 16, source, LARGE);
    vulkan_barrier(vk);
    vkCmdCopyBuffer(vk->commands, result, result, 1, &(VkBufferCopy){ 33, 9001, SMALL });
    memcpy(want + 9001, want + 33, SMALL);
    vulkan_barrier(vk);
    vkCmdFillBuffer(vk->commands, result, 40, 24, 0);
    memset(want + 40, 0, 24);
    vkCmdUpdateBuffer(vk->commands, result, 100, sizeof(update), update);
    memcpy(want + 100, update, sizeof(update));
    vulkan_run(vk);
    assert_memory_equal(vk->result.dwords, want, sizeof(want));
}

/* Enough of them that RADV has to chain a second IB. */
static void test_dependent_dispatches(void **state)
{
    enum {
        STEPS = 1500
    };
    struct vulkan *vk = *state;
    vulkan_bind(vk, (struct launch){ .shader = "accumulate", .constants = { 2 } });
    for (int i = 0; i < STEPS; i++) {
        vkCmdDispatch(vk->commands, 1, 1, 1);
        vulkan_barrier(vk);
    }
    vulkan_run(vk);
    for (uint32_t i = 0; i < WAVE; i++)
        assert_int_equal(vk->result.dwords[i], 2 * STEPS);
}

static void test_indirect_dispatch(void **state)
{
    struct vulkan *vk = *state;
    vulkan_bind(vk, (struct launch){ .shader = "accumulate", .constants = { 1 } });
    vk->result.dwords[0] = 1;
    vkCmdDispatch(vk->commands, 1, 1, 1);
    vulkan_barrier(vk);
    vkCmdCopyBuffer(vk->commands, vk->result.buffer, vk->table.buffer, 1,
                    &(VkBufferCopy){ 0, 0, sizeof(VkDispatchIndirectCommand) });
    vulkan_barrier(vk);
    vkCmdDispatchIndirect(vk->commands, vk->table.buffer, 0);
    vulkan_run(vk);
    for (uint32_t i = 1; i < THREADS; i++)
        assert_int_equal(vk->result.dwords[i], (i < WAVE) + (i < 2 * WAVE));
}

static void test_timestamps(void **state)
{
    struct vulkan *vk = *state;
    const VkQueryPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = 2 };
    VkQueryPool pool;
    assert_int_equal(vkCreateQueryPool(vk->device, &info, NULL, &pool), VK_SUCCESS);
    vkCmdResetQueryPool(vk->commands, pool, 0, 2);
    vkCmdWriteTimestamp(vk->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vulkan_bind(vk, (struct launch){ .shader = "accumulate" });
    vkCmdDispatch(vk->commands, 1, 1, 1);
    vkCmdWriteTimestamp(vk->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
    vulkan_run(vk);
    uint64_t times[2];
    assert_int_equal(vkGetQueryPoolResults(vk->device, pool, 0, 2, sizeof(times), times,
                                           sizeof(*times), VK_QUERY_RESULT_64_BIT),
                     VK_SUCCESS);
    assert_true(times[0] < times[1]);
    vkDestroyQueryPool(vk->device, pool, NULL);
}

/* For chips whose code is not run: the packets alone must pass. */
static void test_packets_only(void **state)
{
    struct vulkan *vk = *state;
    vulkan_bind(vk, (struct launch){ .shader = "scratch" });
    vkCmdDispatch(vk->commands, 5000, 1, 1);
    vulkan_barrier(vk);
    vkCmdCopyBuffer(vk->commands, vk->source.buffer, vk->table.buffer, 1,
                    &(VkBufferCopy){ 0, 0, WAVE });
    vulkan_barrier(vk);
    vulkan_bind(vk, (struct launch){ .shader = "shared" });
    vkCmdDispatch(vk->commands, 1, 1, 1);
    fill_source(vk);
    vulkan_run(vk);
    assert_memory_equal(vk->table.dwords, vk->source.dwords, WAVE);
}

static void transfer_barrier(struct vulkan *vk)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    vkCmdPipelineBarrier(vk->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void test_sdma_fills_and_copies(void **state)
{
    const uint32_t pattern = 0x01020304;
    const size_t odd_bytes = 1001;
    struct vulkan *vk = *state;

    fill_source(vk);
    vkCmdFillBuffer(vk->commands, vk->table.buffer, 0, VK_WHOLE_SIZE, pattern);
    transfer_barrier(vk);
    vkCmdCopyBuffer(vk->commands, vk->source.buffer, vk->table.buffer, 1,
                    &(VkBufferCopy){ 0, 0, odd_bytes });
    transfer_barrier(vk);
    vkCmdCopyBuffer(vk->commands, vk->table.buffer, vk->result.buffer, 1,
                    &(VkBufferCopy){ 0, 0, ARRAY_DWORDS * sizeof(uint32_t) });
    vulkan_run(vk);
    assert_memory_equal(vk->result.dwords, vk->source.dwords, odd_bytes);
    assert_int_equal(((const uint8_t *)vk->result.dwords)[odd_bytes], 3);
    assert_int_equal(vk->result.dwords[ARRAY_DWORDS - 1], pattern);
}

/* The image is linear, and lies on the result, with a pitch of its width. */
static void test_sdma_rectangles(void **state)
{
    enum {
        IMAGE_WIDTH = 64,
        SOURCE_PITCH = 24,
        LEFT = 5,
        TOP = 3,
        WIDTH = 17,
        HEIGHT = 9
    };
    struct vulkan *vk = *state;
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = VK_FORMAT_R32_UINT,
        .extent = { IMAGE_WIDTH, TOP + HEIGHT, 1 },
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = VK_IMAGE_TILING_LINEAR,
        .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED,
    };
    const VkBufferImageCopy copy = {
        .bufferRowLength = SOURCE_PITCH,
        .imageSubresource = { .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1 },
        .imageOffset = { LEFT, TOP, 0 },
        .imageExtent = { WIDTH, HEIGHT, 1 },
    };
    VkImage image;

    fill_source(vk);
    assert_int_equal(vkCreateImage(vk->device, &info, NULL, &image), VK_SUCCESS);
    assert_int_equal(vkBindImageMemory(vk->device, image, vk->result.memory, 0), VK_SUCCESS);
    vkCmdCopyBufferToImage(vk->commands, vk->source.buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &copy);
    vulkan_run(vk);
    vkDestroyImage(vk->device, image, NULL);
    for (uint32_t i = 0; i < ARRAY_DWORDS; i++) {
        uint32_t x = i % IMAGE_WIDTH - LEFT;
        uint32_t y = i / IMAGE_WIDTH - TOP;
        assert_int_equal(vk->result.dwords[i],
                         x < WIDTH && y < HEIGHT ? vk->source.dwords[y * SOURCE_PITCH + x] : 0);
    }
}

#define TEST(name) cmocka_unit_test_setup(name, vulkan_begin)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(test_storage_buffers),   TEST(test_texel_loads),
        TEST(test_texel_stores),      TEST(test_lds_with_barriers),
        TEST(test_atomics),           TEST(test_scratch),
        TEST(test_doubles),           TEST(test_ids_from_a_base_group),
        TEST(test_copies_and_fills),  TEST(test_dependent_dispatches),
        TEST(test_indirect_dispatch), TEST(test_timestamps),
        TEST(test_constant_table),    TEST(test_packets_only),
    };
    const struct CMUnitTest sdma_tests[] = {
        TEST(test_sdma_fills_and_copies),
        TEST(test_sdma_rectangles),
    };
    if (argc > 1 && strcmp(argv[1], "sdma") == 0)
        return cmocka_run_group_tests(sdma_tests, vulkan_open_for_transfers, vulkan_close);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    else
        cmocka_set_skip_filter("test_packets_only");
    return cmocka_run_group_tests(tests, vulkan_open, vulkan_close);
}
