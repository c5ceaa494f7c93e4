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
