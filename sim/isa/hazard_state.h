/* The hazards that a wave's path has left open. States are compared as bytes, so have no gaps. */
#ifndef SIM_ISA_HAZARD_STATE_H
#define SIM_ISA_HAZARD_STATE_H

#include "instruction.h"

#include <stddef.h>

enum {
    MAX_OPEN_HAZARDS = 64, /* Past it, the oldest is forgotten. */
    HAZARD_DISTANCES = 2
};

struct open_hazard {
    struct register_set registers;
    const struct instruction *first;
    uint8_t rule;
    bool spans_call;                /* The wave has called or returned since `first`. */
    uint16_t between;               /* How many instructions of the rule's `between` have passed. */
    int16_t ages[HAZARD_DISTANCES]; /* How much of each of the rule's distances has passed. */
};

struct hazard_state {
    struct register_set primed;
    size_t count;
    struct open_hazard open[MAX_OPEN_HAZARDS]; /* The oldest is first. */
};

#endif
