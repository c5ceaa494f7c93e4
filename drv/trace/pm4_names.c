#include "pm4_names.h"

#include "util.h"

#define ALL ((1 << CHIP_GENERATION_COUNT) - 1)
#define BEFORE(generation) ((1 << CHIP_##generation) - 1)
#define SINCE(generation) (ALL & ~BEFORE(generation))

static const struct pm4_field initiator[] = {
    { "COMPUTE_SHADER_EN", 0, 0, ALL },    { "PARTIAL_TG_EN", 1, 1, ALL },
    { "FORCE_START_AT_000", 2, 2, ALL },   { "USE_THREAD_DIMENSIONS", 5, 5, ALL },
    { "ORDER_MODE", 6, 6, ALL },           { "TUNNEL_ENABLE", 13, 13, SINCE(GFX10) },
    { "CS_W32_EN", 15, 15, SINCE(GFX10) }, { 0 },
};

static const struct pm4_field num_thread[] = {
    { "NUM_THREAD_FULL", 0, 15, BEFORE(GFX12) },
    { "NUM_THREAD_FULL", 0, 12, SINCE(GFX12) },
    { "NUM_THREAD_PARTIAL", 16, 31, ALL },
    { 0 },
};

static const struct pm4_field rsrc1[] = {
    { "VGPRS", 0, 5, ALL },
    { "SGPRS", 6, 9, ALL },
    { "PRIORITY", 10, 11, ALL },
    { "FLOAT_MODE", 12, 19, ALL },
    { "PRIV", 20, 20, ALL },
    { "DX10_CLAMP", 21, 21, BEFORE(GFX12) },
    { "WG_RR_EN", 21, 21, SINCE(GFX12) },
    { "IEEE_MODE", 23, 23, BEFORE(GFX12) },
    { "BULKY", 24, 24, ALL },
    { "FP16_OVFL", 26, 26, SINCE(GFX9) },
    { "WGP_MODE", 29, 29, SINCE(GFX10) },
    { "MEM_ORDERED", 30, 30, SINCE(GFX10) },
    { "FWD_PROGRESS", 31, 31, SINCE(GFX10) },
    { 0 },
};

static const struct pm4_field rsrc2[] = {
    { "SCRATCH_EN", 0, 0, ALL },
    { "USER_SGPR", 1, 5, ALL },
    { "TRAP_PRESENT", 6, 6, BEFORE(GFX12) },
    { "DYNAMIC_VGPR", 6, 6, SINCE(GFX12) },
    { "TGID_X_EN", 7, 7, ALL },
    { "TGID_Y_EN", 8, 8, ALL },
    { "TGID_Z_EN", 9, 9, ALL },
    { "TG_SIZE_EN", 10, 10, ALL },
    { "TIDIG_COMP_CNT", 11, 12, ALL },
    { "EXCP_EN_MSB", 13, 14, ALL },
    { "LDS_SIZE", 15, 23, ALL },
    { "EXCP_EN", 24, 30, ALL },
    { 0 },
};

static const struct pm4_field rsrc3[] = {
    { "SHARED_VGPR_CNT", 0, 3, SINCE(GFX10) },
    { "INST_PREF_SIZE", 4, 9, 1 << CHIP_GFX11 },
    { "INST_PREF_SIZE", 4, 11, SINCE(GFX12) },
    { "IMAGE_OP", 31, 31, SINCE(GFX11) },
    { 0 },
};

static const struct pm4_field resource_limits[] = {
    { "WAVES_PER_SH", 0, 5, BEFORE(GFX7) }, { "WAVES_PER_SH", 0, 9, SINCE(GFX7) },
    { "TG_PER_CU", 12, 15, ALL },           { "LOCK_THRESHOLD", 16, 21, ALL },
    { "SIMD_DEST_CNTL", 22, 22, ALL },      { "FORCE_SIMD_DIST", 23, 23, ALL },
    { "CU_GROUP_COUNT", 24, 26, ALL },      { 0 },
};

static const struct pm4_field tmpring_size[] = {
    { "WAVES", 0, 11, ALL },
    { "WAVESIZE", 12, 24, BEFORE(GFX11) },
    { "WAVESIZE", 12, 26, 1 << CHIP_GFX11 },
    { "WAVESIZE", 12, 29, SINCE(GFX12) },
    { 0 },
};

static const struct pm4_field coher_cntl[] = {
    { "TC_NC_ACTION_ENA", 3, 3, SINCE(GFX8) },
    { "TCL1_VOL_ACTION_ENA", 15, 15, ALL },
    { "TC_WB_ACTION_ENA", 18, 18, ALL },
    { "TCL1_ACTION_ENA", 22, 22, ALL },
    { "TC_ACTION_ENA", 23, 23, ALL },
    { "SH_KCACHE_ACTION_ENA", 27, 27, ALL },
    { "SH_KCACHE_VOL_ACTION_ENA", 28, 28, ALL },
    { "SH_ICACHE_ACTION_ENA", 29, 29, ALL },
    { 0 },
};

static const struct pm4_field gcr_cntl[] = {
    { "GLI_INV", 0, 1, ALL },     { "GL1_RANGE", 2, 3, ALL },     { "GLM_WB", 4, 4, ALL },
    { "GLM_INV", 5, 5, ALL },     { "GLK_WB", 6, 6, ALL },        { "GLK_INV", 7, 7, ALL },
    { "GLV_INV", 8, 8, ALL },     { "GL1_INV", 9, 9, ALL },       { "GL2_US", 10, 10, ALL },
    { "GL2_RANGE", 11, 12, ALL }, { "GL2_DISCARD", 13, 13, ALL }, { "GL2_INV", 14, 14, ALL },
    { "GL2_WB", 15, 15, ALL },    { "SEQ", 16, 17, ALL },         { 0 },
};

static const struct pm4_field event[] = {
    { "EVENT_TYPE", 0, 5, ALL },
    { "EVENT_INDEX", 8, 11, ALL },
    { 0 },
};

static const struct pm4_field release_event[] = {
    { "EVENT_TYPE", 0, 5, ALL },
    { "EVENT_INDEX", 8, 11, ALL },
    { "GLM_WB", 12, 12, SINCE(GFX10) },
    { "GLM_INV", 13, 13, SINCE(GFX10) },
    { "GLV_INV", 14, 14, SINCE(GFX10) },
    { "GL1_INV", 15, 15, SINCE(GFX10) },
    { "GL2_US", 16, 16, SINCE(GFX10) },
    { "GL2_RANGE", 17, 18, SINCE(GFX10) },
    { "GL2_DISCARD", 19, 19, SINCE(GFX10) },
    { "GL2_INV", 20, 20, SINCE(GFX10) },
    { "GL2_WB", 21, 21, SINCE(GFX10) },
    { "SEQ", 22, 23, SINCE(GFX10) },
    { 0 },
};

static const struct pm4_field release_select[] = {
    { "DST_SEL", 16, 17, ALL },
    { "INT_SEL", 24, 26, ALL },
    { "DATA_SEL", 29, 31, ALL },
    { 0 },
};

static const struct pm4_field eop_select[] = {
    { "ADDRESS_HI", 0, 15, ALL },
    { "INT_SEL", 24, 26, ALL },
    { "DATA_SEL", 29, 31, ALL },
    { 0 },
};

static const struct pm4_field write_control[] = {
    { "DST_SEL", 8, 11, ALL },
    { "WR_ONE_ADDR", 16, 16, ALL },
    { "WR_CONFIRM", 20, 20, ALL },
    { "ENGINE_SEL", 30, 31, ALL },
    { 0 },
};

static const struct pm4_field copy_control[] = {
    { "SRC_SEL", 0, 3, ALL },      { "DST_SEL", 8, 11, ALL },     { "COUNT_SEL", 16, 16, ALL },
    { "WR_CONFIRM", 20, 20, ALL }, { "ENGINE_PFP", 30, 30, ALL }, { 0 },
};

static const struct pm4_field wait_control[] = {
    { "FUNCTION", 0, 2, ALL },
    { "MEM_SPACE", 4, 5, ALL },
    { "PFP", 8, 8, ALL },
    { 0 },
};

static const struct pm4_field ib_control[] = {
    { "IB_SIZE", 0, 19, ALL },
    { "CHAIN", 20, 20, ALL },
    { "PRE_ENA", 21, 21, ALL },
    { "VALID", 23, 23, ALL },
    { 0 },
};

static const struct pm4_field dma_control[] = {
    { "ENGINE", 0, 0, ALL },
    { "SRC_CACHE_POLICY", 13, 14, ALL },
    { "DST_SEL", 20, 21, ALL },
    { "DST_CACHE_POLICY", 25, 26, ALL },
    { "SRC_SEL", 29, 30, ALL },
    { "CP_SYNC", 31, 31, ALL },
    { 0 },
};

static const struct pm4_field cp_dma_control[] = {
    { "SRC_ADDR_HI", 0, 15, ALL }, { "DST_SEL", 20, 21, ALL }, { "ENGINE", 27, 27, ALL },
    { "SRC_SEL", 29, 30, ALL },    { "CP_SYNC", 31, 31, ALL }, { 0 },
};

static const struct pm4_field dma_command[] = {
    { "BYTE_COUNT", 0, 20, BEFORE(GFX9) },
    { "BYTE_COUNT", 0, 25, SINCE(GFX9) },
    { "DISABLE_WR_CONFIRM", 21, 21, BEFORE(GFX9) },
    { "SAS", 26, 26, ALL },
    { "DAS", 27, 27, ALL },
    { "SAIC", 28, 28, ALL },
    { "DAIC", 29, 29, ALL },
    { "RAW_WAIT", 30, 30, ALL },
    { "DISABLE_WR_CONFIRM", 31, 31, SINCE(GFX9) },
    { 0 },
};

#define PLAIN(name) { name, NULL }
#define HALVES(name) PLAIN(name "_LO"), PLAIN(name "_HI")

static const struct pm4_packet packets[] = {
    { "NOP", 0x10, ALL, .words = { PLAIN(NULL) } },
    { "DISPATCH_DIRECT", 0x15, ALL,
      .words = { PLAIN("X"), PLAIN("Y"), PLAIN("Z"), { "INITIATOR", initiator } } },
    { "DISPATCH_INDIRECT", 0x16, ALL, .words = { PLAIN(NULL) } },
    { "CONTEXT_CONTROL", 0x28, ALL, .words = { PLAIN("LOAD"), PLAIN("SHADOW") } },
    { "WRITE_DATA", 0x37, ALL, .words = { { "CONTROL", write_control }, HALVES("ADDRESS") } },
    { "WAIT_REG_MEM", 0x3c, ALL,
      .words = { { "CONTROL", wait_control },
                 HALVES("ADDRESS"),
                 PLAIN("REFERENCE"),
                 PLAIN("MASK"),
                 PLAIN("POLL_INTERVAL") } },
    { "INDIRECT_BUFFER", 0x3f, ALL, .words = { HALVES("ADDRESS"), { "CONTROL", ib_control } } },
    { "COPY_DATA", 0x40, ALL,
      .words = { { "CONTROL", copy_control }, HALVES("SRC"), HALVES("DST") } },
    { "CP_DMA", 0x41, BEFORE(GFX7),
      .words = { PLAIN("SRC_LO"),
                 { "CONTROL", cp_dma_control },
                 HALVES("DST"),
                 { "COMMAND", dma_command } } },
    { "PFP_SYNC_ME", 0x42, ALL, .words = { PLAIN(NULL) } },
    { "SURFACE_SYNC", 0x43, BEFORE(GFX9),
      .words = { { "CP_COHER_CNTL", coher_cntl },
                 PLAIN("SIZE"),
                 PLAIN("BASE"),
                 PLAIN("POLL_INTERVAL") } },
    { "EVENT_WRITE", 0x46, ALL, .words = { { "EVENT", event }, HALVES("ADDRESS") } },
    { "EVENT_WRITE_EOP", 0x47, BEFORE(GFX9),
      .words = { { "EVENT", event },
                 PLAIN("ADDRESS_LO"),
                 { "SELECT", eop_select },
                 HALVES("DATA") } },
    { "RELEASE_MEM", 0x49, SINCE(GFX7),
      .words = { { "EVENT", release_event },
                 { "SELECT", release_select },
                 HALVES("ADDRESS"),
                 HALVES("DATA") } },
    { "DMA_DATA", 0x50, SINCE(GFX7),
      .words = { { "CONTROL", dma_control },
                 HALVES("SRC"),
                 HALVES("DST"),
                 { "COMMAND", dma_command } } },
    { "ACQUIRE_MEM", 0x58, SINCE(GFX7),
      .words = { { "CP_COHER_CNTL", coher_cntl },
                 HALVES("SIZE"),
                 HALVES("BASE"),
                 PLAIN("POLL_INTERVAL"),
                 { "GCR_CNTL", gcr_cntl } } },
    { "SET_CONFIG_REG", 0x68, ALL, .register_base = 0x8000 },
    { "SET_SH_REG", 0x76, ALL, .register_base = 0xb000 },
    { "SET_UCONFIG_REG", 0x79, SINCE(GFX7), .register_base = 0x30000 },
    { "SET_SH_REG_PAIRS", 0xba, SINCE(GFX11), .words = { PLAIN(NULL) } },
    { "SET_UCONFIG_REG_PAIRS", 0xbe, SINCE(GFX11), .words = { PLAIN(NULL) } },
};

static const struct pm4_register registers[] = {
    { 0xb800, ALL, { "COMPUTE_DISPATCH_INITIATOR", initiator } },
    { 0xb810, ALL, PLAIN("COMPUTE_START_X") },
    { 0xb814, ALL, PLAIN("COMPUTE_START_Y") },
    { 0xb818, ALL, PLAIN("COMPUTE_START_Z") },
    { 0xb81c, ALL, { "COMPUTE_NUM_THREAD_X", num_thread } },
    { 0xb820, ALL, { "COMPUTE_NUM_THREAD_Y", num_thread } },
    { 0xb824, ALL, { "COMPUTE_NUM_THREAD_Z", num_thread } },
    { 0xb828, SINCE(GFX7), PLAIN("COMPUTE_PIPELINESTAT_ENABLE") },
    { 0xb82c, SINCE(GFX7), PLAIN("COMPUTE_PERFCOUNT_ENABLE") },
    { 0xb830, ALL, PLAIN("COMPUTE_PGM_LO") },
    { 0xb834, ALL, PLAIN("COMPUTE_PGM_HI") },
    { 0xb838, SINCE(GFX9), PLAIN("COMPUTE_DISPATCH_PKT_ADDR_LO") },
    { 0xb83c, SINCE(GFX9), PLAIN("COMPUTE_DISPATCH_PKT_ADDR_HI") },
    { 0xb840, SINCE(GFX9), PLAIN("COMPUTE_DISPATCH_SCRATCH_BASE_LO") },
    { 0xb844, SINCE(GFX9), PLAIN("COMPUTE_DISPATCH_SCRATCH_BASE_HI") },
    { 0xb848, ALL, { "COMPUTE_PGM_RSRC1", rsrc1 } },
    { 0xb84c, ALL, { "COMPUTE_PGM_RSRC2", rsrc2 } },
    { 0xb854, ALL, { "COMPUTE_RESOURCE_LIMITS", resource_limits } },
    { 0xb858, ALL, PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE0") },
    { 0xb85c, ALL, PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE1") },
    { 0xb860, ALL, { "COMPUTE_TMPRING_SIZE", tmpring_size } },
    { 0xb864, SINCE(GFX7), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE2") },
    { 0xb868, SINCE(GFX7), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE3") },
    { 0xb88c, SINCE(GFX12), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE8") },
    { 0xb890, SINCE(GFX10), PLAIN("COMPUTE_USER_ACCUM_0") },
    { 0xb894, SINCE(GFX10), PLAIN("COMPUTE_USER_ACCUM_1") },
    { 0xb898, SINCE(GFX10), PLAIN("COMPUTE_USER_ACCUM_2") },
    { 0xb89c, SINCE(GFX10), PLAIN("COMPUTE_USER_ACCUM_3") },
    { 0xb8a0, SINCE(GFX10), { "COMPUTE_PGM_RSRC3", rsrc3 } },
    { 0xb8ac, SINCE(GFX11), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE4") },
    { 0xb8b0, SINCE(GFX11), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE5") },
    { 0xb8b4, SINCE(GFX11), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE6") },
    { 0xb8b4, 1 << CHIP_GFX90A, PLAIN("COMPUTE_PGM_RSRC3") },
    { 0xb8b8, SINCE(GFX11), PLAIN("COMPUTE_STATIC_THREAD_MGMT_SE7") },
    { 0xb8bc, SINCE(GFX11), PLAIN("COMPUTE_DISPATCH_INTERLEAVE") },
    { 0xb900, ALL, PLAIN("COMPUTE_USER_DATA_0") },
    { 0xb904, ALL, PLAIN("COMPUTE_USER_DATA_1") },
    { 0xb908, ALL, PLAIN("COMPUTE_USER_DATA_2") },
    { 0xb90c, ALL, PLAIN("COMPUTE_USER_DATA_3") },
    { 0xb910, ALL, PLAIN("COMPUTE_USER_DATA_4") },
    { 0xb914, ALL, PLAIN("COMPUTE_USER_DATA_5") },
    { 0xb918, ALL, PLAIN("COMPUTE_USER_DATA_6") },
    { 0xb91c, ALL, PLAIN("COMPUTE_USER_DATA_7") },
    { 0xb920, ALL, PLAIN("COMPUTE_USER_DATA_8") },
    { 0xb924, ALL, PLAIN("COMPUTE_USER_DATA_9") },
    { 0xb928, ALL, PLAIN("COMPUTE_USER_DATA_10") },
    { 0xb92c, ALL, PLAIN("COMPUTE_USER_DATA_11") },
    { 0xb930, ALL, PLAIN("COMPUTE_USER_DATA_12") },
    { 0xb934, ALL, PLAIN("COMPUTE_USER_DATA_13") },
    { 0xb938, ALL, PLAIN("COMPUTE_USER_DATA_14") },
    { 0xb93c, ALL, PLAIN("COMPUTE_USER_DATA_15") },
    { 0xb9f4, SINCE(GFX10), PLAIN("COMPUTE_DISPATCH_TUNNEL") },
    { 0x301ec, SINCE(GFX7) & BEFORE(GFX11), PLAIN("CP_COHER_START_DELAY") },
};

const struct pm4_packet *pm4_packet_by_opcode(enum chip_generation generation, uint32_t opcode)
{
    for (const struct pm4_packet *row = packets; row < packets + ARRAY_LEN(packets); row++) {
        if (row->opcode == opcode && pm4_row_applies(row->generations, generation))
            return row;
    }
    return NULL;
}

const struct pm4_packet *pm4_packet_by_name(enum chip_generation generation, const char *name)
{
    for (const struct pm4_packet *row = packets; row < packets + ARRAY_LEN(packets); row++) {
        if (strcmp(row->name, name) == 0 && pm4_row_applies(row->generations, generation))
            return row;
    }
    return NULL;
}

const struct pm4_register *pm4_register_by_address(enum chip_generation generation,
                                                   uint64_t address)
{
    for (const struct pm4_register *row = registers; row < registers + ARRAY_LEN(registers);
         row++) {
        if (row->address == address && pm4_row_applies(row->generations, generation))
            return row;
    }
    return NULL;
}

const struct pm4_register *pm4_register_by_name(enum chip_generation generation, const char *name)
{
    for (const struct pm4_register *row = registers; row < registers + ARRAY_LEN(registers);
         row++) {
        if (strcmp(row->word.name, name) == 0 && pm4_row_applies(row->generations, generation))
            return row;
    }
    return NULL;
}
