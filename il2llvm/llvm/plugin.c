/* The plug-in's entry point: text to a scalar program, and on to one of the code generators. */
#include "plugin.h"

#include "front/program.h"
#include "lower/lower.h"
#include "targets.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* LLVM recurses along chains of instructions. Pages that it does not touch cost nothing. */
#define STACK_BYTES MIB(64)

struct job {
    const struct backend_request *request;
    struct backend_result *result;
    struct failure *failure;
    const struct chip *chip; /* NULL for a CPU. */
    struct scalar_program program;
    int error;
};

static int generate(struct unit *unit, void *data)
{
    struct job *job = data;
    if (job->request->input == BACKEND_FROM_ASSEMBLY)
        return amdgpu_assemble(unit, job->chip, job->request, job->result);
    if (job->chip)
        return amdgpu_generate(unit, &job->program, job->chip, job->request, job->result);
    return host_generate(unit, &job->program, job->request, job->result);
}

static int compile_il(struct job *job)
{
    const struct backend_request *request = job->request;
    struct il_program *source = NULL;

    int error = il_parse(request->text, request->length, &source, job->failure);
    if (!error && request->variant.notes_strays)
        abi_add_strays_slot(&source->interface);
    if (!error)
        error = il_lower(source, &request->variant, &job->program, job->failure);
    if (!error)
        error = unit_run(generate, job, job->failure);
    scalar_program_release(&job->program);
    il_program_free(source);
    return error;
}

static void *run_job(void *data)
{
    struct job *job = data;

    fesetenv(FE_DFL_ENV);
    if (job->request->input == BACKEND_FROM_IL)
        job->error = compile_il(job);
    else if (job->chip)
        job->error = unit_run(generate, job, job->failure);
    else
        job->error = FAIL(job->failure, -ENOTSUP, "assembly needs a Radeon, and '%.64s' is none",
                          job->request->target);
    return NULL;
}

/*
 * The work gets a thread of its own, since the caller's may have a small stack or another rounding
 * mode. That thread takes none of the program's signals.
 */
static int start_job(struct job *job, pthread_t *thread)
{
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    error = pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (!error)
        error = pthread_create(thread, &attributes, run_job, job);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

EXPORT int recal_llvm_generate(const struct backend_request *request, struct backend_result *result,
                               struct failure *failure)
{
    struct job job = { request, result, failure, .chip = chip_find(request->target) };
    pthread_t thread;
    int error = start_job(&job, &thread);
    if (error)
        return FAIL(failure, -ENOMEM, "cannot start the compiler's thread: %s", strerror(error));

    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    if (job.error) {
        free(result->bytes);
        *result = (struct backend_result){ 0 };
    }
    return job.error;
}
