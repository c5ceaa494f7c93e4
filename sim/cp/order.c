#include "cp/order.h"

static void advance(stamp *mark, stamp to)
{
    if (*mark < to)
        *mark = to;
}

static const struct past_job *past_job(const struct order *order, uint64_t age)
{
    if (age >= lesser(order->job_count, REMEMBERED_JOBS))
        return NULL;
    return &order->jobs[(order->job_count - 1 - age) % REMEMBERED_JOBS];
}

void order_begin_job(struct order *order, const struct cp_job *job, uint32_t fence_caches)
{
    order->settled = order->now;
    order->beside_other_queues = false;
    const struct past_job *past;
    for (uint64_t age = 0; (past = past_job(order, age)) && past->number > job->after; age++) {
        order->settled = past->first - 1;
        order->beside_other_queues |= past->queue != job->queue;
    }
    order->job_start = ++order->now;
    order->jobs[order->job_count++ % REMEMBERED_JOBS] =
        (struct past_job){ job->number, job->queue, order->job_start };

    struct queue_order *queue = &order->queues[job->queue % REMEMBERED_QUEUES];
    if (queue->queue != job->queue)
        *queue = (struct queue_order){ .queue = job->queue };
    order->current = queue;
    for (enum agent agent = 0; agent < AGENT_COUNT; agent++) {
        advance(&queue->done[agent], order->settled);
        for (enum cache cache = 0; cache < CACHE_COUNT; cache++) {
            if (fence_caches & BIT(cache))
                advance(&queue->seen[cache][agent], order->settled);
        }
    }
    queue->done[AGENT_CPU] = order->job_start;
}

stamp order_begin_operation(struct order *order, enum agent agent)
{
    order->now++;
    if (agent == AGENT_PACKET)
        order->current->done[agent] = order->now;
    return order->now;
}

void order_wait(struct order *order, enum agent agent, stamp through)
{
    advance(&order->current->done[agent], through);
}

void order_invalidate(struct order *order, uint32_t caches)
{
    struct queue_order *queue = order->current;
    for (enum cache cache = 0; cache < CACHE_COUNT; cache++) {
        for (enum agent agent = 0; (caches & BIT(cache)) && agent < AGENT_COUNT; agent++)
            queue->seen[cache][agent] = queue->done[agent];
    }
}

bool order_ran_on_other_queue(const struct order *order, stamp operation)
{
    if (!order->beside_other_queues || operation <= order->settled)
        return false;
    const struct past_job *past;
    for (uint64_t age = 0; (past = past_job(order, age)); age++) {
        if (past->first <= operation)
            return past->queue != order->current->queue;
    }
    return false;
}

bool order_is_over(const struct order *order, enum agent agent, stamp operation)
{
    return operation <= order->current->done[agent] &&
           (agent == AGENT_CPU || !order_ran_on_other_queue(order, operation));
}

uint32_t order_stale_caches(const struct order *order, uint32_t caches, enum agent agent,
                            stamp operation)
{
    for (enum cache cache = 0; cache < CACHE_COUNT; cache++) {
        if (operation <= order->current->seen[cache][agent])
            caches &= ~BIT(cache);
    }
    return caches;
}
