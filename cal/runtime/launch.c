/*
 * Binding and launching. Each export first tries a quick way for the usual case. All else goes the
 * general way, in a function of its own, so that the quick one saves no registers for it. Under
 * RECAL_TRACE no mem and no module is plain, so the quick way need not ask about that.
 */
#include "event.h"
#include "extensions.h"
#include "prepare.h"

/* Flat thread numbers and pixel coordinates have 32 bits. */
#define MAX_THREADS UINT32_MAX
#define MAX_COORDINATE INT32_MAX

#define GENERAL_WAY __attribute__((noinline)) static

/* Takes the lock if nobody has it. */
static inline bool enter_quickly(struct device *device)
{
    uint32_t expected = LOCK_FREE;
    return LIKELY(atomic_compare_exchange_strong_explicit(
        &device->lock.state, &expected, LOCK_HELD, memory_order_acquire, memory_order_relaxed));
}

/* Lets go of the lock that enter_quickly took. */
COLD static CALresult leave_failing(struct device *device, int error)
{
    CALresult result = device_failure(device, error);
    lock_release(&device->lock);
    return result;
}

static inline CALresult launch_and_leave(CALevent *event, struct device *device,
                                         const struct module *module)
{
    int error = DRV(device, launch, &module->launch);
    if (UNLIKELY(error)) {
        *event = CAL_EVENT_INVALID;
        return leave_failing(device, error);
    }
    *event = event_of_ticket(device->drv->last_ticket);
    lock_release(&device->lock);
    return CAL_RESULT_OK;
}

static CALresult set_mem(CALcontext ctx, CALname name_handle, CALmem mem_handle)
{
    struct device *device UNLOCK_ON_RETURN = device_lock(ctx);
    struct name *name = device_find(device, OBJECT_NAME, name_handle, ctx);
    if (!name)
        return refuse_handle(device, OBJECT_NAME, name_handle, ctx);
    const struct mem *mem = device_find(device, OBJECT_MEM, mem_handle, ctx);
    if (!mem && mem_handle)
        return refuse_handle(device, OBJECT_MEM, mem_handle, ctx);

    name->mem = mem_handle;
    if (mem && mem->is_plain)
        *name->binding = &mem->binding;
    else
        module_unprepare(name->module);
    return CAL_RESULT_OK;
}

GENERAL_WAY CALresult set_mem_generally(CALcontext ctx, CALname name, CALmem mem)
{
    return TRACED_AS("calCtxSetMem", set_mem(ctx, name, mem), "%#x, name %#x, mem %#x", ctx, name,
                     mem);
}

GENERAL_WAY CALresult set_mem_again(CALcontext ctx, CALname name, CALmem mem)
{
    lock_release(&device_of(ctx)->lock);
    return set_mem_generally(ctx, name, mem);
}

EXPORT CALresult calCtxSetMem(CALcontext ctx, CALname name, CALmem mem)
{
    struct device *device = device_of(ctx);
    if (!enter_quickly(device))
        return set_mem_generally(ctx, name, mem);

    struct name *slot = device_find(device, OBJECT_NAME, name, ctx);
    const struct mem *memory = slot ? device_find(device, OBJECT_MEM, mem, ctx) : NULL;
    if (UNLIKELY(!memory || !memory->is_plain))
        return set_mem_again(ctx, name, mem);

    slot->mem = mem;
    *slot->binding = &memory->binding;
    lock_release(&device->lock);
    return CAL_RESULT_OK;
}

static inline CALresult launch_prepared(struct device *device, const struct module *module)
{
    int error = DRV(device, launch, &module->launch);
    return UNLIKELY(error) ? device_failure(device, error) : CAL_RESULT_OK;
}

static CALresult run_domain(CALevent *event, CALcontext ctx, CALfunc func, const CALdomain *domain,
                            const CALdomainparam *params)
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

    module->last_domain = *domain;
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

GENERAL_WAY CALresult run_domain_generally(CALevent *event, CALcontext ctx, CALfunc func,
                                           const CALdomain *domain)
{
    return TRACED_AS("calCtxRunProgram", run_domain(event, ctx, func, domain, NULL),
                     SHOWN_DOMAIN(event, ctx, func, domain));
}

GENERAL_WAY CALresult run_domain_again(CALevent *event, CALcontext ctx, CALfunc func,
                                       const CALdomain *domain)
{
    lock_release(&device_of(ctx)->lock);
    return run_domain_generally(event, ctx, func, domain);
}

EXPORT CALresult calCtxRunProgram(CALevent *event, CALcontext ctx, CALfunc func,
                                  const CALdomain *domain)
{
    struct device *device = device_of(ctx);
    if (UNLIKELY(!event) || UNLIKELY(!domain) || !enter_quickly(device))
        return run_domain_generally(event, ctx, func, domain);

    const struct module *module = device_find(device, OBJECT_MODULE, func, ctx);
    if (UNLIKELY(!module || module->prepared_at[ABI_STAGE_PIXEL] != device->epoch ||
                 memcmp(domain, &module->last_domain, sizeof(*domain)) != 0))
        return run_domain_again(event, ctx, func, domain);
    return launch_and_leave(event, device, module);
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

/* gridBlock and gridSize together, in words of 64 bits, which GCC does not make of memcmp. */
static inline bool has_same_shape(const CALprogramGrid *a, const CALprogramGrid *b)
{
    uint64_t difference = 0;

#pragma GCC unroll 3
    for (size_t at = offsetof(CALprogramGrid, gridBlock); at < offsetof(CALprogramGrid, flags);
         at += sizeof(uint64_t)) {
        uint64_t words[2];
        memcpy(&words[0], (const char *)a + at, sizeof(uint64_t));
        memcpy(&words[1], (const char *)b + at, sizeof(uint64_t));
        difference |= words[0] ^ words[1];
    }
    return !difference;
}

static CALresult run_grid(CALevent *event, CALcontext ctx, const CALprogramGrid *grid)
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
        memcmp(&grid->gridBlock, &module->last_grid.gridBlock, sizeof(grid->gridBlock)) == 0;
    module->last_grid = *grid;
    memcpy(module->launch.size, &grid->gridSize, sizeof(grid->gridSize));
    CALresult result = LIKELY(is_prepared)
                           ? launch_prepared(device, module)
                           : prepare_and_launch(device, module, &grid->gridBlock, NULL);
    if (LIKELY(!result))
        *event = event_of_ticket(device->drv->last_ticket);
    return result;
}

GENERAL_WAY CALresult run_grid_generally(CALevent *event, CALcontext ctx,
                                         const CALprogramGrid *grid)
{
    return TRACED_AS("calCtxRunProgramGrid", run_grid(event, ctx, grid),
                     "%#x, %#x, %u x %u x %u groups of %u x %u x %u -> event %u", ctx,
                     SHOWN_FIELD(grid, func), SHOWN_FIELD(grid, gridSize.width),
                     SHOWN_FIELD(grid, gridSize.height), SHOWN_FIELD(grid, gridSize.depth),
                     SHOWN_FIELD(grid, gridBlock.width), SHOWN_FIELD(grid, gridBlock.height),
                     SHOWN_FIELD(grid, gridBlock.depth), SHOWN(event));
}

GENERAL_WAY CALresult run_grid_again(CALevent *event, CALcontext ctx, const CALprogramGrid *grid)
{
    lock_release(&device_of(ctx)->lock);
    return run_grid_generally(event, ctx, grid);
}

EXPORT CALresult calCtxRunProgramGrid(CALevent *event, CALcontext ctx, CALprogramGrid *grid)
{
    struct device *device = device_of(ctx);
    if (UNLIKELY(!event) || UNLIKELY(!grid) || !enter_quickly(device))
        return run_grid_generally(event, ctx, grid);

    const struct module *module = device_find(device, OBJECT_MODULE, grid->func, ctx);
    if (UNLIKELY(!module || module->prepared_at[ABI_STAGE_COMPUTE] != device->epoch ||
                 !has_same_shape(grid, &module->last_grid)))
        return run_grid_again(event, ctx, grid);
    return launch_and_leave(event, device, module);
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
