/*
 * What the CAL and the Vulkan program share.
 *
 *   PROGRAM time           prints each case's name and its nanoseconds for an operation
 *   PROGRAM count          calls `measured` once for each case, for callgrind, and prints the
 *                          case's name and its number of operations
 *   PROGRAM CASE ROUNDS    runs one case, for `recal sim --stats`
 */
#ifndef BENCH_LAUNCH_HARNESS_H
#define BENCH_LAUNCH_HARNESS_H

#include "util.h"

enum {
    CHAIN_LENGTH = 1000,
    ROUND_TRIPS = 100,
    ELEMENTS = 64,
};

struct bench_case {
    const char *name;
    uint32_t operations; /* In one round. */
    void (*round)(void);
    void (*prepare)(uint32_t size); /* May be NULL. */
    uint32_t size;
};

int bench_main(int argc, char **argv, const struct bench_case *cases, size_t count);
_Noreturn void bench_fail(const char *what, const char *why);

#endif
