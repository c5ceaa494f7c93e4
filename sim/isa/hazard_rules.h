/*
 * A hazard is a pair of instructions that the hardware does not keep apart by itself. The first
 * opens it, and it stays open until enough instructions have passed or one of them closes it.
 * Meeting the second while it is open is a fault. Writing a register anew closes it for that one.
 */
#ifndef SIM_ISA_HAZARD_RULES_H
#define SIM_ISA_HAZARD_RULES_H

#include "effects.h"

struct hazard_end {
    uint64_t classes; /* The instruction is of one of these. */
    enum role role;   /* Both ends must use one register, each in its role, unless there is none. */
};

struct hazard_rule {
    const char *name; /* Mesa's, where it has one. */
    unsigned chips;   /* enum hazard_group */
    bool is_wave64_only;
    /* After these classes, an older compiler whose code ran on cards does not guard against it. */
    uint64_t mild_after;
    struct hazard_end first, second;
    const struct register_set *registers; /* Those that it concerns. */
    bool needs_priming; /* It concerns only registers that prime_registers() has marked. */
    uint64_t between;   /* If not 0, an instruction of these classes must stand between the two. */
    /* A further condition on the whole state, for a hazard of more than two instructions. */
    bool (*also)(const struct hazard_state *state, const struct open_hazard *hazard,
                 const struct effects *second);
    /* It is over after `count` wait states of instructions of these classes. */
    struct {
        uint64_t classes;
        int count;
    } distances[HAZARD_DISTANCES];
    bool adds_passes; /* The first distance is longer by the passes of the MFMA that opens it. */
    uint64_t closers; /* Classes that end it at once. */
    const char *cure; /* NULL for the s_nop that makes up the first distance. */
};

extern const struct hazard_rule hazard_rules[];
extern const unsigned hazard_rule_count;

/*
 * Two hazards need an earlier read by the vector ALU, which primes a register. This updates the
 * primed set for an instruction, and gives the set as the instruction's own writes find it.
 */
struct register_set prime_registers(const struct run *run, struct register_set *primed,
                                    const struct effects *effects);

#endif
