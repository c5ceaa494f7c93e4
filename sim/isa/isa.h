/*
 * The shader emulator, as the command processor sees it.
 *
 * It is a library of its own, so that LLVM is loaded only when a dispatch runs: open ISA_LIBRARY
 * with RTLD_NOW | RTLD_LOCAL and look up ISA_SYMBOL, a `const struct isa_interface`.
 */
#ifndef SIM_ISA_H
#define SIM_ISA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ISA_LIBRARY "librecal-sim-isa.so"
#define ISA_SYMBOL "recal_sim_isa"

enum {
    ISA_MESSAGE_SIZE = 640,
    ISA_PAGE_SIZE = 4096,
    /* The COMPUTE_* registers: byte address A is at index (A - ISA_FIRST_REGISTER) / 4. */
    ISA_FIRST_REGISTER = 0xB800,
    ISA_REGISTER_COUNT = 128,
    ISA_MAX_MNEMONICS = 2048,
    ISA_MAX_GROUP_WAVES = 32,
};

/* The caches that an access goes through. */
enum isa_path {
    ISA_PATH_FETCH,    /* Instruction cache. Each piece of code is read once per dispatch. */
    ISA_PATH_PREFETCH, /* Past the code that ran: must be mapped, but its content is not used. */
    ISA_PATH_SCALAR,   /* Scalar cache. */
    ISA_PATH_VECTOR,   /* The vector caches of the compute unit, then L2. */
    ISA_PATH_L2,       /* Atomics, and loads whose cache policy skips the nearer caches. */
    ISA_PATH_SCRATCH,  /* As ISA_PATH_VECTOR, but private to the wave. */
};

enum isa_access {
    ISA_NO_ACCESS = 0, /* In an access whose direction is filled in later. */
    ISA_READ = 1,
    ISA_WRITE = 2,
    ISA_ATOMIC = ISA_READ | ISA_WRITE
};

struct isa_memory {
    /*
     * Checks and records an access to exactly these bytes, and returns where they are in the host.
     * The address has 48 bits, and the range never crosses an ISA_PAGE_SIZE boundary. Lanes with
     * adjacent addresses arrive as one call, scattered lanes as one each. The pointer is used
     * before the next call. A refusal returns NULL and writes its reason to `why`, which holds
     * ISA_MESSAGE_SIZE bytes; the emulator adds the instruction.
     */
    void *(*span)(void *context, uint64_t address, uint32_t size, enum isa_path path,
                  enum isa_access access, char *why);
    void *context;
};

/* What a dispatch asks of the compute units. */
struct isa_shape {
    uint64_t entry;
    uint64_t groups;
    uint32_t group_waves;
    uint32_t wave_lanes;
    uint32_t vgprs, sgprs, lds_bytes;
    bool spans_two_units; /* A group does, in WGP mode. */
    bool counts_stores_with_loads;
};

/* The kinds of load that a wave waits for separately. */
enum isa_queue {
    ISA_QUEUE_VECTOR,
    ISA_QUEUE_LDS,
    ISA_QUEUE_SCALAR,
    ISA_QUEUE_COUNT
};

/* An instruction that a wave has just run. */
struct isa_step {
    const char *mnemonic;
    uint32_t mnemonic_number; /* Below ISA_MAX_MNEMONICS, and the same each time. */
    uint32_t active_lanes;
    bool is_second_half; /* Of a dual instruction. */
    /* Of a memory instruction. */
    uint32_t dwords; /* For each lane. */
    bool loads;
    bool has_offset_register;
    /* Of a wait. */
    bool is_wait;
    uint32_t may_stay_pending[ISA_QUEUE_COUNT];
};

/* Watches a dispatch run. An instruction's accesses to memory come before its step. */
struct isa_observer {
    void (*begin_dispatch)(void *context, const struct isa_shape *shape);
    void (*begin_group)(void *context);
    void (*begin_turn)(void *context, uint32_t wave); /* The steps that follow are this wave's. */
    void (*end_instruction)(void *context, const struct isa_step *step);
};

struct isa_dispatch {
    /*
     * ISA_REGISTER_COUNT values, and which of them this submission has written. The emulator
     * reports an unset START_*, NUM_THREAD_*, PGM_LO/HI, PGM_RSRC1/2 or needed scratch register,
     * and gives poison for unset USER_DATA. All other registers are the caller's to check.
     */
    const uint32_t *registers;
    const bool *is_set;
    uint32_t size[3];        /* DIM_X, DIM_Y and DIM_Z of the packet. */
    uint32_t initiator;      /* DISPATCH_INITIATOR of the packet. */
    uint32_t shader_engines; /* From gfx11, TMPRING_SIZE.WAVES counts for each of them. */
    struct isa_memory memory;
    /*
     * Is told of each hazard, with the memory's context, once for as long as the code stays
     * decoded. A hazard does not stop the dispatch. If some compiler's code has run with it on
     * cards, it is only a note, and `note_kind` names its kind; otherwise that is NULL. An access
     * past the LDS counts as such a one, once in a dispatch.
     */
    void (*report_hazard)(void *context, const char *message, const char *note_kind);
    const atomic_bool *cancel;           /* Polled while waves run; may be NULL. */
    const struct isa_observer *observer; /* May be NULL. */
    void *observer_context;
};

enum isa_status {
    ISA_DONE,
    ISA_VIOLATION,
    ISA_CANCELLED,
    ISA_OUT_OF_MEMORY
};

/* One chip's emulator, with the code that it has decoded. One thread at a time may use it. */
struct isa_emulator;

typedef void isa_count_visitor(void *context, const char *mnemonic, uint64_t count);

struct isa_interface {
    /* `chip` is an LLVM processor name. Returns NULL and fills `message` if it cannot be run. */
    struct isa_emulator *(*create)(const char *chip, char message[ISA_MESSAGE_SIZE]);
    void (*destroy)(struct isa_emulator *emulator);

    /*
     * Runs every group to its end. Any status but ISA_DONE fills `message`. Decoded code is
     * compared with memory once per dispatch, so code that was overwritten is dropped without being
     * told.
     */
    enum isa_status (*run)(struct isa_emulator *emulator, const struct isa_dispatch *dispatch,
                           char message[ISA_MESSAGE_SIZE]);

    /* Visits each mnemonic once, with the times that a wave ran it since create(). */
    void (*visit_counts)(struct isa_emulator *emulator, isa_count_visitor *visit, void *context);
};

extern __attribute__((visibility("default"))) const struct isa_interface recal_sim_isa;

#endif
