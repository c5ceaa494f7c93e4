/* Sources: Mesa's register files and radv_shader_args.c; LLVM's "Initial Kernel Execution State".
 */
#include "launch.h"

#include "families.h"
#include "hazards.h"
#include "memory.h"
#include "numeric.h"
#include "waits.h"

enum {
    START_X = 0xB810,
    NUM_THREAD_X = 0xB81C,
    PGM_LO = 0xB830,
    SCRATCH_BASE_LO = 0xB840,
    PGM_RSRC1 = 0xB848,
    PGM_RSRC2 = 0xB84C,
    TMPRING_SIZE = 0xB860,
    PGM_RSRC3 = 0xB8A0,
    CDNA_PGM_RSRC3 = 0xB8B4,
    USER_DATA_0 = 0xB900,
};

/* Bit numbers. */
enum {
    INITIATOR_PARTIAL = 1,
    INITIATOR_FROM_ZERO = 2,
    INITIATOR_THREADS = 5,
    INITIATOR_W32 = 15
};
enum {
    RSRC1_PRIVILEGED = 20,
    RSRC1_DX10_CLAMP = 21,
    RSRC1_IEEE = 23,
    RSRC1_WGP_MODE = 29
};
enum {
    RSRC2_SCRATCH = 0,
    RSRC2_GROUP_X = 7,
    RSRC2_GROUP_SIZE = 10
};

/* Privilege, debugging and FP16_OVFL; traps and exceptions. */
#define RSRC1_UNSUPPORTED 0x1f500000U
#define RSRC2_UNSUPPORTED 0xff006040U

enum {
    MAX_USER_SGPRS = 16,
    LDS_UNIT = 512,
    PREFETCH_UNIT = 128
};

static bool is_set(const struct run *run, unsigned address)
{
    return run->dispatch->is_set[(address - ISA_FIRST_REGISTER) / 4];
}

static uint32_t register_or(const struct run *run, unsigned address, uint32_t unset)
{
    return is_set(run, address) ? run->dispatch->registers[(address - ISA_FIRST_REGISTER) / 4]
                                : unset;
}

static uint32_t needed(struct run *run, unsigned address, const char *name)
{
    if (!is_set(run, address))
        violation(run, "the dispatch needs COMPUTE_%s, which this submission never set", name);
    return register_or(run, address, 0);
}

static uint64_t needed_address(struct run *run, unsigned low, const char *const names[2])
{
    uint64_t address = (uint64_t)needed(run, low, names[0]) << 8;
    return (address | (uint64_t)needed(run, low + 4, names[1]) << 40) & low_bits(ADDRESS_BITS);
}

static void read_axis(struct run *run, unsigned axis, struct launch *launch)
{
    static const char *const starts[] = { "START_X", "START_Y", "START_Z" };
    static const char *const sizes[] = { "NUM_THREAD_X", "NUM_THREAD_Y", "NUM_THREAD_Z" };
    uint32_t initiator = run->dispatch->initiator, end = run->dispatch->size[axis];
    uint32_t threads = needed(run, NUM_THREAD_X + 4 * axis, sizes[axis]);
    uint32_t full = field(threads, 0, run->facts->thread_count_bits), last = full;

    if (full == 0 || full > MAX_GROUP_THREADS)
        violation(run, "COMPUTE_%s asks for %u threads", sizes[axis], full);
    if (has_bit(initiator, INITIATOR_THREADS)) {
        last = end % full ? end % full : full;
        end = end / full + (last != full);
    } else if (has_bit(initiator, INITIATOR_PARTIAL)) {
        last = field(threads, 16, 16);
        if (last == 0 || last > full)
            violation(run, "COMPUTE_%s has a partial group of %u in %u", sizes[axis], last, full);
    }
    if (!has_bit(initiator, INITIATOR_FROM_ZERO))
        launch->first_group[axis] = needed(run, START_X + 4 * axis, starts[axis]);
    launch->end_group[axis] = end;
    launch->full_size[axis] = full;
    launch->last_size[axis] = last;
}

/* How many registers of 64 lanes, or of 32 in a wave32, RSRC1 asks for. */
static uint32_t allocated_vgprs(const struct run *run, const struct launch *launch)
{
    bool has_large_units = run->wave_size == 32 || run->facts->has_accum_offset;
    return (field(launch->rsrc1, 0, 6) + 1) * (has_large_units ? 8 : 4);
}

static void read_vector_registers(struct run *run, const struct launch *launch)
{
    uint32_t allocated = allocated_vgprs(run, launch);

    run->vgpr_count = allocated;
    run->agpr_count = run->facts->has_agprs ? allocated : 0;
    run->shared_vgpr_count = 0;
    if (run->facts->has_accum_offset) {
        /* Where the offset was never set, no AGPR has a known place. */
        uint32_t offset =
            register_or(run, CDNA_PGM_RSRC3, LESSER(allocated, (uint32_t)VGPR_COUNT) / 4 - 1);
        run->vgpr_count = (field(offset, 0, 6) + 1) * 4;
        if (run->vgpr_count > allocated)
            violation(run, "RSRC3 starts the AGPRs at %u, beyond the %u VGPRs that RSRC1 declares",
                      run->vgpr_count, allocated);
        run->agpr_count = is_set(run, CDNA_PGM_RSRC3)
                              ? LESSER(allocated - run->vgpr_count, (uint32_t)VGPR_COUNT)
                              : 0;
    }
    if (run->facts->has_shared_vgprs && run->wave_size == 64)
        run->shared_vgpr_count = field(register_or(run, PGM_RSRC3, 0), 0, 4) * 8;
    if (run->vgpr_count > VGPR_COUNT)
        violation(run, "the dispatch declares %u VGPRs for a wave%u; the most is %u",
                  run->vgpr_count, run->wave_size, VGPR_COUNT);

    /* LLVM's manual forbids this, but ACO counts only half of the shared ones against the limit. */
    if (run->vgpr_count + run->shared_vgpr_count > VGPR_COUNT) {
        run->shared_vgpr_count = VGPR_COUNT - run->vgpr_count;
        run->dispatch->report_hazard(run->dispatch->memory.context,
                                     "the dispatch declares shared VGPRs beyond v255",
                                     "shared VGPRs");
    }
}

static void read_resources(struct run *run, struct launch *launch)
{
    launch->rsrc1 = needed(run, PGM_RSRC1, "PGM_RSRC1");
    launch->rsrc2 = needed(run, PGM_RSRC2, "PGM_RSRC2");
    /* radeonsi gives gfx11's waves privilege, which changes nothing that is emulated. */
    uint32_t allowed = run->facts->generation == GFX11 ? 1U << RSRC1_PRIVILEGED : 0;
    if (launch->rsrc1 & RSRC1_UNSUPPORTED & ~allowed || launch->rsrc2 & RSRC2_UNSUPPORTED)
        violation(run, "RSRC1 %#x or RSRC2 %#x has bits that are not supported", launch->rsrc1,
                  launch->rsrc2);

    launch->is_in_wgp_mode = run->facts->has_wave32 && has_bit(launch->rsrc1, RSRC1_WGP_MODE);
    read_vector_registers(run, launch);
    run->sgpr_count =
        run->facts->declares_sgprs ? (field(launch->rsrc1, 6, 4) + 1) * 8 : SGPR_GENERAL_COUNT;
    run->lds_size = field(launch->rsrc2, 15, 9) * LDS_UNIT;
    if (run->lds_size > MAX_LDS_BYTES)
        violation(run, "RSRC2 declares %u bytes of LDS; the most is %u", run->lds_size,
                  MAX_LDS_BYTES);
    if (field(launch->rsrc2, 1, 5) > MAX_USER_SGPRS || field(launch->rsrc2, 11, 2) > 2)
        violation(run, "RSRC2 %#x asks for too many user SGPRs or thread ids", launch->rsrc2);
}

static void read_scratch(struct run *run, struct launch *launch, uint32_t group_waves)
{
    static const char *const names[] = { "DISPATCH_SCRATCH_BASE_LO", "DISPATCH_SCRATCH_BASE_HI" };

    run->scratch_size = 0;
    if (!has_bit(launch->rsrc2, RSRC2_SCRATCH))
        return;

    uint32_t ring = needed(run, TMPRING_SIZE, "TMPRING_SIZE");
    launch->scratch_slots = field(ring, 0, 12);
    run->scratch_size =
        (uint64_t)field(ring, 12, run->facts->scratch_size_bits) * run->facts->scratch_size_unit;
    if (run->scratch_size && launch->scratch_slots < group_waves)
        violation(run, "TMPRING_SIZE has scratch for %u waves, so a group of %u would never start",
                  field(ring, 0, 12), group_waves);
    if (run->scratch_size && run->facts->has_scratch_base)
        run->scratch_base = needed_address(run, SCRATCH_BASE_LO, names);
    if (run->facts->counts_scratch_by_engine)
        launch->scratch_slots *= GREATER(run->dispatch->shader_engines, 1U);
}

/* All the waves of a group must be resident at once, on one compute unit or one pair of them. */
static void check_group_fits(struct run *run, const struct launch *launch, uint32_t waves)
{
    uint32_t simds = run->facts->has_wave32 && !launch->is_in_wgp_mode ? 2 : 4;
    uint32_t vgprs = allocated_vgprs(run, launch);
    uint32_t room = run->chip->vgprs_per_simd * (LANES / run->wave_size) / vgprs * simds;

    if (waves > room)
        violation(run, "only %u waves of %u VGPRs fit, so a group of %u would never start", room,
                  vgprs, waves);
}

void launch_read(struct run *run, struct launch *launch)
{
    static const char *const names[] = { "PGM_LO", "PGM_HI" };
    uint32_t threads = 1;

    *launch = (struct launch){ 0 };
    run->wave_size = has_bit(run->dispatch->initiator, INITIATOR_W32) ? 32 : 64;
    if (run->wave_size == 32 && !run->facts->has_wave32)
        violation(run, "wrong wave size: %s has no wave32", run->chip->name);
    launch->entry = needed_address(run, PGM_LO, names);
    read_resources(run, launch);
    for (unsigned axis = 0; axis < 3; axis++) {
        read_axis(run, axis, launch);
        threads *= launch->full_size[axis];
    }
    if (threads > MAX_GROUP_THREADS)
        violation(run, "a group has %u threads; the most is %u", threads, MAX_GROUP_THREADS);

    uint32_t waves = (threads + run->wave_size - 1) / run->wave_size;
    check_group_fits(run, launch, waves);
    read_scratch(run, launch, waves);

    uint64_t lines = field(register_or(run, PGM_RSRC3, 0), 4, run->facts->prefetch_size_bits);
    if (lines)
        check_prefetch(run, launch->entry + lines * PREFETCH_UNIT - 1);
}

static void set_group_ids_in_ttmp(struct wave *wave, const struct launch *launch, unsigned index)
{
    enum {
        TTMP_YZ = SGPR_TTMP + 7,
        TTMP_WAVE = SGPR_TTMP + 8,
        TTMP_X = SGPR_TTMP + 9
    };
    const uint32_t *group = wave->run->group;
    bool has_z = has_bit(launch->rsrc2, RSRC2_GROUP_X + 2);

    if (has_bit(launch->rsrc2, RSRC2_GROUP_X))
        wave->sgprs[TTMP_X] = group[0];
    if (has_bit(launch->rsrc2, RSRC2_GROUP_X + 1) || has_z)
        wave->sgprs[TTMP_YZ] = field(group[1], 0, 16) | (has_z ? group[2] << 16 : 0);
    wave->sgprs[TTMP_WAVE] = index << 25;
}

static void set_sgprs(struct wave *wave, const struct launch *launch, unsigned index,
                      unsigned wave_count)
{
    const struct run *run = wave->run;
    uint32_t *next = wave->sgprs;

    for (unsigned i = 0; i < SGPR_COUNT; i++)
        wave->sgprs[i] = POISON;
    wave->sgprs[SGPR_SCC] = 0;
    wave->sgprs[SGPR_SCC + 1] = 0;
    for (unsigned i = 0; i < field(launch->rsrc2, 1, 5); i++)
        *next++ = register_or(run, USER_DATA_0 + 4 * i, POISON);
    if (run->facts->group_ids_in_ttmp) {
        set_group_ids_in_ttmp(wave, launch, index);
        return;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        if (has_bit(launch->rsrc2, RSRC2_GROUP_X + axis))
            *next++ = run->group[axis];
    }
    if (has_bit(launch->rsrc2, RSRC2_GROUP_SIZE)) {
        uint32_t rdna_index = run->facts->has_wave32 ? index << 20 : 0;
        *next++ = wave_count | index << 6 | rdna_index | (uint32_t)(index == 0) << 31;
    }
    if (has_bit(launch->rsrc2, RSRC2_SCRATCH) && !run->facts->has_scratch_base)
        *next = (uint32_t)wave->scratch_offset;
}

WIDE static void fill_with_poison(uint32_t *dwords, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        fill_row(dwords + row * LANES, POISON);
}

/* `id` is the first lane's, and is advanced past the last. */
static void set_thread_ids(struct wave *wave, const struct launch *launch, const uint32_t size[3],
                           unsigned lane_count, uint32_t id[3])
{
    uint32_t last_axis = field(launch->rsrc2, 11, 2);
    bool packs = wave->run->facts->packs_thread_ids;

    /* One row of the group at a time. */
    for (unsigned lane = 0; lane < lane_count;) {
        unsigned length = LESSER(lane_count - lane, size[0] - id[0]);
        uint32_t y = last_axis >= 1 ? id[1] : 0, z = last_axis >= 2 ? id[2] : 0;
        uint32_t first = id[0] | (packs ? y << 10 | z << 20 : 0);

        for (unsigned i = 0; i < length; i++)
            vgpr(wave, 0)[lane + i] = first + i;
        for (unsigned axis = 1; axis <= last_axis && !packs; axis++) {
            for (unsigned i = 0; i < length; i++)
                vgpr(wave, axis)[lane + i] = axis == 1 ? y : z;
        }
        lane += length;
        id[0] += length;
        for (unsigned axis = 0; axis < 2 && id[axis] == size[axis]; axis++) {
            id[axis] = 0;
            id[axis + 1]++;
        }
    }
}

static uint32_t initial_mode(uint32_t rsrc1)
{
    return field(rsrc1, 12, 8) | (has_bit(rsrc1, RSRC1_DX10_CLAMP) ? MODE_DX10_CLAMP : 0U) |
           (has_bit(rsrc1, RSRC1_IEEE) ? MODE_IEEE : 0U);
}

unsigned launch_group(struct run *run, const struct launch *launch, struct wave *waves)
{
    uint32_t size[3], id[3] = { 0 }, threads = 1;

    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_last = run->group[axis] + 1 == launch->end_group[axis];
        size[axis] = is_last ? launch->last_size[axis] : launch->full_size[axis];
        threads *= size[axis];
    }

    unsigned count = (threads + run->wave_size - 1) / run->wave_size;
    for (unsigned i = 0; i < count; i++) {
        struct wave *wave = &waves[i];
        unsigned lane_count = LESSER(run->wave_size, threads - i * run->wave_size);
        struct operand exec = sgpr_operand(SGPR_EXEC, 2);

        wave->run = run;
        wave->all_lanes = low_bits(run->wave_size);
        wave->pc = launch->entry;
        wave->state = WAVE_RUNNING;
        wave->has_signalled = false;
        wave->indexes_vgprs = false;
        /* The last slots, so that a ring smaller than TMPRING_SIZE says is overrun at once. */
        wave->scratch_offset = (launch->scratch_slots - 1 - i) * run->scratch_size;
        set_mode(wave, initial_mode(launch->rsrc1));
        waits_reset(&wave->scoreboard);
        hazards_reset(wave);
        set_sgprs(wave, launch, i, count);
        write_scalar(wave, &exec, low_bits(lane_count));
        fill_with_poison(wave->vgprs, run->vgpr_count + run->shared_vgpr_count);
        fill_with_poison(vgpr(wave, FIRST_AGPR), run->agpr_count);
        set_thread_ids(wave, launch, size, lane_count, id);
    }
    fill_with_poison(run->lds_dwords, run->lds_size / sizeof(uint32_t) / LANES);
    return count;
}
