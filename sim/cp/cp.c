#include "cp/cp.h"

#include "report.h"

#include <stdlib.h>

struct cp {
    const struct sim_chip *chip;
};

struct cp *cp_create(const struct sim_chip *chip)
{
    struct cp *cp = malloc(sizeof(*cp));
    if (cp)
        cp->chip = chip;
    return cp;
}

void cp_destroy(struct cp *cp)
{
    free(cp);
}

bool cp_take_snapshot(struct cp_job *job)
{
    return job;
}

void cp_free_snapshot(struct cp_job *job)
{
    (void)job;
}

bool cp_run(struct cp *cp, const struct cp_job *job)
{
    (void)job;
    report_violation("%s: packets are not modelled; use --null", cp->chip->target);
    return false;
}

bool cp_finish(struct cp *cp)
{
    return cp;
}

void cp_forget_buffer(struct buffer *buffer)
{
    (void)buffer;
}
