/*
 * The CPU device beside PoCL: the same algorithms, in turns, with the results compared.
 *
 * usage: cpu [KERNEL...]
 */
#include "runner.h"
#include "util.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    OURS,
    THEIRS,
    SIDES
};

enum {
    MIN_ROUNDS = 3,
    MAX_ROUNDS = 40,
};

#define SECONDS_FOR_A_KERNEL 2.0
#define MILLI 1e3
#define GIGA 1e-9
#define PERCENT 100

/* The best of all rounds. */
struct timing {
    double wall;
    double processor; /* Summed over all threads. Other programs disturb this one less. */
};

static const struct runner *const runners[SIDES] = { &cal_runner, &pocl_runner };

static void compare_first_results(const struct bench_kernel *kernel,
                                  const struct bench_launch *launch)
{
    void *results[SIDES];

    for (size_t side = 0; side < SIDES; side++) {
        results[side] = malloc(launch->buffer_bytes[launch->buffer_count - 1]);
        if (!results[side])
            err(EXIT_FAILURE, "%s", kernel->name);
        runners[side]->run();
        runners[side]->read_result(results[side]);
    }
    if (!bench_results_agree(kernel, launch, results[OURS], results[THEIRS]))
        errx(EXIT_FAILURE, "%s: the results differ", kernel->name);
    free(results[OURS]);
    free(results[THEIRS]);
}

static void time_in_turns(struct timing timings[SIDES])
{
    double deadline = wall_seconds() + SECONDS_FOR_A_KERNEL;

    timings[OURS] = timings[THEIRS] = (struct timing){ INFINITY, INFINITY };
    for (int round = 0; round < MIN_ROUNDS || (round < MAX_ROUNDS && wall_seconds() < deadline);
         round++) {
        for (size_t side = 0; side < SIDES; side++) {
            double start = wall_seconds();
            clock_t ticks = clock();
            runners[side]->run();
            timings[side].processor =
                fmin(timings[side].processor, (double)(clock() - ticks) / CLOCKS_PER_SEC);
            timings[side].wall = fmin(timings[side].wall, wall_seconds() - start);
        }
    }
}

/* Prints a row, and returns how many times faster than PoCL we are. */
static double compare(const struct bench_kernel *kernel, struct machine_limits limits)
{
    struct bench_launch launch = kernel->plan(kernel->full_size);
    struct timing timings[SIDES];

    for (size_t side = 0; side < SIDES; side++)
        runners[side]->open(kernel, &launch);
    compare_first_results(kernel, &launch);
    time_in_turns(timings);
    for (size_t side = 0; side < SIDES; side++)
        runners[side]->close();

    bool streams = launch.bytes_moved > 0;
    double rate = (launch.operations + launch.bytes_moved) / timings[OURS].wall;
    double peak = limits.float_operations / (kernel->element == BENCH_F64 ? 2 : 1);
    double ratio = timings[THEIRS].wall / timings[OURS].wall;
    printf("%-11s %8.2f %8.2f %6.2fx %9.2f %6.2fx %7.1f %-5s %4.0f%% of %s\n", kernel->name,
           timings[OURS].wall * MILLI, timings[THEIRS].wall * MILLI, ratio,
           timings[OURS].processor * MILLI, timings[THEIRS].processor / timings[OURS].processor,
           rate * GIGA, streams ? "GB/s" : "Gop/s",
           PERCENT * rate / (streams ? limits.bytes : peak), streams ? "bandwidth" : "FMA peak");
    fflush(stdout);
    return ratio;
}

static bool is_wanted(const struct bench_kernel *kernel, char **names)
{
    for (char **name = names; *name; name++) {
        if (strcmp(*name, kernel->name) == 0)
            return true;
    }
    return !*names;
}

int main(int argc, char **argv)
{
    struct machine_limits limits = measure_machine();
    double product = 1;
    double least = INFINITY;

    printf("This machine: %.1f GFLOP/s in float FMAs, %.1f GB/s of memory bandwidth\n\n",
           limits.float_operations * GIGA, limits.bytes * GIGA);
    printf("%-11s %8s %8s %7s %9s %7s %13s\n", "kernel", "recal ms", "PoCL ms", "ratio",
           "in CPU ms", "ratio", "recal's rate");
    for (size_t i = 0; i < BENCH_KERNEL_COUNT; i++) {
        if (!is_wanted(&bench_kernels[i], argv + 1))
            continue;
        double ratio = compare(&bench_kernels[i], limits);
        product *= ratio;
        least = fmin(least, ratio);
    }
    if (argc == 1)
        printf("Geometric mean %.2fx, least %.2fx\n\n",
               pow(product, 1 / (double)BENCH_KERNEL_COUNT), least);
    if (is_wanted(&bench_mad_chain, argv + 1))
        compare(&bench_mad_chain, limits);
    return EXIT_SUCCESS;
}
