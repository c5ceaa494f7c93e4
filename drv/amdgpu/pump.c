/*
 * Many programs poll once after each launch, only to start it. While the GPU has enough to do,
 * such launches stay in the open batch, and this thread submits it when the GPU runs low. It is
 * started the first time that happens.
 */
#include "gpu.h"

#include <signal.h>

static bool has_enough_to_do(const struct gpu_queue *queue)
{
    return queue->submitted - queue->retired >= GPU_ENOUGH_IN_FLIGHT;
}

/* An error loses the device, which withdraws the request and is reported by the next call. */
static void *pump_main(void *argument)
{
    struct gpu *gpu = argument;
    struct gpu_pump *pump = &gpu->queue.pump;

    lock_acquire(gpu->base.lock);
    while (!pump->stopping) {
        if (!pump->wanted) {
            lock_release(gpu->base.lock);
            sem_wait(&pump->wake);
            lock_acquire(gpu->base.lock);
        } else if (has_enough_to_do(&gpu->queue)) {
            gpu_doze(gpu);
        } else {
            gpu_queue_submit(gpu);
        }
    }
    lock_release(gpu->base.lock);
    return NULL;
}

static bool start(struct gpu *gpu)
{
    struct gpu_pump *pump = &gpu->queue.pump;
    sigset_t all;
    sigset_t previous;

    /* The program's signals are for the program's threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    sem_init(&pump->wake, 0, 0);
    pump->started = pthread_create(&pump->thread, NULL, pump_main, gpu) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!pump->started)
        sem_destroy(&pump->wake);
    return pump->started;
}

int gpu_pump_request(struct gpu *gpu)
{
    struct gpu_pump *pump = &gpu->queue.pump;

    if (!has_enough_to_do(&gpu->queue) || (!pump->started && !start(gpu)))
        return gpu_queue_submit(gpu);
    if (!pump->wanted) {
        pump->wanted = true;
        sem_post(&pump->wake);
    }
    return 0;
}

void gpu_pump_stop(struct gpu *gpu)
{
    struct gpu_pump *pump = &gpu->queue.pump;
    if (!pump->started)
        return;

    lock_acquire(gpu->base.lock);
    pump->stopping = true;
    lock_release(gpu->base.lock);
    sem_post(&pump->wake);
    pthread_join(pump->thread, NULL);
    sem_destroy(&pump->wake);
}
