/* PM4 as text, in the syntax of docs/bring-up.md. Reading the text back gives the same words. */
#ifndef DRV_TRACE_PM4_PRINT_H
#define DRV_TRACE_PM4_PRINT_H

#include "chip.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

void pm4_print(FILE *out, enum chip_generation generation, const uint32_t *words, size_t count);
/* A comment on a buffer that the packets use. */
void pm4_print_buffer(FILE *out, uint64_t address, uint64_t bytes, bool is_written, bool in_vram);

#endif
