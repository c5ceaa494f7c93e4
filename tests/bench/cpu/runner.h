/* Ways to run a benchmark kernel, and the limits of the machine. On an error, each exits. */
#ifndef TESTS_BENCH_CPU_RUNNER_H
#define TESTS_BENCH_CPU_RUNNER_H

#include "kernels.h"

/* One kernel at a time. */
struct runner {
    /* Compiles the kernel, and makes and fills its buffers. */
    void (*open)(const struct bench_kernel *kernel, const struct bench_launch *launch);
    /* Launches it and waits. */
    void (*run)(void);
    void (*read_result)(void *result);
    void (*close)(void);
};

extern const struct runner cal_runner;
extern const struct runner pocl_runner;

struct machine_limits {
    double float_operations; /* In a second, on all processors. */
    double bytes;
};

struct machine_limits measure_machine(void);

double wall_seconds(void);

#endif
