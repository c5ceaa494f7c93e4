#include "pm4_print.h"

#include "pm4_names.h"

#include <inttypes.h>

enum {
    /* Larger numbers are masks and addresses more often than counts. */
    LARGEST_DECIMAL = 64,
    UNNAMED_WORDS_PER_LINE = 8,
    /* The rest of a register packet's first word selects special behaviour. */
    REGISTER_OFFSET_MASK = 0xffff,
};

struct printer {
    FILE *out;
    enum chip_generation generation;
};

static void print_number(FILE *out, uint32_t number)
{
    if (number <= LARGEST_DECIMAL)
        (void)fprintf(out, "%" PRIu32, number);
    else
        (void)fprintf(out, "0x%" PRIx32, number);
}

/* Returns the bits that no field accounts for. */
static uint32_t print_fields(const struct printer *printer, const struct pm4_field *field,
                             uint32_t value)
{
    const char *separator = "";

    (void)fputc('{', printer->out);
    for (; field->name; field++) {
        uint32_t bits = value & pm4_field_mask(field);
        if (!bits || !pm4_row_applies(field->generations, printer->generation))
            continue;
        (void)fprintf(printer->out, "%s%s=", separator, field->name);
        print_number(printer->out, bits >> field->low_bit);
        value &= ~bits;
        separator = " ";
    }
    (void)fputc('}', printer->out);
    return value;
}

static void print_word(const struct printer *printer, const struct pm4_word *word, uint32_t value)
{
    (void)fprintf(printer->out, "%s=", word->name);
    if (word->fields && value) {
        value = print_fields(printer, word->fields, value);
        if (!value)
            return;
        (void)fputc('|', printer->out);
    }
    print_number(printer->out, value);
}

static void print_unnamed(FILE *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        (void)fputs(i && i % UNNAMED_WORDS_PER_LINE == 0 ? "\n    " : " ", out);
        print_number(out, words[i]);
    }
}

static void print_registers(const struct printer *printer, uint32_t base, const uint32_t *body,
                            size_t count)
{
    uint64_t address = base + (uint64_t)body[0] * sizeof(*body);

    for (size_t i = 1; i < count; i++, address += sizeof(*body)) {
        const struct pm4_register *known = pm4_register_by_address(printer->generation, address);

        (void)fputs(count > 2 ? "\n    " : " ", printer->out);
        if (known) {
            print_word(printer, &known->word, body[i]);
        } else {
            (void)fprintf(printer->out, "0x%" PRIx64 "=", address);
            print_number(printer->out, body[i]);
        }
    }
}

static void print_body(const struct printer *printer, const struct pm4_packet *packet,
                       const uint32_t *body, size_t count)
{
    if (packet->register_base && count > 1 && body[0] <= REGISTER_OFFSET_MASK) {
        print_registers(printer, packet->register_base, body, count);
        return;
    }

    size_t named = 0;
    for (; named < count && named < PM4_TEXT_MAX_NAMED_WORDS && packet->words[named].name;
         named++) {
        (void)fputc(' ', printer->out);
        print_word(printer, &packet->words[named], body[named]);
    }
    print_unnamed(printer->out, body + named, count - named);
}

/* Returns how many words it printed. */
static size_t print_packet(const struct printer *printer, const uint32_t *words, size_t count)
{
    uint32_t header = words[0];
    size_t body_words = (header >> PM4_TEXT_COUNT_SHIFT & PM4_TEXT_COUNT_MASK) + 1;
    bool is_whole = header >> PM4_TEXT_TYPE_SHIFT == PM4_TEXT_TYPE_3 &&
                    body_words <= PM4_TEXT_COUNT_MASK && body_words < count;
    const struct pm4_packet *packet = pm4_packet_by_opcode(
        printer->generation, header >> PM4_TEXT_OPCODE_SHIFT & PM4_TEXT_OPCODE_MASK);

    if (!is_whole || !packet || header & PM4_TEXT_RESERVED_BITS) {
        size_t raw_words = is_whole ? 1 + body_words : 1;
        (void)fputs("words", printer->out);
        print_unnamed(printer->out, words, raw_words);
        return raw_words;
    }

    (void)fprintf(printer->out, "%s%s%s", packet->name, header & PM4_TEXT_COMPUTE ? ".compute" : "",
                  header & PM4_TEXT_PREDICATE ? ".predicated" : "");
    print_body(printer, packet, words + 1, body_words);
    return 1 + body_words;
}

void pm4_print(FILE *out, enum chip_generation generation, const uint32_t *words, size_t count)
{
    const struct printer printer = { out, generation };

    for (size_t at = 0; at < count;) {
        at += print_packet(&printer, words + at, count - at);
        (void)fputc('\n', out);
    }
}

void pm4_print_buffer(FILE *out, uint64_t address, uint64_t bytes, bool is_written, bool in_vram)
{
    (void)fprintf(out, "# %s %#" PRIx64 ", %" PRIu64 " bytes in %s\n",
                  is_written ? "writes" : "reads ", address, bytes, in_vram ? "VRAM" : "GTT");
}
