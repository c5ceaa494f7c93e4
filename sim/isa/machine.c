#include "machine.h"

#include <stdarg.h>
#include <stdio.h>

void violation(struct run *run, const char *format, ...)
{
    char reason[ISA_MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    stop(run, ISA_VIOLATION, reason);
}

void stop(struct run *run, enum isa_status status, const char *reason)
{
    snprintf(run->reason, sizeof(run->reason), "%s", reason);
    run->status = status;
    longjmp(run->stopped, 1);
}

WIDE static void merge(uint32_t *to, const uint32_t *from, uint64_t lanes)
{
    merge_row(to, from, lanes);
}

void write_row(struct wave *wave, unsigned index, const uint32_t *row)
{
    if (active_lanes(wave) == wave->all_lanes)
        memcpy(vgpr(wave, index), row, LANES * sizeof(*row));
    else
        merge(vgpr(wave, index), row, active_lanes(wave));
}
