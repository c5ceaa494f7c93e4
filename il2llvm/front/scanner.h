/*
 * Reads IL text a piece at a time, and reports errors in it.
 *
 * There is no stream of tokens, because real programs leave line ends out (`r1.yitof r1.y`): only
 * the parser knows what may come next. Letter case never matters. A function that returns bool
 * returns false after it has reported an error, unless it is named `accept` or asks a question.
 */
#ifndef IL2LLVM_FRONT_SCANNER_H
#define IL2LLVM_FRONT_SCANNER_H

#include "failure.h"

#include <errno.h>
#include <stdbool.h>

struct scanner {
    const char *at;
    const char *end;
    uint32_t line; /* Of `at`. */
    /* The user's text. `at` is elsewhere while a built-in macro is read. */
    const char *source;
    const char *source_end;
    struct failure *failure;
    int status;
};

void scanner_start(struct scanner *scanner, const char *text, size_t length,
                   struct failure *failure);

/* `where` is in the source. */
void scan_report(struct scanner *scanner, int status, const char *where, const char *format, ...)
    PRINTF_LIKE(4, 5) COLD;
void scan_report_no_memory(struct scanner *scanner) COLD;

/* `return MISTAKE(...)`. Macros, so that the analyser sees the result. */
#define MISTAKE(scanner, where, ...) (scan_report(scanner, -EINVAL, where, __VA_ARGS__), false)
#define UNSUPPORTED(scanner, where, ...) (scan_report(scanner, -ENOTSUP, where, __VA_ARGS__), false)
#define PAST_LIMIT(scanner, where, ...) (scan_report(scanner, -E2BIG, where, __VA_ARGS__), false)
#define EXPECTED(scanner, what) (scan_report_expected(scanner, what), false)

void scan_report_expected(struct scanner *scanner, const char *what) COLD;

/* <ctype.h> would follow the host program's locale. */
static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool is_letter(char c)
{
    return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

/* In lower case; NUL past the end. */
static inline char scan_peek(const struct scanner *scanner, size_t ahead)
{
    return (char)(ahead < (size_t)(scanner->end - scanner->at) ? lower_case(scanner->at[ahead])
                                                               : 0);
}

/* Passes blanks, line ends and comments, and returns the new position. */
const char *scan_blanks(struct scanner *scanner);

/* Where scan_blanks would stop. */
const char *scan_next(const struct scanner *scanner);

/* The length of the letters, digits and underscores ahead, cut to suit a message. */
int scan_word_length(const struct scanner *scanner);

/* These take what stands right here. `text` is in lower case. */
bool scan_accept_text(struct scanner *scanner, const char *text);
bool scan_digits(struct scanner *scanner, const char *what, uint32_t *value);

/* These pass blanks first. */
bool scan_accept(struct scanner *scanner, char punctuation);
bool scan_expect(struct scanner *scanner, char punctuation);

/*
 * A run of `*length` characters ahead is followed by more letters or digits, so perhaps the next
 * statement has been joined to it. Shortens the run to where that statement starts, or reports the
 * run as a bad `what`.
 */
bool scan_split_joined(struct scanner *scanner, size_t shortest, size_t *length, const char *what);

#endif
