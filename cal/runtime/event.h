/*
 * An event is the low half of a driver's ticket, so it needs no storage and is valid for ever.
 * No event may be 0: the ticket that would be shares EVENT_LAST with the one before it.
 */
#ifndef CAL_EVENT_H
#define CAL_EVENT_H

#include "cal.h"
#include "util.h"

#include <stdbool.h>

#define EVENT_LAST UINT32_MAX

static inline CALevent event_of_ticket(uint64_t ticket)
{
    return LIKELY((CALevent)ticket) ? (CALevent)ticket : EVENT_LAST;
}

/*
 * The newest ticket that the event can stand for, or 0 if there is nothing to wait for. Work ends
 * in order, so taking a very old event for a newer one only waits longer. False if there is none.
 */
static inline bool event_to_ticket(CALevent event, uint64_t last_ticket, uint64_t *ticket)
{
    uint32_t age = (uint32_t)last_ticket - event;

    *ticket = 0;
    if (event == CAL_EVENT_INVALID)
        return true;
    if (age >= last_ticket)
        return event == EVENT_LAST;
    *ticket = last_ticket - age + (event == EVENT_LAST && age > 0);
    return true;
}

#endif
