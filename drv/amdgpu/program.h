/* A kernel on the GPU, with all that a launch needs worked out beforehand. */
#ifndef DRV_AMDGPU_PROGRAM_H
#define DRV_AMDGPU_PROGRAM_H

#include "buffer.h"
#include "grid.h"

enum {
    /* Arguments move this many words at a time, whatever their length. */
    GPU_MOVE_WORDS = 4,
    /* Tables and captured constants each start a cache line. */
    GPU_DATA_ALIGNMENT = 64,
};

/* Where arguments come from. The binding of use n is source GPU_SOURCE_USES + n. */
enum gpu_source {
    GPU_SOURCE_LAUNCH,
    GPU_SOURCE_TABLE,
    GPU_SOURCE_USES,
};

/* Moves are in order of destination, so that each overwrites the excess of the one before. */
struct gpu_move {
    uint16_t source; /* enum gpu_source */
    uint16_t source_byte;
    uint32_t destination_byte;
};

/* A slot that the kernel accesses. */
struct gpu_use {
    uint16_t slot;
    uint8_t access;
    uint32_t constant_bytes;
};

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
    /* Uses come in this order: those that write, those that only read, and constants. */
    struct gpu_use *uses;
    struct gpu_use *readers;
    struct gpu_use *constants;
    struct gpu_use *uses_end;
    struct gpu_move *register_moves;
    struct gpu_move *table_moves;
    struct gpu_move *moves_end;
    uint32_t register_mask; /* A bit for each user SGPR to set, from ABI_FIRST_ARGUMENT_SGPR. */
    uint32_t table_bytes;   /* A whole number of moves. */
    uint32_t data_bytes;    /* The most that a launch's table and constants take. */
    uint8_t *new_table;
    uint8_t *last_table;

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

/* Operations of drv.h. Unloading drops one reference, and takes NULL. */
int gpu_program_load(struct drv_device *device, const struct abi_kernel *kernel,
                     struct drv_program **program);
void gpu_program_unload(struct drv_device *device, struct drv_program *program);

#endif
