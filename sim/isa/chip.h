/* What the shader cores of the generations differ in. */
#ifndef SIM_ISA_CHIP_H
#define SIM_ISA_CHIP_H

#include <stdbool.h>
#include <stdint.h>

enum generation {
    GFX8 = 8,
    GFX9,
    GFX10,
    GFX11,
    GFX12
};

struct generation_facts {
    enum generation generation; /* Selects encodings, spellings and descriptor layouts. */
    bool has_wave32;
    bool declares_sgprs;    /* RSRC1.SGPRS counts; later waves always get them all. */
    bool has_store_counter; /* Stores do not count with loads. */
    bool has_scratch_base;  /* The hardware finds a wave's scratch; no SGPR has its offset. */
    bool counts_scratch_by_engine; /* TMPRING_SIZE.WAVES is the number for each shader engine. */
    bool has_agprs;                /* Accumulation registers: as many again as the VGPRs, */
    bool has_accum_offset;         /* or those of one allocation that lie above an offset. */
    bool has_shared_vgprs;         /* RSRC3 can add registers that a wave64's halves share. */
    bool loads_whole_registers;    /* For the sake of ECC, a d16 load clears the other half. */
    bool packs_thread_ids;         /* All three are in v0. */
    bool group_ids_in_ttmp;        /* Rather than after the user SGPRs. */
    bool has_ieee_mode;            /* RSRC1 has IEEE_MODE and DX10_CLAMP. */
    bool m0_limits_lds;            /* DS instructions need M0 set. */
    bool min_max_keep_denormals;   /* Whatever the mode. */
    bool trig_range_is_limited;    /* Sine and cosine work within 256 turns of zero. */
    bool checks_whole_payload;     /* A buffer's range check covers an access's last byte too. */
    bool stores_repeat_x;          /* For the components that a store leaves out; else zeros. */
    bool zero_extends_pc;          /* s_getpc_b64 does not give the address in canonical form. */
    uint32_t prefetched_bytes;     /* Past the cache line being run. */
    uint32_t prefetch_size_bits;   /* Of RSRC3.INST_PREF_SIZE. */
    uint32_t cycle_counter_bits;   /* Of SHADER_CYCLES. */
    uint32_t thread_count_bits;    /* Of NUM_THREAD_FULL. */
    uint32_t scratch_size_bits;    /* Of TMPRING_SIZE.WAVESIZE, */
    uint32_t scratch_size_unit;    /* and its unit in bytes. */
};

/* Chips that have the same hazards. A rule in hazard_rules.c names a set of these. */
enum hazard_group {
    HAZARDS_GFX8 = 1 << 0,
    HAZARDS_GFX9 = 1 << 1,
    HAZARDS_GFX10_1 = 1 << 2,
    HAZARDS_GFX10_3 = 1 << 3,
    HAZARDS_GFX11_0 = 1 << 4,
    HAZARDS_GFX11_5 = 1 << 5,
    HAZARDS_GFX12 = 1 << 6,
    HAZARDS_GFX908 = 1 << 7,
    HAZARDS_GFX90A = 1 << 8,
    HAZARDS_GFX942 = 1 << 9,
};

struct chip {
    const char *name;
    const struct generation_facts *facts;
    uint32_t vgprs_per_simd; /* In registers of 64 lanes. */
    enum hazard_group hazards;
};

/* NULL if the emulator cannot run this LLVM processor. */
const struct chip *chip_named(const char *name);

#endif
