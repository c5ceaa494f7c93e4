/* Resolves names, gives each expression its type, and enforces the rules of the language. */
#ifndef BRCC_CHECKER_H
#define BRCC_CHECKER_H

#include "syntax.h"

struct checker {
    struct compilation *c;
    struct kernel *kernel;
    struct variable *newest_variable;
    unsigned scope;
    unsigned loop_depth;
    uint64_t shared_bytes;
};

/* check_kernel.c */

void check_unit(struct compilation *c, const struct unit *unit);

/* check_expression.c */

void check_expression(struct checker *k, struct expression *e);
/* The expression must be a scalar or a vector. */
void check_number(struct checker *k, struct expression *e);
/* The expression must be one that can be assigned to. */
void check_target(struct checker *k, struct expression *e);
/* For an implicit conversion of a checked expression. */
void check_conversion(struct checker *k, const struct expression *e, const struct type *to);
struct variable *check_name(struct checker *k, const struct expression *e);
void check_position_use(struct checker *k, const char *at);

/* check_call.c */

void check_call(struct checker *k, struct expression *call);

#endif
