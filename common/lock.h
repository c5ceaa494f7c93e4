/*
 * A lock for the launch path. Uncontended, taking and releasing it costs a handful of inline
 * instructions, where a pthread mutex costs several times as many. A zeroed lock is free.
 */
#ifndef COMMON_LOCK_H
#define COMMON_LOCK_H

#include "util.h"

#include <stdatomic.h>

enum lock_state {
    LOCK_FREE,
    LOCK_HELD,
    LOCK_CONTENDED, /* Held, and a thread may be asleep on it. */
};

struct lock {
    _Atomic uint32_t state;
};

void lock_acquire_contended(struct lock *lock) COLD;
void lock_wake_one(struct lock *lock) COLD;

static inline void lock_acquire(struct lock *lock)
{
    uint32_t expected = LOCK_FREE;
    if (UNLIKELY(!atomic_compare_exchange_strong_explicit(
            &lock->state, &expected, LOCK_HELD, memory_order_acquire, memory_order_relaxed)))
        lock_acquire_contended(lock);
}

static inline void lock_release(struct lock *lock)
{
    if (UNLIKELY(atomic_exchange_explicit(&lock->state, LOCK_FREE, memory_order_release) ==
                 LOCK_CONTENDED))
        lock_wake_one(lock);
}

#endif
