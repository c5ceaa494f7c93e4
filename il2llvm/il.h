/* IL text to a checked program. This half of the compiler needs no LLVM. Thread-safe. */
#ifndef IL2LLVM_IL_H
#define IL2LLVM_IL_H

#include "abi.h"
#include "failure.h"

struct il_program;

/*
 * Every mistake in the text is found here. The result is -EINVAL for a mistake, -ENOTSUP for what
 * only a rasteriser can do, -E2BIG past a limit, or -ENOMEM. The failure then reads
 * "LINE:COLUMN: error: what is wrong", followed by the source line and a caret.
 * The program keeps no pointer into `text`.
 */
int il_parse(const char *text, size_t length, struct il_program **program, struct failure *failure);

/* Accepts NULL. */
void il_program_free(struct il_program *program);

/* Lives as long as the program. */
const struct abi_interface *il_program_interface(const struct il_program *program);

#endif
