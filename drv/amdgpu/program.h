/* A kernel on the GPU, with all that a launch needs worked out beforehand. */
#ifndef DRV_AMDGPU_PROGRAM_H
#define DRV_AMDGPU_PROGRAM_H

#include "arguments.h"
#include "grid.h"

/* Registers that stay the same from one launch of a program to the next. */
struct gpu_program_state {
    uint32_t rsrc[3];
    uint32_t group_size[3];
    uint32_t resource_limits;
};

struct gpu_scratch {
    struct drv_buffer *buffer;
    uint32_t bytes_per_wave;
    uint32_t ring_size; /* COMPUTE_TMPRING_SIZE */
};

struct drv_program {
    struct gpu_arguments arguments;

    /* The domain of the last launch. Its work is UINT64_MAX unless it is one plain dispatch. */
    struct gpu_piece whole;
    struct gpu_grid grid;

    struct gpu_group group;
    struct gpu_program_state state;
    struct drv_buffer *code;
    struct gpu_scratch scratch; /* Zeros if it uses none. */
    bool runs_alone;
    uint32_t references;
};

/* Makes the launch's domain the one that its program remembers. */
int gpu_program_set_domain(struct gpu *gpu, const struct drv_launch *launch);

static inline bool gpu_program_has_domain(const struct drv_launch *launch)
{
    const uint32_t *words = launch->program->grid.words;
    return memcmp(&words[ABI_LAUNCH_ORIGIN_X], launch->origin, sizeof(launch->origin)) == 0 &&
           memcmp(&words[ABI_LAUNCH_SIZE_X], launch->size, sizeof(launch->size)) == 0;
}

/* Operations of drv.h. Unloading drops one reference, and takes NULL. */
int gpu_program_load(struct drv_device *device, const struct abi_kernel *kernel,
                     struct drv_program **program);
void gpu_program_unload(struct drv_device *device, struct drv_program *program);

#endif
