/* Recognises the reductions whose elements may meet in any order. */
#ifndef BRCC_COMMUTATIVITY_H
#define BRCC_COMMUTATIVITY_H

#include "syntax.h"

/* For a checked reduction. False for any body but the usual spellings. */
bool is_commutative(const struct kernel *reduction);

#endif
