/*
 * A program's argument words as its last launch had them, and which have changed since.
 *
 * Most launches bind what the last one did, or buffers of the same shape. So bindings carry a
 * *layout* number: two with the same one differ only in the low half of their address. Rebinding
 * then costs two comparisons and a store, however many words the kernel takes.
 */
#ifndef DRV_AMDGPU_ARGUMENTS_H
#define DRV_AMDGPU_ARGUMENTS_H

#include "buffer.h"

enum {
    /* Where the table starts among the words, after those for the SGPRs. */
    GPU_TABLE_START = 16,
    /* Tables and captured constants each start a cache line, and fill whole ones. */
    GPU_DATA_ALIGNMENT = 64,

    /* A bit of `changed`. Below it is one for each SGPR. */
    GPU_CHANGED_TABLE = 1 << GPU_TABLE_START,

    GPU_LAYOUT_CACHE_SIZE = 64,
};

/* The layout of a binding that has no number. It equals no other, nor itself. */
#define GPU_LAYOUT_UNIQUE UINT64_C(0)

struct gpu_move {
    uint16_t from;
    uint16_t to;
};

/* Where some of the words come from: a binding, the launch, or the table's address. */
struct gpu_source {
    uint64_t layout;
    uint32_t address;
    /* The one word that takes the address, and its bit of `changed`. */
    uint32_t address_bit;
    uint32_t *address_word;
    const struct gpu_move *moves;
    const struct gpu_move *moves_end;
};

/* A slot that the kernel accesses. */
struct gpu_use {
    struct gpu_source source;
    uint32_t slot;
    uint32_t constant_bytes;
    uint8_t access;
    uint64_t capture_serial; /* Of the capture that the words describe; 0 if they describe none. */
    uint64_t *stamp;         /* Where the launch being written will record its step. */
};

struct gpu_arguments {
    /* Uses come in this order: those that write, those that only read, and constants. */
    struct gpu_use *uses;
    struct gpu_use *readers;
    struct gpu_use *constants;
    struct gpu_use *uses_end;
    struct gpu_source launch;
    struct gpu_source table;

    uint32_t *words;
    uint32_t changed;
    uint32_t register_mask; /* The SGPRs to set, from ABI_FIRST_ARGUMENT_SGPR. */
    uint32_t table_bytes;
    uint32_t data_bytes;  /* The most that a launch's table and constants take. */
    uint64_t table_epoch; /* Of the stream that holds the table. */
    struct gpu_move *moves;
    uint32_t unused_word; /* Takes the address of a source that has no word for it. */
};

/* Numbers for recent layouts. One that was forgotten gets a new number, which only costs time. */
struct gpu_layouts {
    uint64_t last_number;
    struct drv_binding recent[GPU_LAYOUT_CACHE_SIZE];
};

static inline uint32_t gpu_constant_bytes(const struct gpu_use *use,
                                          const struct drv_binding *binding)
{
    return min_u32(use->constant_bytes, binding->words[ABI_BINDING_BYTES]);
}

/* For a source whose layout is the same as last time. Returns bits for `changed`. */
static inline uint32_t gpu_source_take_address(struct gpu_source *source, uint32_t address)
{
    if (address == source->address)
        return 0;
    source->address = address;
    *source->address_word = address;
    return source->address_bit;
}

/* False if memory is short. The arguments must be freed either way, and must not move. */
bool gpu_arguments_init(struct gpu_arguments *arguments, const struct abi_kernel *kernel);
void gpu_arguments_free(struct gpu_arguments *arguments);
/* Takes all that the kernel wants of a source's words. Returns bits for `changed`. */
uint32_t gpu_arguments_take(struct gpu_arguments *arguments, struct gpu_source *source,
                            const uint32_t *words, uint64_t layout);

uint64_t gpu_layout_number(struct gpu_layouts *layouts, const struct drv_binding *binding);

#endif
