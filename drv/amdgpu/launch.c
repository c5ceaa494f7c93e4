#include "launch.h"

#include "descriptor.h"
#include "gpu.h"
#include "staging.h"

#include <errno.h>
#include <inttypes.h>

static bool is_captured(const struct gpu *gpu, const struct drv_launch *launch,
                        const struct gpu_use *use)
{
    return use >= launch->program->arguments.constants &&
           gpu_stream_can_capture(&gpu->queue.stream, launch->bindings[use->slot]->buffer);
}

static int admit_buffers(struct gpu *gpu, const struct drv_launch *launch)
{
    const struct drv_program *program = launch->program;
    int error = 0;

    for (const struct gpu_use *use = program->arguments.uses;
         !error && use != program->arguments.uses_end; use++) {
        struct drv_buffer *buffer = launch->bindings[use->slot]->buffer;
        if (buffer->needs_care && !is_captured(gpu, launch, use))
            error = gpu_queue_admit(gpu, buffer);
    }
    return error;
}

int gpu_dispatch(struct gpu *gpu, const struct drv_launch *launch)
{
    const struct drv_program *program = launch->program;
    int error = gpu_program_set_domain(gpu, launch);

    for (uint32_t index = 0; !error && index < program->grid.piece_count; index++) {
        struct gpu_piece piece;
        gpu_grid_piece(&gpu->card, &program->group, &program->grid, index, &piece);
        error = gpu_queue_reserve(gpu, piece.work, program->arguments.data_bytes);
        if (!error)
            error = admit_buffers(gpu, launch);
        if (!error)
            gpu_stream_piece(&gpu->queue.stream, launch, &piece);
    }
    return error;
}

/* Fills `gpu->staged_bindings`, and queues the uploads that the launch needs. */
static int stage_buffers(struct gpu *gpu, const struct drv_launch *launch)
{
    const struct drv_program *program = launch->program;

    for (const struct gpu_use *use = program->arguments.uses; use != program->arguments.uses_end;
         use++) {
        const struct drv_binding *binding = launch->bindings[use->slot];
        gpu->staged_bindings[use->slot] = binding;
        if (is_captured(gpu, launch, use))
            continue;

        struct drv_buffer *side;
        int error = gpu_staging_prepare(gpu, binding->buffer, use->access, &side);
        if (error)
            return error;
        if (side != binding->buffer) {
            struct drv_binding *moved = &gpu->mirror_bindings[use->slot];
            *moved = *binding;
            moved->buffer = side;
            gpu_move_descriptors(moved, side->memory.address + binding->offset);
            gpu->staged_bindings[use->slot] = moved;
        }
    }
    return 0;
}

static int launch_with_care(struct gpu *gpu, const struct drv_launch *launch)
{
    struct drv_launch staged = *launch;
    staged.bindings = gpu->staged_bindings;

    int error = stage_buffers(gpu, launch);
    if (!error)
        error = gpu_dispatch(gpu, &staged);
    return error ? error : gpu_queue_issue_ticket(gpu);
}

int gpu_launch_afresh(struct gpu *gpu, const struct drv_launch *launch)
{
    const struct drv_program *program = launch->program;

    int error = gpu_program_has_domain(launch) ? 0 : gpu_program_set_domain(gpu, launch);
    if (error)
        return error;
    if (program->whole.work == UINT64_MAX)
        return program->grid.piece_count ? launch_with_care(gpu, launch)
                                         : gpu_queue_issue_ticket(gpu);

    error = gpu_queue_reserve(gpu, program->whole.work, program->arguments.data_bytes);
    if (error)
        return error;
    if (!gpu_stream_try_launch(&gpu->queue.stream, launch))
        return launch_with_care(gpu, launch);
    gpu->base.last_ticket++;
    return 0;
}

int gpu_timestamp(struct drv_device *device, struct drv_buffer *buffer, uint64_t offset)
{
    struct gpu *gpu = gpu_of(device);
    struct gpu_stream *stream = &gpu->queue.stream;

    if (offset % sizeof(uint64_t) != 0 || offset >= buffer->bytes ||
        buffer->bytes - offset < sizeof(uint64_t))
        return FAIL(&device->failure, -EINVAL, "a timestamp does not fit at byte %" PRIu64, offset);

    struct drv_buffer *side;
    int error = gpu_staging_prepare(gpu, buffer, ABI_WRITE, &side);
    if (!error)
        error = gpu_queue_reserve(gpu, 1, 0);
    if (error)
        return error;

    /* What kernels left in L2 must not be written back over the time. */
    if (!side->past_cache && side->usage->last_write > stream->finished_step)
        gpu_stream_flush_caches(stream);
    side->past_cache = false;
    error = gpu_queue_admit(gpu, side);
    if (error)
        return error;

    gpu_stream_wait(stream);
    stream->cursor = gpu_emit_clock_store(stream->cursor, side->memory.address + offset);
    side->usage->last_write = ++stream->step;
    side->past_cache = true;
    gpu_buffer_review(side);
    return gpu_queue_issue_ticket(gpu);
}
