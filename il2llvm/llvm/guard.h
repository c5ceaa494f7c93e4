/*
 * LLVM ends the process on a fatal error and when memory runs out. A guard turns both into an error
 * of the compilation on this thread, whose LLVM objects are then abandoned.
 */
#ifndef IL2LLVM_LLVM_GUARD_H
#define IL2LLVM_LLVM_GUARD_H

#include "failure.h"

/* Gives the result of `work`; -EIO after a fatal error; -ENOMEM once LLVM has run out of memory. */
int guard_run(int (*work)(void *data), void *data, struct failure *failure);

/* Leaves `work` as a fatal error does. Outside guard_run() it returns. */
void guard_give_up(const char *reason);

#endif
