/* The passes of brcc, one after another. */
#ifndef BRCC_COMPILE_H
#define BRCC_COMPILE_H

#include "syntax.h"

/* Returns the file with the IL of each kernel that the host can call. */
struct unit compile(struct compilation *c, const struct source *source);

/* The #define line for NAME or NAME=TEXT. */
const char *definition_directive(struct compilation *c, const char *definition);

#endif
