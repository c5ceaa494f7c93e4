/*
 * A batch is a list of steps that owns all that they need: a recording, or one step that has to
 * wait its turn. A job is one run of a batch, with the constants as they stood when it was queued.
 * All but cpu_job_prepare need the device's lock.
 */
#ifndef DRV_CPU_BATCH_H
#define DRV_CPU_BATCH_H

#include "step.h"

struct cpu_batch;

struct cpu_job {
    struct cpu_job *next;
    struct cpu_batch *batch;
    uint64_t ticket;
    const uint8_t *constants[]; /* Where each of the batch's runs of constants is to be read. */
};

/* It has one reference. NULL if memory is short. */
struct cpu_batch *cpu_batch_create(void);
void cpu_batch_release(struct cpu_batch *batch);

/* Returns 0, -ENOMEM, or -EBUSY if the batch has had a job. A failure adds no step. */
int cpu_batch_add(struct cpu_batch *batch, const struct cpu_step *step);
/* Makes the batch keep, and its jobs count as writing, a buffer that its steps do not name. */
int cpu_batch_add_write(struct cpu_batch *batch, struct cpu_buffer *buffer);

/*
 * Marks the batch's buffers with `ticket`, so the job must be queued next. `finished` is the newest
 * ticket whose work is done. NULL if memory is short.
 */
struct cpu_job *cpu_job_create(struct cpu_batch *batch, uint64_t ticket, uint64_t finished);
void cpu_job_destroy(struct cpu_job *job);

/* The step at `index`, ready to run for this job; NULL past the last. One job runs at a time. */
const struct cpu_step *cpu_job_prepare(const struct cpu_job *job, size_t index);

#endif
