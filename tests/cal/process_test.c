/* Threads and fork. */
#include "rig.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 4,
    ROUNDS = 25,
};

/* cmocka's assertions belong to the main thread, so a worker only counts. */
struct worker {
    pthread_t thread;
    struct kernel kernel;
    struct buffer sum;
    struct buffer constant;
    _Atomic int rounds;
    int faults;
};

static CALresult add_once(struct worker *worker, float value)
{
    wait_for_events_proc wait_for_events = NULL;
    CALresource scrap = 0;
    float *constants = NULL;
    CALuint pitch = 0;
    CALevent event = 0;

    CALresult result = calResMap((void **)&constants, &pitch, worker->constant.resource, 0);
    if (result)
        return result;
    if (value != 0)
        constants[0] = value;
    (void)((result = calResUnmap(worker->constant.resource)) ||
           (result = calResAllocLocal1D(&scrap, rig.device, 1, CAL_FORMAT_FLOAT_1, 0)) ||
           (result = calCtxRunProgram(&event, rig.context, worker->kernel.func,
                                      &(CALdomain){ 0, 0, 8, 1 })) ||
           (result = calResFree(scrap)) ||
           (result = calExtGetProc((CALextproc *)&wait_for_events, (CALextid)EXT_SYNC_OBJECT,
                                   "calCtxWaitForEvents")) ||
           (result = wait_for_events(rig.context, &event, 1, 0)));
    return result;
}

static void *add_rounds(void *argument)
{
    struct worker *worker = argument;

    for (int round = 1; round <= ROUNDS; round++)
        worker->faults += add_once(worker, (float)round) != CAL_RESULT_OK;
    worker->faults += strcmp(calGetErrorString(), "No error") != 0;
    return NULL;
}

/* It leaves the mapped memory alone, which the shutdown takes away. */
static void *add_until_refused(void *argument)
{
    struct worker *worker = argument;
    CALresult result;

    while (!(result = add_once(worker, 0)))
        worker->rounds++;
    worker->faults = result != CAL_RESULT_NOT_INITIALIZED;
    worker->rounds++;
    return NULL;
}

static void start_workers(struct worker workers[THREADS], void *(*work)(void *))
{
    for (struct worker *worker = workers; worker < workers + THREADS; worker++) {
        worker->kernel = rig_load(ADD_KERNEL);
        worker->sum = rig_ramp(8, 1);
        worker->constant = rig_constant(0);
        rig_bind(worker->kernel, "i0", worker->sum);
        rig_bind(worker->kernel, "o0", worker->sum);
        rig_bind(worker->kernel, "cb0", worker->constant);
        assert_int_equal(pthread_create(&worker->thread, NULL, work, worker), 0);
    }
}

static void join_workers(struct worker workers[THREADS])
{
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].faults, 0);
}

static void test_threads_share_a_context_but_not_their_errors(void **state)
{
    (void)state;
    static struct worker workers[THREADS];

    assert_refused(calResFree(0), CAL_RESULT_BAD_HANDLE, "CALresource");
    start_workers(workers, add_rounds);
    join_workers(workers);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(rig_float_at(workers[i].sum, 7, 0), 7 + ROUNDS * (ROUNDS + 1) / 2);
}

static void test_threads_survive_a_shutdown_beneath_them(void **state)
{
    (void)state;
    static struct worker workers[THREADS];

    start_workers(workers, add_until_refused);
    while (workers[THREADS - 1].rounds == 0)
        usleep(1000);
    assert_cal(calShutdown());
    join_workers(workers);
}

static void test_a_forked_child_gets_errors_and_harms_nothing(void **state)
{
    (void)state;
    struct kernel kernel = rig_load(COPY_KERNEL);
    struct buffer output = rig_buffer(8, 1, CAL_FORMAT_FLOAT32_1);
    int status = 0;

    rig_bind(kernel, "i0", rig_ramp(8, 1));
    rig_bind(kernel, "o0", output);
    rig_run(kernel, 4, 1);
    pid_t child = fork();
    if (child == 0) {
        bool refused = calCtxFlush(rig.context) == CAL_RESULT_ERROR &&
                       calResFree(output.resource) == CAL_RESULT_ERROR &&
                       calShutdown() == CAL_RESULT_ERROR && calInit() == CAL_RESULT_ERROR;
        _exit(refused && strstr(calGetErrorString(), "fork") ? 0 : 1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    rig_run(kernel, 8, 1);
    assert_float_equal(rig_float_at(output, 7, 0), 7, 0);
}

int run_process_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_threads_share_a_context_but_not_their_errors),
        RIG_TEST(test_threads_survive_a_shutdown_beneath_them),
        RIG_TEST(test_a_forked_child_gets_errors_and_harms_nothing),
    };
    return RUN_TESTS(tests);
}
