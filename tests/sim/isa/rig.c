#include "rig.h"

#include "assemble.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const rig_chips[RIG_CHIP_COUNT] = { "gfx803",  "gfx900",  "gfx906",  "gfx1010",
                                                "gfx1030", "gfx1100", "gfx1201", "gfx908",
                                                "gfx90a",  "gfx942" };

enum {
    FIRST_CDNA = 7
};

static struct isa_emulator *emulators[RIG_CHIP_COUNT];

static void *span(void *context, uint64_t address, uint32_t size, enum isa_path path,
                  enum isa_access access, char *why)
{
    struct rig *rig = context;
    const struct {
        uint64_t start, size;
        void *host;
    } mappings[] = {
        { RIG_INPUT, sizeof(rig->input), rig->input },
        { RIG_LOW_INPUT, sizeof(rig->input), rig->input },
        { RIG_OUTPUT, sizeof(rig->output), rig->output },
        { RIG_CODE, access == ISA_READ ? rig->code_mapped : 0, rig->code },
    };

    if (size == 0 || address % ISA_PAGE_SIZE + size > ISA_PAGE_SIZE)
        abort();
    rig->bytes_by_path[path] += size;
    for (size_t i = 0; i < LENGTH(mappings); i++) {
        if (address >= mappings[i].start && address + size <= mappings[i].start + mappings[i].size)
            return (uint8_t *)mappings[i].host + (address - mappings[i].start);
    }
    snprintf(why, ISA_MESSAGE_SIZE, "%#llx is not mapped", (unsigned long long)address);
    return NULL;
}

uint32_t *rig_register(struct rig *rig, unsigned address)
{
    rig->is_set[(address - ISA_FIRST_REGISTER) / 4] = true;
    return &rig->registers[(address - ISA_FIRST_REGISTER) / 4];
}

void rig_unset(struct rig *rig, unsigned address)
{
    rig->is_set[(address - ISA_FIRST_REGISTER) / 4] = false;
}

/* Identity selects and 32_FLOAT; from gfx10, the raw range check. */
static uint32_t raw_word_3(unsigned generation)
{
    return generation < 10 ? 0x00027fac : generation == 10 ? 0x31016fac : 0x30016fac;
}

static void set_registers(struct rig *rig)
{
    const uint32_t word_3 = raw_word_3(rig->generation), size = sizeof(rig->input);
    const uint32_t user_data[] = {
        0,    RIG_INPUT >> 32, size, word_3, 0, RIG_OUTPUT >> 32,
        size, word_3,          0,    0,      0, RIG_INPUT >> 32,
    };

    for (unsigned i = 0; i < LENGTH(user_data); i++)
        *rig_register(rig, USER_DATA_0 + 4 * i) = user_data[i];
    *rig_register(rig, NUM_THREAD_X) = 64;
    *rig_register(rig, NUM_THREAD_Y) = 1;
    *rig_register(rig, NUM_THREAD_Z) = 1;
    *rig_register(rig, PGM_LO) = (uint32_t)(RIG_CODE >> 8);
    *rig_register(rig, PGM_HI) = (uint32_t)(RIG_CODE >> 40);
    *rig_register(rig, RSRC1) = 0x002f01cf; /* DX10 clamp, all denormals, 64 SGPRs, 64 VGPRs */
    *rig_register(rig, CDNA_RSRC3) = 64 / 4 - 1;
    *rig_register(rig, RSRC2) = 2 << 15 | LENGTH(user_data) << 1;
}

static void note_hazard(void *context, const char *message, const char *note_kind)
{
    struct rig *rig = context;

    rig->note_count += note_kind != NULL;
    if (rig->hazard_count++ == 0)
        snprintf(rig->hazard, sizeof(rig->hazard), "%s", message);
}

struct rig *rig_for(const char *chip)
{
    static struct rig rig;
    size_t place = 0;

    while (strcmp(rig_chips[place], chip) != 0)
        place++;
    memset(&rig, 0, sizeof(rig));
    if (!emulators[place])
        emulators[place] = recal_sim_isa.create(chip, rig.message);
    rig.chip = chip;
    rig.cdna = place < FIRST_CDNA ? 0 : (unsigned)(place - FIRST_CDNA + 1);
    rig.generation = rig.cdna ? 9 : (unsigned)strtoul(chip + strlen("gfx"), NULL, 10) / 100;
    rig.wave_size = 64;
    rig.emulator = emulators[place];
    rig.code_mapped = sizeof(rig.code);
    rig.dispatch = (struct isa_dispatch){
        .registers = rig.registers,
        .is_set = rig.is_set,
        .size = { 1, 1, 1 },
        .initiator = 0x5, /* Enabled, and starting from group 0. */
        .shader_engines = 2,
        .memory = { span, &rig },
        .report_hazard = note_hazard,
    };
    set_registers(&rig);
    for (uint32_t i = 0; i < RIG_DWORDS; i++)
        rig.input[i] = i;
    return &rig;
}

void rig_release_all(void)
{
    for (size_t i = 0; i < RIG_CHIP_COUNT; i++) {
        recal_sim_isa.destroy(emulators[i]);
        emulators[i] = NULL;
    }
}

void rig_load(struct rig *rig, const char *format, ...)
{
    static char body[65536], text[sizeof(body) + 1024];
    static struct machine_code code;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(body, sizeof(body), format, arguments);
    va_end(arguments);
    snprintf(text, sizeof(text),
             ".macro wait; %s; .endm; .macro settle; %s; .endm;"
             ".macro put value, row=0; v_lshlrev_b32 v63, 2, v0;"
             "buffer_store_dword \\value, v63, s[4:7], s8 offen offset:256*\\row; .endm;"
             "%s; s_endpgm",
             rig->generation < 12 ? "s_waitcnt 0" : "s_wait_loadcnt_dscnt 0; s_wait_kmcnt 0",
             rig->generation < 10 ? "s_nop 4" : "s_waitcnt_depctr 0", body);
    for (char *end = text; (end = strchr(end, ';'));)
        *end = '\n';

    assemble(rig->chip, rig->wave_size, text, &code);
    memcpy(rig->code, code.bytes, code.size);
    rig->code_size = code.size;
}

enum isa_status rig_dispatch(struct rig *rig)
{
    rig->message[0] = rig->hazard[0] = '\0';
    rig->hazard_count = rig->note_count = 0;
    return recal_sim_isa.run(rig->emulator, &rig->dispatch, rig->message);
}
