/*
 * The emulator on a bench: three mappings, and registers for one group of one wave.
 *
 * A program starts with s[0:3] describing `input` and s[4:7] describing `output`, both as raw
 * buffers; s8 = 0; s9 free for an argument; and s[10:11] = the address of `input`. It may use 64
 * VGPRs (and on CDNA 64 AGPRs), 64 SGPRs and 1 KiB of LDS. Lines may be separated by semicolons,
 * and these are defined:
 *
 *     wait          waits for every load
 *     settle        waits for the registers that earlier instructions read or write
 *     put vN [, K]  stores vN to output[64 * K + v0], using v63
 */
#ifndef TESTS_ISA_RIG_H
#define TESTS_ISA_RIG_H

#include "isa.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define RIG_CODE UINT64_C(0x800100000000)
#define RIG_INPUT UINT64_C(0x200000000)
#define RIG_LOW_INPUT UINT64_C(0x100000) /* The same memory, for gfx8's flat scratch. */
#define RIG_OUTPUT UINT64_C(0x300000000)
#define RIG_POISON 0x7ffbadd0U

enum {
    RIG_DWORDS = 16384,
    RIG_CODE_BYTES = 32768,
    RIG_CHIP_COUNT = 10
};

enum {
    START_X = 0xB810,
    NUM_THREAD_X = 0xB81C,
    NUM_THREAD_Y = 0xB820,
    NUM_THREAD_Z = 0xB824,
    PGM_LO = 0xB830,
    PGM_HI = 0xB834,
    SCRATCH_BASE_LO = 0xB840,
    SCRATCH_BASE_HI = 0xB844,
    RSRC1 = 0xB848,
    RSRC2 = 0xB84C,
    TMPRING_SIZE = 0xB860,
    RSRC3 = 0xB8A0,
    CDNA_RSRC3 = 0xB8B4,
    USER_DATA_0 = 0xB900,
};

/* Words of the input's descriptor, and the argument, as registers. */
enum {
    INPUT_WORD_1 = 0xB904,
    INPUT_RECORDS = 0xB908,
    INPUT_WORD_3 = 0xB90C,
    ARGUMENT = 0xB924
};

enum {
    INITIATOR_WAVE32 = 1 << 15,
    RSRC1_F32_DENORMALS = 3 << 16,
    RSRC1_IEEE = 1 << 23
};

extern const char *const rig_chips[RIG_CHIP_COUNT];

struct rig {
    const char *chip;
    unsigned generation;
    unsigned cdna;      /* 1 to 3, or 0 for a chip with graphics. */
    unsigned wave_size; /* That programs are assembled for. */
    struct isa_emulator *emulator;
    struct isa_dispatch dispatch;
    uint32_t registers[ISA_REGISTER_COUNT];
    bool is_set[ISA_REGISTER_COUNT];
    uint8_t code[RIG_CODE_BYTES];
    size_t code_size, code_mapped;
    uint32_t input[RIG_DWORDS], output[RIG_DWORDS];
    uint64_t bytes_by_path[ISA_PATH_SCRATCH + 1];
    char message[ISA_MESSAGE_SIZE];
    unsigned hazard_count;         /* That the last dispatch reported, */
    unsigned note_count;           /* those of them that are only notes, */
    char hazard[ISA_MESSAGE_SIZE]; /* and the first of them. */
};

/* There is one rig. Each call resets it, with input[i] = i, but keeps the chip's emulator. */
struct rig *rig_for(const char *chip);
void rig_release_all(void);

/* The register, which now counts as set. */
uint32_t *rig_register(struct rig *rig, unsigned address);
void rig_unset(struct rig *rig, unsigned address);

/* Assembles a program, to which s_endpgm is added. */
void rig_load(struct rig *rig, const char *format, ...) __attribute__((format(printf, 2, 3)));
enum isa_status rig_dispatch(struct rig *rig);

#endif
