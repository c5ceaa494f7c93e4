/*
 * Each access bets on one way in which its lanes lie in memory, and on one format. One test covers
 * the bet and the bounds, and then plain vector loads or stores follow. If the test fails, they are
 * aimed at a staging area instead, which a service fills or empties lane by lane.
 */
#ifndef IL2LLVM_LLVM_HOST_ACCESS_H
#define IL2LLVM_LLVM_HOST_ACCESS_H

#include "emitter.h"

enum bet {
    BET_NONE,
    BET_KNOWN_STEP,    /* The lanes lie `layout.step` apart, or all use one address. */
    BET_MEASURED_STEP, /* They lie as far apart as the first two turn out to. */
};

struct access {
    const struct scalar_instruction *instruction;
    enum abi_host_service_id service;
    struct abi_host_site site;
    struct layout layout;
    enum bet bet;
    bool is_element; /* FETCH or PUT. */

    LLVMValueRef indices; /* A scalar if all lanes share one access. */
    scalar_value ramp;    /* The same value, if it has a stride. */
    struct guess guess;   /* Of the indices. */

    LLVMValueRef memory;
    LLVMValueRef records;
};

/* `words` is a mask. `channels` is how many 32-bit channels an element is expected to have. */
struct access access_describe(struct emitter *e, const struct scalar_instruction *instruction,
                              unsigned words, unsigned channels);
/* One word of an access to a private array. Its bet is placed. */
struct access access_describe_private(struct emitter *e,
                                      const struct scalar_instruction *instruction, unsigned word);

void access_place_bet(struct emitter *e, struct access *access, bool may_measure);
/* Whether the bet holds. If it does, the lanes' items are at `place`. */
LLVMValueRef access_test_bet(struct emitter *e, const struct access *access, struct place *place);
/*
 * Programs often handle all four lanes of a resource that has one channel. For an element access
 * whose bet on more channels has failed, this may place a second bet, on one. If it does, it
 * returns true and goes on where that bet has held; `otherwise` is where it has not.
 */
bool access_try_one_channel(struct emitter *e, const struct access *first, struct layout *layout,
                            struct place *place, LLVMBasicBlockRef *otherwise);
/* The format word of an element access. */
LLVMValueRef access_format(struct emitter *e, const struct access *access);
void access_call_service(struct emitter *e, struct access *access, LLVMValueRef data);

static inline bool access_is_per_lane(const struct access *access)
{
    return host_width_of(access->indices);
}

/* 1, 2 or 4. */
static inline unsigned access_words_to_hold(unsigned mask)
{
    return mask > 3 ? SCALAR_LANES : 1 + mask / 2;
}

#endif
