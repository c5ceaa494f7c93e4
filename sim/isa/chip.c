/* Sources: Mesa's ac_gpu_info.c, ac_binary.c and register files; LLVM's AMDGPU.td. */
#include "chip.h"

#include "machine.h"

static const struct generation_facts gfx8 = {
    .generation = GFX8,
    .declares_sgprs = true,
    .has_ieee_mode = true,
    .m0_limits_lds = true,
    .min_max_keep_denormals = true,
    .trig_range_is_limited = true,
    .thread_count_bits = 16,
    .scratch_size_bits = 13,
    .scratch_size_unit = 1024,
};

#define GFX9_FACTS                                                                   \
    .generation = GFX9, .declares_sgprs = true, .has_ieee_mode = true,               \
    .trig_range_is_limited = true, .thread_count_bits = 16, .scratch_size_bits = 13, \
    .scratch_size_unit = 1024
#define CDNA_1_FACTS GFX9_FACTS, .has_agprs = true, .loads_whole_registers = true
#define CDNA_2_FACTS \
    CDNA_1_FACTS, .has_accum_offset = true, .prefetched_bytes = 1024, .packs_thread_ids = true

static const struct generation_facts gfx9 = { GFX9_FACTS };
static const struct generation_facts cdna_1 = { CDNA_1_FACTS };
static const struct generation_facts cdna_2 = { CDNA_2_FACTS };
static const struct generation_facts cdna_3 = { CDNA_2_FACTS, .has_scratch_base = true };

static const struct generation_facts gfx10 = {
    .generation = GFX10,
    .has_wave32 = true,
    .has_shared_vgprs = true,
    .has_store_counter = true,
    .has_ieee_mode = true,
    .prefetched_bytes = 192,
    .cycle_counter_bits = 20,
    .thread_count_bits = 16,
    .scratch_size_bits = 13,
    .scratch_size_unit = 1024,
};

static const struct generation_facts gfx11 = {
    .generation = GFX11,
    .has_wave32 = true,
    .has_shared_vgprs = true,
    .counts_scratch_by_engine = true,
    .has_store_counter = true,
    .has_scratch_base = true,
    .packs_thread_ids = true,
    .has_ieee_mode = true,
    .checks_whole_payload = true,
    .prefetched_bytes = 192,
    .prefetch_size_bits = 6,
    .cycle_counter_bits = 20,
    .thread_count_bits = 16,
    .scratch_size_bits = 15,
    .scratch_size_unit = 256,
};

static const struct generation_facts gfx12 = {
    .generation = GFX12,
    .has_wave32 = true,
    .counts_scratch_by_engine = true,
    .has_store_counter = true,
    .has_scratch_base = true,
    .packs_thread_ids = true,
    .group_ids_in_ttmp = true,
    .stores_repeat_x = true,
    .zero_extends_pc = true,
    .checks_whole_payload = true,
    .prefetched_bytes = 192,
    .prefetch_size_bits = 8,
    .cycle_counter_bits = 64,
    .thread_count_bits = 13,
    .scratch_size_bits = 18,
    .scratch_size_unit = 256,
};

static const struct chip chips[] = {
    { "gfx801", &gfx8, 256, HAZARDS_GFX8 },      { "gfx802", &gfx8, 256, HAZARDS_GFX8 },
    { "gfx803", &gfx8, 256, HAZARDS_GFX8 },      { "gfx900", &gfx9, 256, HAZARDS_GFX9 },
    { "gfx902", &gfx9, 256, HAZARDS_GFX9 },      { "gfx904", &gfx9, 256, HAZARDS_GFX9 },
    { "gfx906", &gfx9, 256, HAZARDS_GFX9 },      { "gfx909", &gfx9, 256, HAZARDS_GFX9 },
    { "gfx90c", &gfx9, 256, HAZARDS_GFX9 },      { "gfx1010", &gfx10, 512, HAZARDS_GFX10_1 },
    { "gfx1011", &gfx10, 512, HAZARDS_GFX10_1 }, { "gfx1012", &gfx10, 512, HAZARDS_GFX10_1 },
    { "gfx1013", &gfx10, 512, HAZARDS_GFX10_1 }, { "gfx1030", &gfx10, 512, HAZARDS_GFX10_3 },
    { "gfx1031", &gfx10, 512, HAZARDS_GFX10_3 }, { "gfx1032", &gfx10, 512, HAZARDS_GFX10_3 },
    { "gfx1033", &gfx10, 512, HAZARDS_GFX10_3 }, { "gfx1034", &gfx10, 512, HAZARDS_GFX10_3 },
    { "gfx1035", &gfx10, 512, HAZARDS_GFX10_3 }, { "gfx1036", &gfx10, 512, HAZARDS_GFX10_3 },
    { "gfx1100", &gfx11, 768, HAZARDS_GFX11_0 }, { "gfx1101", &gfx11, 768, HAZARDS_GFX11_0 },
    { "gfx1102", &gfx11, 512, HAZARDS_GFX11_0 }, { "gfx1103", &gfx11, 512, HAZARDS_GFX11_0 },
    { "gfx1150", &gfx11, 512, HAZARDS_GFX11_5 }, { "gfx1151", &gfx11, 768, HAZARDS_GFX11_5 },
    { "gfx1152", &gfx11, 512, HAZARDS_GFX11_5 }, { "gfx1200", &gfx12, 768, HAZARDS_GFX12 },
    { "gfx1201", &gfx12, 768, HAZARDS_GFX12 },   { "gfx908", &cdna_1, 256, HAZARDS_GFX908 },
    { "gfx90a", &cdna_2, 512, HAZARDS_GFX90A },  { "gfx942", &cdna_3, 512, HAZARDS_GFX942 },
};

const struct chip *chip_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(chips); i++) {
        if (same(chips[i].name, name))
            return &chips[i];
    }
    return NULL;
}
