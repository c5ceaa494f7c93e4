#include "round_trip.h"

#include "effects.h"
#include "encoding.h"
#include "numeric.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Each instruction is assembled into a slot of its own, which zeros fill up. */
enum {
    SLOT_WORDS = 4
};

struct assembly {
    uint32_t slots[MAX_WAITING_READINGS][SLOT_WORDS];
    char complaint[MAX_TEXT]; /* The assembler's first. */
};

/*
 * Exit destroys objects that LLVM's assembler needs, and a program's own exit handlers may launch
 * kernels after that. Code that is first met so late goes unchecked.
 */
static pthread_mutex_t llvm_lock = PTHREAD_MUTEX_INITIALIZER;
static bool llvm_is_gone;

static void leave_llvm(void)
{
    pthread_mutex_lock(&llvm_lock);
    llvm_is_gone = true;
    pthread_mutex_unlock(&llvm_lock);
}

/*
 * The last handler to be registered runs first. LLVM registers its own when it is loaded, and more
 * when it first assembles, so this is called after each of the two.
 */
__attribute__((constructor)) static void leave_llvm_at_exit(void)
{
    atexit(leave_llvm);
}

const char *llvm_features(const struct chip *chip, unsigned wave_size)
{
    /* Without real-true16, LLVM does not decode the upper halves of registers in VOP1 and VOP2. */
    if (chip->facts->generation >= GFX11)
        return wave_size == 32 ? "+wavefrontsize32,+real-true16" : "+wavefrontsize64,+real-true16";
    return wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
}

static void start_llvm(void)
{
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeAMDGPUAsmPrinter();
}

static LLVMTargetMachineRef machine_for(struct run *run, struct round_trip *trip)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void **machine = &trip->machines[run->wave_size == 32];

    if (!*machine) {
        pthread_once(&once, start_llvm);
        *machine =
            LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), LLVM_TRIPLE, run->chip->name,
                                    llvm_features(run->chip, run->wave_size), LLVMCodeGenLevelNone,
                                    LLVMRelocDefault, LLVMCodeModelDefault);
    }
    return *machine;
}

void round_trip_release(struct round_trip *trip)
{
    pthread_mutex_lock(&llvm_lock);
    for (size_t i = 0; !llvm_is_gone && i < LENGTH(trip->machines); i++) {
        if (trip->machines[i])
            LLVMDisposeTargetMachine(trip->machines[i]);
    }
    pthread_mutex_unlock(&llvm_lock);
}

void round_trip_forget(struct round_trip *trip)
{
    trip->count = 0;
    memset(trip->known, 0, sizeof(trip->known));
}

static void note_complaint(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    struct assembly *assembly = context;

    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError || *assembly->complaint)
        return;
    char *description = LLVMGetDiagInfoDescription(diagnostic);
    /* The reason follows a line and a column, which would mean nothing to the user. */
    const char *reason = strstr(description, ": ") ? strstr(description, ": ") + 1 : description;
    snprintf(assembly->complaint, MAX_TEXT, "%.*s", (int)strcspn(reason, "\n"), reason);
    LLVMDisposeMessage(description);
}

static void copy_code(LLVMMemoryBufferRef object, struct assembly *assembly)
{
    char *error = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &error);

    LLVMDisposeMessage(error);
    if (!binary)
        return;
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    for (; !LLVMObjectFileIsSectionIteratorAtEnd(binary, section); LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (name && same(name, ".text"))
            memcpy(assembly->slots, LLVMGetSectionContents(section),
                   LESSER(LLVMGetSectionSize(section), sizeof(assembly->slots)));
    }
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
}

/* LLVM's C interface reaches the assembler only through a module's own assembly. */
static void assemble(LLVMTargetMachineRef machine, const struct round_trip *trip,
                     struct assembly *assembly)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMMemoryBufferRef object;
    char *error = NULL;

    LLVMContextSetDiagnosticHandler(context, note_complaint, assembly);
    LLVMSetTarget(module, LLVM_TRIPLE);
    for (unsigned i = 0; i < trip->count; i++) {
        char lines[2 * MAX_TEXT];
        int length = snprintf(lines, sizeof(lines), "%s\n.org %zu\n", trip->waiting[i].reading.text,
                              (i + 1) * sizeof(*assembly->slots));
        LLVMAppendModuleInlineAsm(module, lines, (size_t)length);
    }
    if (!LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object))
        copy_code(object, assembly);
    LLVMDisposeMemoryBuffer(object);
    LLVMDisposeMessage(error);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

static bool reads_half_a_literal(const struct instruction *instruction)
{
    bool reads_low = false, reads_high = false;

    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        const struct operand *source = &instruction->sources[i];

        reads_low |= source->is_literal;
        reads_high |=
            source->is_literal && (!is_16_bit(source->type) || source->part != PART_DWORD);
    }
    return reads_low && !reads_high;
}

/* Compilers fill the fields that an instruction does not use in different ways. */
static void find_unused_bits(enum generation generation, const struct instruction *instruction,
                             const char *text, uint32_t unused[MAX_INSTRUCTION_WORDS])
{
    enum {
        THIRD_OP_SEL_HI = 1 << 14,
        ADDRESS_VGPR = 0xff,
        /* Where the target is the addend, ACO names it here too, and LLVM does not. */
        THIRD_SOURCE = 0x1ff << 18,
        /* ACO writes s_waitcnt as the latest GCN or RDNA would read it. */
        VMCNT_OF_GFX9 = 0xc000,
        LGKMCNT_OF_GFX10 = 0x3000,
        AFTER_EXPCNT = 0x80, /* libclc's fences set this bit, which is in no field. */
        /* On gfx90a buffer_wbl2 has no operands, but LLVM 15 sets these bits in it. */
        SCOPE_OF_GFX942 = 0xc000
    };
    const char *name = text + strspn(text, " \t");

    memset(unused, 0, MAX_INSTRUCTION_WORDS * sizeof(*unused));
    if (is_vop3p(generation, instruction->words[0]) && !instruction->sources[2].kind)
        unused[0] = THIRD_OP_SEL_HI;
    if (is_vop3(generation, instruction->words[0]) &&
        (after(name, "v_fmac_") || after(name, "v_mac_")))
        unused[1] = THIRD_SOURCE;
    if (instruction->classes & CLASS(VALU) && reads_half_a_literal(instruction))
        unused[instruction->size / 4 - 1] = ~(uint32_t)UINT16_MAX;
    if (instruction->classes & CLASS(WAITCNT) && generation < GFX10)
        unused[0] = AFTER_EXPCNT | LGKMCNT_OF_GFX10 | (generation == GFX8 ? VMCNT_OF_GFX9 : 0);
    if (instruction->classes & CLASS(VMEM) && !instruction->sources[SOURCE_ADDRESS].kind)
        unused[generation >= GFX12 ? 2 : 1] = ADDRESS_VGPR;
    if (same(name, "buffer_wbl2"))
        unused[0] = SCOPE_OF_GFX942;
}

/* LLVM 19 prints a small literal as it does the inline constant, which has the same value. */
static bool differs_in_form_of_constant(const struct reading *reading, const uint32_t *again)
{
    enum {
        SOURCE_ZERO = 0x80,
        SOURCE_LITERAL = 0xff,
        LARGEST_INLINE = 64
    };
    unsigned last = reading->size / 4U - 1;
    uint32_t literal = reading->words[last];
    uint64_t changed = reading->words[0] ^ again[0];

    if (last == 0 || literal > LARGEST_INLINE || again[last])
        return false;
    if (last == 2)
        changed |= (uint64_t)(reading->words[1] ^ again[1]) << 32;

    /* Where the source fields start, in the 32-bit encodings and then in the 64-bit ones. */
    static const unsigned fields[] = { 0, 8, 32, 41, 50 };
    for (size_t i = 0; i < LENGTH(fields); i++) {
        if (changed == (uint64_t)(SOURCE_LITERAL ^ (SOURCE_ZERO + literal)) << fields[i])
            return true;
    }
    return false;
}

static bool came_back(const struct waiting_reading *waiting, const uint32_t *again)
{
    uint32_t lost = 0;

    for (unsigned i = 0; i < MAX_INSTRUCTION_WORDS; i++)
        lost |= (waiting->reading.words[i] ^ again[i]) & ~waiting->unused[i];
    return !lost || differs_in_form_of_constant(&waiting->reading, again);
}

static _Noreturn void report(struct run *run, const struct waiting_reading *waiting,
                             const uint32_t *again, const char *complaint)
{
    const uint32_t *words = waiting->reading.words;
    const char *text = waiting->reading.text + strspn(waiting->reading.text, " \t");
    unsigned long long address = waiting->address;

    run->instruction = NULL;
    if (*complaint && !again[0])
        violation(run, "LLVM's assembler refuses `%s` at %#llx (%08x %08x %08x):%s", text, address,
                  words[0], words[1], words[2], complaint);
    violation(run,
              "bits are lost in decoding: LLVM reads %08x %08x %08x at %#llx as `%s`, "
              "which is %08x %08x %08x",
              words[0], words[1], words[2], address, text, again[0], again[1], again[2]);
}

void round_trip_finish(struct run *run, struct round_trip *trip)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!trip->count)
        return;

    struct assembly assembly = { 0 };
    pthread_mutex_lock(&llvm_lock);
    bool is_checked = !llvm_is_gone;
    if (is_checked) {
        assemble(machine_for(run, trip), trip, &assembly);
        pthread_once(&once, leave_llvm_at_exit);
    }
    pthread_mutex_unlock(&llvm_lock);
    for (unsigned i = 0; is_checked && i < trip->count; i++) {
        if (!came_back(&trip->waiting[i], assembly.slots[i]))
            report(run, &trip->waiting[i], assembly.slots[i], assembly.complaint);
    }
    trip->count = 0;
}

void round_trip_add(struct run *run, struct round_trip *trip, const struct reading *reading,
                    const struct instruction *instruction)
{
    const uint32_t golden_ratio = 0x9e3779b1;
    struct known_encoding encoding = { .wave_size = run->wave_size };
    uint32_t hash = 0;

    memcpy(encoding.words, reading->words, reading->size);
    for (unsigned i = 0; i < MAX_INSTRUCTION_WORDS; i++)
        hash = (hash ^ encoding.words[i]) * golden_ratio;

    struct known_encoding *known = &trip->known[(hash >> 16) % KNOWN_ENCODINGS];
    if (memcmp(known, &encoding, sizeof(encoding)) == 0)
        return;
    if (trip->count == MAX_WAITING_READINGS)
        round_trip_finish(run, trip);
    *known = encoding;

    struct waiting_reading *waiting = &trip->waiting[trip->count++];
    waiting->reading = *reading;
    memcpy(waiting->reading.words, encoding.words, sizeof(encoding.words));
    waiting->address = instruction->address;
    find_unused_bits(run->facts->generation, instruction, reading->text, waiting->unused);
}
