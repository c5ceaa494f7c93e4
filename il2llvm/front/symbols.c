#include "symbols.h"

/* Odd, so that multiplying by it keeps keys distinct while it spreads them into the top bits. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static uint64_t key_of(enum symbol_kind kind, uint32_t scope, uint32_t number)
{
    return (((uint64_t)kind << SYMBOL_SCOPE_BITS | scope) << 32 | number) * GOLDEN_RATIO;
}

/* Where the symbol hangs, or would. */
static struct symbol **locate(struct symbols *symbols, uint64_t key)
{
    struct symbol **link = &symbols->roots[key >> (64 - SYMBOL_ROOT_BITS)];

    for (uint64_t path = key << SYMBOL_ROOT_BITS; *link && (*link)->key != key;
         path <<= SYMBOL_BRANCH_BITS)
        link = &(*link)->branches[path >> (64 - SYMBOL_BRANCH_BITS)];
    return link;
}

struct symbol *symbols_find(struct symbols *symbols, enum symbol_kind kind, uint32_t scope,
                            uint32_t number)
{
    return *locate(symbols, key_of(kind, scope, number));
}

struct symbol *symbols_add(struct symbols *symbols, struct arena *arena, enum symbol_kind kind,
                           uint32_t scope, uint32_t number)
{
    struct symbol *symbol = ARENA_NEW(arena, struct symbol, 1);
    if (!symbol)
        return NULL;

    symbol->key = key_of(kind, scope, number);
    symbol->kind = (uint8_t)kind;
    symbol->number = number;
    *locate(symbols, symbol->key) = symbol;
    *(symbols->last ? &symbols->last->next : &symbols->first) = symbol;
    symbols->last = symbol;
    return symbol;
}
