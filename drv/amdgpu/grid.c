#include "grid.h"

#include <errno.h>
#include <inttypes.h>

enum {
    /*
     * Under the shortest job timeout that Linux has had, 2 s, this leaves each short wave some
     * 120 microseconds of a compute unit to itself.
     */
    WORK_PER_COMPUTE_UNIT = 16384,
    WAVE_SHIFT = 6,
    NARROW_TILE_SHIFT = 4,
    /* From this width on, the idle lanes at the right edge no longer matter. */
    WIDE_DOMAIN = 512,
};

uint64_t gpu_work_budget(const struct gpu_card *card)
{
    return (uint64_t)card->compute_units * WORK_PER_COMPUTE_UNIT;
}

/* Memory is linear, so a wave is best spent on one row, unless many lanes would then idle. */
static uint32_t tile_shift(uint32_t width, uint32_t height)
{
    bool ragged = width % ABI_WAVE_LANES != 0 && width < WIDE_DOMAIN;
    bool tall = height >= ABI_WAVE_LANES >> NARROW_TILE_SHIFT;
    uint32_t shift = ragged && tall ? NARROW_TILE_SHIFT : WAVE_SHIFT;

    while (shift > 0 && width <= 1U << (shift - 1))
        shift--;
    return shift;
}

static int check_limits(const struct gpu_card *card, const struct gpu_group *group,
                        const uint32_t groups[3], struct failure *failure)
{
    uint64_t total = 1;

    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t limit = UINT32_MAX / group->size[axis];
        if (axis > 0 && card->facts->max_groups_in_yz)
            limit = card->facts->max_groups_in_yz;
        if (groups[axis] > limit)
            return FAIL(failure, -E2BIG,
                        "the launch is %" PRIu32 " groups long in %c, and the limit is %" PRIu32,
                        groups[axis], "xyz"[axis], limit);
        total *= groups[axis];
        if (total > UINT32_MAX)
            return FAIL(failure, -E2BIG, "the launch has more than the limit of %" PRIu32 " groups",
                        UINT32_MAX);
    }
    return 0;
}

int gpu_grid_plan(const struct gpu_card *card, const struct gpu_group *group,
                  const struct drv_launch *launch, struct gpu_grid *grid, struct failure *failure)
{
    const uint32_t *size = launch->size;
    *grid = (struct gpu_grid){
        .words = {
            [ABI_LAUNCH_ORIGIN_X] = launch->origin[0],
            [ABI_LAUNCH_ORIGIN_Y] = launch->origin[1],
            [ABI_LAUNCH_SIZE_X] = size[0],
            [ABI_LAUNCH_SIZE_Y] = size[1],
            [ABI_LAUNCH_SIZE_Z] = size[2],
            [ABI_LAUNCH_SIMD_COUNT] = card->compute_units,
        },
        .groups = { size[0], size[1], size[2] },
    };
    if (!size[0] || !size[1] || !size[2])
        return 0;

    if (group->is_pixel_tile) {
        uint32_t shift = tile_shift(size[0], size[1]);
        grid->words[ABI_LAUNCH_TILE_SHIFT] = shift;
        grid->groups[0] = ((size[0] - 1) >> shift) + 1;
        grid->groups[1] = ((size[1] - 1) >> (WAVE_SHIFT - shift)) + 1;
    }
    int error = check_limits(card, group, grid->groups, failure);
    if (error)
        return error;

    /* Whole rows while they fit, then whole planes. */
    uint32_t room = (uint32_t)(gpu_work_budget(card) / group->work);
    grid->piece_count = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t length = min_u32(grid->groups[axis], max_u32(room, 1));
        grid->piece_groups[axis] = length;
        grid->piece_count *= (grid->groups[axis] - 1) / length + 1;
        room /= grid->groups[axis];
    }
    return 0;
}

void gpu_grid_piece(const struct gpu_card *card, const struct gpu_group *group,
                    const struct gpu_grid *grid, uint32_t index, struct gpu_piece *piece)
{
    bool in_threads = card->quirks & GPU_QUIRK_GRID_IN_THREADS;
    bool any_order = card->facts->has_order_mode && !(card->quirks & GPU_QUIRK_CHUNKED_DISPATCH);
    uint32_t initiator = INITIATOR_COMPUTE_SHADER_EN;
    initiator |= index == 0 ? INITIATOR_FORCE_START_AT_000 : 0;
    initiator |= in_threads ? INITIATOR_USE_THREAD_DIMENSIONS : 0;
    initiator |= any_order ? INITIATOR_ORDER_MODE : 0;

    /* The packet takes where the piece ends, not how long it is. */
    uint32_t end[3];
    piece->work = group->work;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t pieces = (grid->groups[axis] - 1) / grid->piece_groups[axis] + 1;
        uint32_t start = index % pieces * grid->piece_groups[axis];
        uint32_t length = min_u32(grid->piece_groups[axis], grid->groups[axis] - start);

        index /= pieces;
        piece->start[axis] = start;
        piece->work *= length;
        end[axis] = (start + length) * (in_threads ? group->size[axis] : 1);
    }
    PM4_FLAGGED(piece->packet, PM4_DISPATCH_DIRECT, PM4_SHADER_TYPE_COMPUTE, end[0], end[1], end[2],
                initiator);
}
