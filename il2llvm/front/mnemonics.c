#include "mnemonics.h"

#include "scanner.h"

#include <pthread.h>

enum {
    LONGEST_MNEMONIC = 32,
    TABLE_SIZE = 2048, /* A power of two, several times the number of mnemonics. */
    HASH_MULTIPLIER = 33,
};

static pthread_once_t indexed = PTHREAD_ONCE_INIT;
static struct il_mnemonic own_spellings[IL_OP_COUNT];
static size_t own_spelling_count;
static const struct il_mnemonic *table[TABLE_SIZE];
static uint32_t longest_by_initial[UINT8_MAX + 1];

static const struct il_mnemonic *mnemonic_at(size_t index)
{
    if (index < own_spelling_count)
        return &own_spellings[index];
    index -= own_spelling_count;
    return index < il_spelling_count ? &il_spellings[index] : NULL;
}

static uint32_t extend_hash(uint32_t hash, char c)
{
    return (hash * HASH_MULTIPLIER + (uint8_t)c) % TABLE_SIZE;
}

static void index_mnemonics(void)
{
    for (unsigned op = 0; op < IL_OP_COUNT; op++) {
        if (il_opcodes[op].spelling)
            own_spellings[own_spelling_count++] = (struct il_mnemonic){
                .name = il_opcodes[op].spelling,
                .op = (uint16_t)op,
                .space = op == IL_OP_STORE_ELEMENT ? IL_SPACE_UAV : IL_SPACE_RESOURCE,
            };
    }

    const struct il_mnemonic *mnemonic;
    for (size_t i = 0; (mnemonic = mnemonic_at(i)); i++) {
        uint32_t hash = 0;
        for (const char *c = mnemonic->name; *c; c++)
            hash = extend_hash(hash, *c);
        while (table[hash])
            hash = (hash + 1) % TABLE_SIZE;
        table[hash] = mnemonic;

        uint32_t *longest = &longest_by_initial[(uint8_t)mnemonic->name[0]];
        *longest = max_u32(*longest, (uint32_t)strlen(mnemonic->name));
    }
}

const struct il_mnemonic *il_mnemonic_at(size_t index)
{
    pthread_once(&indexed, index_mnemonics);
    return mnemonic_at(index);
}

static const struct il_mnemonic *look_up(const char *name, uint32_t hash)
{
    for (; table[hash]; hash = (hash + 1) % TABLE_SIZE) {
        if (strcmp(table[hash]->name, name) == 0)
            return table[hash];
    }
    return NULL;
}

static bool takes_no_operand(const struct il_mnemonic *mnemonic)
{
    switch (mnemonic->form) {
    case IL_FORM_OPCODE:
        return mnemonic->op != IL_OP_CASE && strcmp(il_opcodes[mnemonic->op].signature, "-:") == 0;
    case IL_FORM_NOP:
    case IL_FORM_VERSION:
    case IL_FORM_END_BODY:
    case IL_FORM_END:
    case IL_FORM_MEND:
        return true;
    default:
        return false;
    }
}

/* A mnemonic without operands may have the next statement joined to it, as in `endifmov`. */
static const struct il_mnemonic *find(const char *text, const char *end, bool trust_joined)
{
    char name[LONGEST_MNEMONIC + 1];
    uint32_t hashes[LONGEST_MNEMONIC + 1] = { 0 };
    size_t longest = text < end ? longest_by_initial[(uint8_t)lower_case(*text)] : 0;
    size_t length = 0;

    for (; length < longest && text + length < end; length++) {
        name[length] = lower_case(text[length]);
        if (!is_alphanumeric(name[length]) && name[length] != '_')
            break;
        hashes[length + 1] = extend_hash(hashes[length], name[length]);
    }

    for (; length > 0; length--) {
        name[length] = '\0';
        const struct il_mnemonic *mnemonic = look_up(name, hashes[length]);
        const char *rest = text + length;
        if (!mnemonic)
            continue;
        if (rest == end || !is_alphanumeric(*rest))
            return mnemonic;
        if (takes_no_operand(mnemonic) && (trust_joined || find(rest, end, true)))
            return mnemonic;
    }
    return NULL;
}

const struct il_mnemonic *il_mnemonic_find(const char *text, const char *end)
{
    pthread_once(&indexed, index_mnemonics);
    return find(text, end, false);
}

/* Insertions, deletions, changes and swaps of neighbours, by optimal string alignment. */
static uint32_t edit_distance(const char *word, uint32_t length, const char *name)
{
    uint32_t cost[LONGEST_MNEMONIC + 1][LONGEST_MNEMONIC + 1];
    uint32_t name_length = (uint32_t)strlen(name);

    for (uint32_t i = 0; i <= length; i++) {
        for (uint32_t k = 0; k <= name_length; k++) {
            if (i == 0 || k == 0) {
                cost[i][k] = i + k;
                continue;
            }
            char c = lower_case(word[i - 1]);
            uint32_t best = min_u32(cost[i - 1][k], cost[i][k - 1]) + 1;
            best = min_u32(best, cost[i - 1][k - 1] + (c != name[k - 1]));
            if (i > 1 && k > 1 && c == name[k - 2] && lower_case(word[i - 2]) == name[k - 1])
                best = min_u32(best, cost[i - 2][k - 2] + 1);
            cost[i][k] = best;
        }
    }
    return cost[length][name_length];
}

struct guess {
    const struct il_mnemonic *mnemonic;
    uint32_t distance;
};

/* The nearest mnemonic, if at most a third of the word is wrong. */
static struct guess nearest(const char *word, uint32_t length)
{
    struct guess best = { NULL, length / 3 + 1 };
    const struct il_mnemonic *mnemonic;

    for (size_t i = 0; (mnemonic = il_mnemonic_at(i)); i++) {
        uint32_t other = (uint32_t)strlen(mnemonic->name);
        if (mnemonic->form == IL_FORM_REFUSED ||
            max_u32(length, other) - min_u32(length, other) >= best.distance)
            continue;
        uint32_t distance = edit_distance(word, length, mnemonic->name);
        if (distance < best.distance)
            best = (struct guess){ mnemonic, distance };
    }
    return best;
}

const struct il_mnemonic *il_mnemonic_suggest(const char *word, size_t length)
{
    struct guess best = { NULL, UINT32_MAX };

    /* Options follow after underscores, so the mnemonic may end at any of those. */
    for (size_t cut = length; cut > 0; cut--) {
        if (cut > LONGEST_MNEMONIC || (cut < length && word[cut] != '_'))
            continue;
        struct guess guess = nearest(word, (uint32_t)cut);
        if (guess.mnemonic && guess.distance > 0 && guess.distance < best.distance)
            best = guess;
    }
    return best.mnemonic;
}
