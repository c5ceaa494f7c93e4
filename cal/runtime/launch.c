/* Binding and launching. Every instruction here is paid for at each launch. */
#include "event.h"
#include "extensions.h"
#include "prepare.h"

/* Flat thread numbers and pixel coordinates have 32 bits. */
#define MAX_THREADS UINT32_MAX
#define MAX_COORDINATE INT32_MAX

/* For all but a live mem of a format that the device reads directly. */
COLD static CALresult set_unusual_mem(const struct device *device, CALcontext ctx,
                                      CALname name_handle, CALmem mem)
{
    struct name *name = device_find(device, OBJECT_NAME, name_handle, ctx);
    if (!name)
        return refuse_handle(device, OBJECT_NAME, name_handle, ctx);
    if (mem && !device_find(device, OBJECT_MEM, mem, ctx))
        return refuse_handle(device, OBJECT_MEM, mem, ctx);

    name->mem = mem;
    module_unprepare(name->module);
    return CAL_RESULT_OK;
}

static inline CALresult set_mem(CALcontext ctx, CALname name_handle, CALmem mem_handle)
{
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct name *name = device_find(device, OBJECT_NAME, name_handle, ctx);
    const struct mem *mem = device_find(device, OBJECT_MEM, mem_handle, ctx);
    if (UNLIKELY(!name || !mem || mem->is_packed))
        return set_unusual_mem(device, ctx, name_handle, mem_handle);

    name->mem = mem_handle;
    *name->binding = &mem->binding;
    return CAL_RESULT_OK;
}

EXPORT CALresult calCtxSetMem(CALcontext ctx, CALname name, CALmem mem)
{
    return TRACED(set_mem(ctx, name, mem), "%#x, name %#x, mem %#x", ctx, name, mem);
}

static inline CALresult launch_prepared(struct device *device, const struct module *module)
{
    int error = DRV(device, launch, &module->launch);
    return UNLIKELY(error) ? device_failure(device, error) : CAL_RESULT_OK;
}

static inline CALresult run_domain(CALevent *event, CALcontext ctx, CALfunc func,
                                   const CALdomain *domain, const CALdomainparam *params)
{
    CLEAR_OUTPUT(event);
    if (UNLIKELY(!domain))
        return REFUSE_NULL(domain);
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct module *module = device_find(device, OBJECT_MODULE, func, ctx);
    if (UNLIKELY(!module))
        return refuse_handle(device, OBJECT_MODULE, func, ctx);
    if (UNLIKELY((domain->x | domain->y | domain->width | domain->height) > MAX_COORDINATE ||
                 (uint64_t)domain->width * domain->height > MAX_THREADS))
        return REFUSE(
            CAL_RESULT_INVALID_PARAMETER,
            "a domain of %u x %u at (%u, %u) is past the limit of %u pixels, or of %d for one number",
            domain->width, domain->height, domain->x, domain->y, MAX_THREADS, MAX_COORDINATE);

    module->launch.origin[0] = domain->x;
    module->launch.origin[1] = domain->y;
    module->launch.size[0] = domain->width;
    module->launch.size[1] = domain->height;
    CALresult result = LIKELY(module->prepared_at[ABI_STAGE_PIXEL] == device->epoch)
                           ? launch_prepared(device, module)
                           : prepare_and_launch(device, module, NULL, params);
    if (LIKELY(!result))
        *event = event_of_ticket(device->drv->last_ticket);
    return result;
}

#define SHOWN_DOMAIN(event, ctx, func, domain)                                          \
    "%#x, %#x, %u x %u at (%u, %u) -> event %u", ctx, func, SHOWN_FIELD(domain, width), \
        SHOWN_FIELD(domain, height), SHOWN_FIELD(domain, x), SHOWN_FIELD(domain, y), SHOWN(event)

EXPORT CALresult calCtxRunProgram(CALevent *event, CALcontext ctx, CALfunc func,
                                  const CALdomain *domain)
{
    return TRACED(run_domain(event, ctx, func, domain, NULL),
                  SHOWN_DOMAIN(event, ctx, func, domain));
}

CALresult calCtxRunProgramParams(CALevent *event, CALcontext ctx, CALfunc func,
                                 const CALdomain *domain, const CALdomainparam *params)
{
    return TRACED(run_domain(event, ctx, func, domain, params),
                  SHOWN_DOMAIN(event, ctx, func, domain));
}

/* A gridBlock whose product wraps is refused when the module is prepared. */
static inline bool grid_is_too_large(const CALprogramGrid *grid)
{
    uint32_t threads = grid->gridBlock.width * grid->gridBlock.height * grid->gridBlock.depth;

    return __builtin_mul_overflow(threads, grid->gridSize.width, &threads) ||
           __builtin_mul_overflow(threads, grid->gridSize.height, &threads) ||
           __builtin_mul_overflow(threads, grid->gridSize.depth, &threads);
}

static inline CALresult run_grid(CALevent *event, CALcontext ctx, const CALprogramGrid *grid)
{
    CLEAR_OUTPUT(event);
    if (UNLIKELY(!grid))
        return REFUSE_NULL(grid);
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct module *module = device_find(device, OBJECT_MODULE, grid->func, ctx);
    if (UNLIKELY(!module))
        return refuse_handle(device, OBJECT_MODULE, grid->func, ctx);
    if (UNLIKELY(grid_is_too_large(grid)))
        return REFUSE(CAL_RESULT_INVALID_PARAMETER,
                      "a grid of %u x %u x %u groups is past the limit of %u threads",
                      grid->gridSize.width, grid->gridSize.height, grid->gridSize.depth,
                      MAX_THREADS);

    bool is_prepared =
        module->prepared_at[ABI_STAGE_COMPUTE] == device->epoch &&
        memcmp(&grid->gridBlock, &module->prepared_block, sizeof(grid->gridBlock)) == 0;
    memcpy(module->launch.size, &grid->gridSize, sizeof(grid->gridSize));
    CALresult result = LIKELY(is_prepared)
                           ? launch_prepared(device, module)
                           : prepare_and_launch(device, module, &grid->gridBlock, NULL);
    if (LIKELY(!result))
        *event = event_of_ticket(device->drv->last_ticket);
    return result;
}

EXPORT CALresult calCtxRunProgramGrid(CALevent *event, CALcontext ctx, CALprogramGrid *grid)
{
    return TRACED(run_grid(event, ctx, grid),
                  "%#x, %#x, %u x %u x %u groups of %u x %u x %u -> event %u", ctx,
                  SHOWN_FIELD(grid, func), SHOWN_FIELD(grid, gridSize.width),
                  SHOWN_FIELD(grid, gridSize.height), SHOWN_FIELD(grid, gridSize.depth),
                  SHOWN_FIELD(grid, gridBlock.width), SHOWN_FIELD(grid, gridBlock.height),
                  SHOWN_FIELD(grid, gridBlock.depth), SHOWN(event));
}

/* The grids before one that fails stay queued. */
static CALresult run_grids(CALevent *event, CALcontext ctx, const CALprogramGridArray *grids)
{
    CLEAR_OUTPUT(event);
    if (!grids || !grids->gridArray || !grids->num)
        return REFUSE(CAL_RESULT_INVALID_PARAMETER, "there are no grids to run");

    CALresult result = CAL_RESULT_OK;
    for (CALuint i = 0; !result && i < grids->num; i++)
        result = run_grid(event, ctx, &grids->gridArray[i]);
    return result;
}

EXPORT CALresult calCtxRunProgramGridArray(CALevent *event, CALcontext ctx,
                                           CALprogramGridArray *grids)
{
    return TRACED(run_grids(event, ctx, grids), "%#x, %u grids -> event %u", ctx,
                  SHOWN_FIELD(grids, num), SHOWN(event));
}
