/* The way to the shader emulator, which is loaded on first use because it needs LLVM. */
#include "cost/cost.h"
#include "cp/processor.h"
#include "kernel/node.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct isa_interface *isa;
static char load_failure[ISA_MESSAGE_SIZE];

static void load(void)
{
    Dl_info self;
    char folder[PATH_MAX];
    char path[PATH_MAX + sizeof(ISA_LIBRARY)] = ISA_LIBRARY;
    if (dladdr(&isa, &self) && realpath(self.dli_fname, folder)) {
        *strrchr(folder, '/') = '\0';
        snprintf(path, sizeof(path), "%s/" ISA_LIBRARY, folder);
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    isa = library ? dlsym(library, ISA_SYMBOL) : NULL;
    if (!isa)
        snprintf(load_failure, sizeof(load_failure), "%s", dlerror());
    /* Registered after LLVM's destructors, so that it runs before them. */
    atexit(node_finish_jobs);
}

void emulator_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

static void *span(void *context, uint64_t address, uint32_t size, enum isa_path path,
                  enum isa_access kind, char *why)
{
    static const enum route routes[] = {
        [ISA_PATH_FETCH] = ROUTE_FETCH,   [ISA_PATH_PREFETCH] = ROUTE_FETCH,
        [ISA_PATH_SCALAR] = ROUTE_SCALAR, [ISA_PATH_VECTOR] = ROUTE_VECTOR,
        [ISA_PATH_L2] = ROUTE_L2,         [ISA_PATH_SCRATCH] = ROUTE_VECTOR,
    };
    /* The hardware hands a piece of scratch to one wave at a time, with no barrier. */
    bool untracked = path == ISA_PATH_PREFETCH || path == ISA_PATH_SCRATCH;
    return access_span(context, address, size,
                       (struct access){ AGENT_SHADER, routes[path], kind, untracked }, why);
}

static void *span_with_cost(void *context, uint64_t address, uint32_t size, enum isa_path path,
                            enum isa_access kind, char *why)
{
    struct cp *cp = context;
    void *bytes = span(cp, address, size, path, kind, why);
    if (bytes)
        cost_note_access(cp->cost, address, size, path, kind, bytes);
    return bytes;
}

/* One write for each record, so that the records of several processes do not mix. */
static bool log_cost(struct cp *cp)
{
    const char *path = session->settings.cost_log;
    struct cost_record record;
    bool is_whole = cost_finish(cp->cost, &record);

    cp->cost = NULL;
    if (!is_whole)
        return FAIL(cp, "out of memory for the cost model");
    if (record.counts[COST_WAVES] == 0)
        return true;
    FILE *log = fopen(path, "ae");
    if (log)
        fwrite(&record, sizeof(record), 1, log);
    return (log && fclose(log) == 0) || FAIL(cp, "cannot write %s", path);
}

static void report_hazard(void *context, const char *message, const char *note_kind)
{
    if (note_kind)
        cp_note_and_go_on(context, note_kind, message);
    else
        cp_report_and_go_on(context, message);
}

bool emulator_run(struct cp *cp, const uint32_t size[3], uint32_t initiator)
{
    char message[ISA_MESSAGE_SIZE];
    if (!isa)
        return FAIL(cp, "the shader emulator did not load: %s", load_failure);
    if (!cp->emulator)
        cp->emulator = isa->create(cp->chip->target, message);
    if (*session->settings.cost_log && !(cp->cost = cost_create(cp->chip)))
        return FAIL(cp, "out of memory for the cost model");
    const struct isa_dispatch dispatch = {
        .registers = cp->registers,
        .is_set = cp->is_set,
        .size = { size[0], size[1], size[2] },
        .initiator = initiator,
        .shader_engines = cp->chip->engines,
        .memory = { cp->cost ? span_with_cost : span, cp },
        .report_hazard = report_hazard,
        .cancel = &cp->cancelled,
        .observer = cp->cost ? &cost_observer : NULL,
        .observer_context = cp->cost,
    };
    bool is_done = cp->emulator && isa->run(cp->emulator, &dispatch, message) == ISA_DONE;
    if (cp->cost && !log_cost(cp))
        return false;
    if (is_done)
        return true;
    return FAIL(cp, "%s%s", cp->cancelled ? "the job outlasted --watchdog: " : "", message);
}

static void count_instruction(void *context, const char *mnemonic, uint64_t count)
{
    (void)context;
    report_instruction(mnemonic, count);
}

void cp_rest(struct cp *cp)
{
    if (!cp->emulator)
        return;
    isa->visit_counts(cp->emulator, count_instruction, NULL);
    isa->destroy(cp->emulator);
    cp->emulator = NULL;
}
