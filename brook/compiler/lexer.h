/* Text to the preprocessing tokens of C and C++. Host code comes through here, so any text does. */
#ifndef BRCC_LEXER_H
#define BRCC_LEXER_H

#include "compilation.h"

#include <string.h>

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_PUNCTUATION, /* Or any stray byte. */
};

struct token {
    struct name *name;
    /* The text that it stands for: its own, or a whole use of a macro. */
    const char *at;
    const char *end;
    enum token_kind kind;
    bool starts_line;
    bool never_expands; /* It was met within the macro of its own name. */
};

struct tokens {
    struct token *items;
    size_t count;
};

struct lexer {
    struct compilation *c;
    const char *next;
    bool starts_line;
};

struct lexer lexer_start(struct compilation *c, const char *text);
struct token lexer_next(struct lexer *lexer);
/* Skips blanks and comments, and says whether the logical line is over. */
bool lexer_at_line_end(struct lexer *lexer);

void tokens_add(struct compilation *c, struct tokens *tokens, struct token token);

static inline bool token_is(struct token token, const char *spelling)
{
    return token.name->text[0] == spelling[0] && strcmp(token.name->text, spelling) == 0;
}

/* `words` ends with NULL. */
bool token_is_any(struct token token, const char *const *words);

#endif
