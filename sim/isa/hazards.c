#include "hazards.h"

#include "hazard_rules.h"
#include "register_set.h"

#include <stdio.h>
#include <stdlib.h>

/* A wave that enters a block in yet another state is checked instruction by instruction. */
enum {
    MAX_PASSAGES = 32
};

enum {
    LONGEST_NOP = 16 /* In wait states. */
};

static bool is_in_force(const struct run *run, const struct hazard_rule *rule)
{
    return rule->chips & run->chip->hazards && (!rule->is_wave64_only || run->wave_size == 64);
}

static bool is_met(const struct hazard_state *state, const struct open_hazard *hazard,
                   const struct effects *effects)
{
    const struct hazard_rule *rule = &hazard_rules[hazard->rule];

    if (!(effects->classes & rule->second.classes) || (rule->between && !hazard->between))
        return false;
    if (rule->registers && !sets_meet(&hazard->registers, &effects->registers[rule->second.role]))
        return false;
    return !rule->also || rule->also(state, hazard, effects);
}

static void report(struct run *run, const struct open_hazard *hazard, struct instruction *second)
{
    const struct hazard_rule *rule = &hazard_rules[hazard->rule];
    struct decoder *decoder = &run->code->decoder;
    char nop[MAX_NAME], texts[2][MAX_TEXT], message[ISA_MESSAGE_SIZE];
    /* LLVM looks for hazards in one function at a time, so code that runs on cards has these. */
    bool is_mild = hazard->spans_call || hazard->first->classes & rule->mild_after;
    rule_set *reported = is_mild ? &second->noted_hazards : &second->reported_hazards;

    if (*reported >> hazard->rule & 1)
        return;
    *reported |= (rule_set)1 << hazard->rule;

    int missing = rule->distances[0].count - hazard->ages[0];
    snprintf(nop, sizeof(nop), "%ss_nop %d", missing > LONGEST_NOP ? "s_nop 15; " : "",
             (missing - 1) % LONGEST_NOP);
    snprintf(message, sizeof(message),
             "%s: `%.180s` at %#llx is followed by `%.180s` at %#llx; "
             "insert `%s` before the second",
             rule->name, instruction_text(decoder, run->wave_size, hazard->first, texts[0]),
             (unsigned long long)hazard->first->address,
             instruction_text(decoder, run->wave_size, second, texts[1]),
             (unsigned long long)second->address, rule->cure ? rule->cure : nop);
    run->dispatch->report_hazard(run->dispatch->memory.context, message,
                                 is_mild ? rule->name : NULL);
}

/* Returns a bit for each rule that is broken. The latest comes first: it needs the longest wait. */
static rule_set check(struct run *run, const struct hazard_state *state,
                      const struct effects *effects, struct instruction *instruction)
{
    rule_set broken = 0;

    for (size_t i = state->count; i-- > 0;) {
        if (is_met(state, &state->open[i], effects)) {
            report(run, &state->open[i], instruction);
            broken |= (rule_set)1 << state->open[i].rule;
        }
    }
    return broken;
}

/* Takes an open hazard past an instruction. Returns whether it is still open. */
static bool outlasts(struct open_hazard *hazard, const struct effects *effects)
{
    const struct hazard_rule *rule = &hazard_rules[hazard->rule];

    if (effects->classes & rule->closers)
        return false;
    for (unsigned i = 0; i < HAZARD_DISTANCES; i++) {
        if (!(effects->classes & rule->distances[i].classes))
            continue;
        hazard->ages[i] = (int16_t)(hazard->ages[i] + (int)effects->wait_states);
        if (hazard->ages[i] >= rule->distances[i].count)
            return false;
    }
    /* Only a further condition needs the count. Without one, a loop should repeat its state. */
    if (effects->classes & rule->between && (rule->also || !hazard->between))
        hazard->between++;
    if (effects->classes & CLASS(CALL_OR_RETURN))
        hazard->spans_call = true;
    set_remove_all(&hazard->registers, &effects->registers[ROLE_WRITTEN]);
    if (effects->classes & rule->first.classes) {
        /* The instruction is about to open the same hazard, and takes over what they share. */
        set_remove_all(&hazard->registers, &effects->registers[rule->first.role]);
        if (!rule->registers)
            return false;
    }
    return !rule->registers || !set_is_empty(&hazard->registers);
}

/* A broken rule goes on as if its cure were there, so that one missing wait is one report. */
static void close_hazards(struct hazard_state *state, const struct effects *effects,
                          rule_set broken)
{
    size_t kept = 0;

    for (size_t i = 0; i < state->count; i++) {
        if (!(broken >> state->open[i].rule & 1) && outlasts(&state->open[i], effects))
            state->open[kept++] = state->open[i];
    }
    state->count = kept;
}

static void open_hazards(const struct run *run, struct hazard_state *state,
                         const struct effects *effects)
{
    struct register_set primed = prime_registers(run, &state->primed, effects);

    for (unsigned i = 0; i < hazard_rule_count; i++) {
        const struct hazard_rule *rule = &hazard_rules[i];
        if (!(effects->classes & rule->first.classes) || !is_in_force(run, rule))
            continue;

        struct open_hazard hazard = { .registers = effects->registers[rule->first.role],
                                      .first = effects->instruction,
                                      .rule = (uint8_t)i };
        if (rule->adds_passes)
            hazard.ages[0] = (int16_t)-effects->instruction->matrix.passes;
        if (rule->adds_passes && hazard.ages[0] >= rule->distances[0].count)
            continue;
        if (rule->needs_priming)
            set_keep_only(&hazard.registers, &primed);
        if (rule->registers) {
            set_keep_only(&hazard.registers, rule->registers);
            if (set_is_empty(&hazard.registers))
                continue;
        }
        if (state->count == MAX_OPEN_HAZARDS)
            memmove(state->open, state->open + 1, --state->count * sizeof(*state->open));
        state->open[state->count++] = hazard;
    }
}

static void check_block(struct run *run, struct hazard_state *state, struct block *block)
{
    for (uint32_t done = 0; done < block->count;) {
        struct instruction *instruction = &block->instructions[done];
        struct effects effects;

        done += find_effects(instruction, block->count - done, &effects);
        close_hazards(state, &effects, check(run, state, &effects, instruction));
        open_hazards(run, state, &effects);
    }
}

static size_t used_size(const struct hazard_state *state)
{
    return offsetof(struct hazard_state, open) + state->count * sizeof(*state->open);
}

static struct passage *record_passage(struct run *run, struct hazard_state *state,
                                      struct block *block)
{
    struct hazard_state before;

    memcpy(&before, state, used_size(state));
    check_block(run, state, block);

    struct passage *passage = malloc(sizeof(*passage) + used_size(&before) + used_size(state));
    if (!passage)
        stop(run, ISA_OUT_OF_MEMORY, "out of memory for decoded code");
    *passage = (struct passage){ .next = block->passages,
                                 .number = ++run->code->passage_count,
                                 .before_size = used_size(&before),
                                 .after_size = used_size(state) };
    memcpy(passage->states, &before, passage->before_size);
    memcpy(passage->states + passage->before_size, state, passage->after_size);
    block->passages = passage;
    return passage;
}

void hazards_follow(struct wave *wave, struct block *block)
{
    const struct passage *last = wave->passage;
    struct hazard_state *state = &wave->hazards;
    struct passage *passage = block->passages;
    unsigned tried = 0;

    if (last)
        memcpy(state, last->states + last->before_size, last->after_size);
    for (; passage; passage = passage->next, tried++) {
        if (passage->before_size == used_size(state) &&
            memcmp(passage->states, state, passage->before_size) == 0)
            break;
    }
    wave->run->instruction = block->instructions;
    if (!passage && tried < MAX_PASSAGES)
        passage = record_passage(wave->run, state, block);
    if (passage)
        passage->last_before = last ? last->number : 0;
    else
        check_block(wave->run, state, block);
    wave->passage = passage;
}

void hazards_reset(struct wave *wave)
{
    wave->passage = NULL;
    wave->hazards.primed = (struct register_set){ 0 };
    wave->hazards.count = 0;
}

void hazards_forget(struct block *block)
{
    while (block->passages) {
        struct passage *passage = block->passages;
        block->passages = passage->next;
        free(passage);
    }
}
