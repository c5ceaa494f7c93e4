/* Contexts share their device's one queue; a context only owns objects. */
#ifndef CAL_CONTEXT_H
#define CAL_CONTEXT_H

#include "resource.h"

struct context {
    CALcontext handle;
    struct recording *recording;  /* Takes the work in place of the queue, while there is one. */
    struct counter *idle_counter; /* The first of those that are measuring. */
};

struct mem {
    struct drv_binding binding;
    struct resource *resource;
    CALmem handle;
    bool is_plain;              /* Binding it leaves a module prepared. */
    struct drv_binding widened; /* A packed resource as floats; no buffer until it is needed. */
};

static inline struct context *context_find(const struct device *device, CALcontext ctx)
{
    return device_find(device, OBJECT_CONTEXT, ctx, HANDLE_NO_OWNER);
}

static inline CALresult refuse_context(const struct device *device, CALcontext ctx)
{
    return refuse_handle(device, OBJECT_CONTEXT, ctx, HANDLE_NO_OWNER);
}

/* With all that it owns. It never sleeps. */
void context_destroy(struct device *device, struct context *context);

/* Whether work goes to the queue with nothing around it. */
static inline bool context_is_plain(const struct context *context)
{
    return !context->recording && !context->idle_counter;
}

/* Queue or record a piece of work. */
CALresult context_launch(struct device *device, struct context *context,
                         const struct drv_launch *launch);
CALresult context_copy(struct device *device, struct context *context, const struct drv_copy *copy);

#endif
