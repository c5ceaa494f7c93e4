#include "numbers.h"

#include "mnemonics.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_NUMBER = 400, /* "%f" prints a double in 317 characters. */
    HEX_PREFIX = 2,
    FULL_HEX = HEX_PREFIX + 8,
};

#define SIGN_BIT UINT32_C(0x80000000)

static bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

/* Where the digits that start at `from` end. */
static size_t pass_digits(const struct scanner *scanner, size_t from, bool (*is_valid)(char))
{
    while (from < LONGEST_NUMBER && is_valid(scan_peek(scanner, from)))
        from++;
    return from;
}

/* The length of a decimal number without its `f`; 0 if there is none. */
static size_t measure_decimal(const struct scanner *scanner, bool *is_float)
{
    size_t length = pass_digits(scanner, 0, is_digit);

    if (scan_peek(scanner, length) == '.' && (length || is_digit(scan_peek(scanner, 1)))) {
        length = pass_digits(scanner, length + 1, is_digit);
        *is_float = true;
    }
    if (length && scan_peek(scanner, length) == 'e') {
        char sign = scan_peek(scanner, length + 1);
        size_t exponent = length + 1 + (sign == '+' || sign == '-');
        if (is_digit(scan_peek(scanner, exponent))) {
            length = pass_digits(scanner, exponent, is_digit);
            *is_float = true;
        }
    }
    return length;
}

/* A statement that is joined to eight digits may well start with a letter from a to f. */
static size_t measure_hex(const struct scanner *scanner)
{
    size_t length = pass_digits(scanner, HEX_PREFIX, is_hex_digit);
    return length > FULL_HEX && il_mnemonic_find(scanner->at + FULL_HEX, scanner->end) ? FULL_HEX
                                                                                       : length;
}

static bool convert_float(struct scanner *scanner, const char *text, uint32_t *bits)
{
    /* The host program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        scan_report_no_memory(scanner);
        return false;
    }
    float value = strtof_l(text, NULL, plain);
    freelocale(plain);

    *bits = float_bits(value);
    return !isinf(value) || MISTAKE(scanner, scanner->at, "this number is too large for a float");
}

static bool convert_integer(struct scanner *scanner, const char *text, int base, uint64_t most,
                            uint32_t *bits)
{
    unsigned long long value = strtoull(text, NULL, base);
    *bits = (uint32_t)value;
    return value <= most || MISTAKE(scanner, scanner->at, "this number does not fit in 32 bits");
}

bool scan_number(struct scanner *scanner, struct number *number)
{
    bool negative = scan_accept(scanner, '-');
    if (!negative)
        scan_accept(scanner, '+');
    struct scanner before = *scanner;
    scan_blanks(scanner);

    *number = (struct number){ 0 };
    bool is_hex = scan_peek(scanner, 0) == '0' && scan_peek(scanner, 1) == 'x' &&
                  is_hex_digit(scan_peek(scanner, HEX_PREFIX));
    size_t length = is_hex ? measure_hex(scanner) : measure_decimal(scanner, &number->is_float);
    if (!length) {
        *scanner = before;
        return EXPECTED(scanner, "a number");
    }

    size_t shortest = is_hex ? HEX_PREFIX + 1 : length;
    length += number->is_float && scan_peek(scanner, length) == 'f';
    if (length >= LONGEST_NUMBER)
        return MISTAKE(scanner, scanner->at, "this number has too many digits");
    if (is_alphanumeric(scan_peek(scanner, length)) &&
        !scan_split_joined(scanner, shortest, &length, "number"))
        return false;

    char text[LONGEST_NUMBER];
    memcpy(text, scanner->at, length);
    text[length] = '\0';
    uint64_t most = negative ? SIGN_BIT : UINT32_MAX;
    if (number->is_float ? !convert_float(scanner, text, &number->bits)
                         : !convert_integer(scanner, text, is_hex ? 16 : 10, most, &number->bits))
        return false;

    if (negative)
        number->bits = number->is_float ? number->bits ^ SIGN_BIT : 0 - number->bits;
    scanner->at += length;
    return true;
}

bool scan_integer(struct scanner *scanner, uint32_t *value)
{
    const char *start = scan_next(scanner);
    struct number number;

    if (!scan_number(scanner, &number))
        return false;
    *value = number.bits;
    return !number.is_float || MISTAKE(scanner, start, "expected an integer");
}

bool scan_count(struct scanner *scanner, const char *what, uint32_t least, uint32_t most,
                uint32_t *value)
{
    const char *start = scan_next(scanner);

    if (!scan_integer(scanner, value))
        return false;
    if (*start == '-' || *value < least)
        return MISTAKE(scanner, start, "%s must be at least %u", what, least);
    return *value <= most || PAST_LIMIT(scanner, start, "%s is past the limit of %u", what, most);
}

bool scan_real(struct scanner *scanner, float *value)
{
    struct number number;

    if (!scan_number(scanner, &number))
        return false;
    *value = number.is_float ? float_from_bits(number.bits) : (float)(int32_t)number.bits;
    return true;
}
