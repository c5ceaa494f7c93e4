/* The flags of AMD's brcc, and a few more. */
#ifndef BRCC_COMMAND_LINE_H
#define BRCC_COMMAND_LINE_H

#include "compilation.h"

struct command_line {
    enum {
        ACTION_WRITE_FILES,
        ACTION_PRINT_IL,
        ACTION_HELP,
        ACTION_VERSION,
    } action;
    struct options options;
    const char *input;
    const char *prefix; /* Of the output files' paths. */
    const char *only_kernel;
    bool is_header; /* The input is a .brh. */
    bool keeps_il;
    bool omits_address_variant;
    bool is_verbose;
};

void command_line_parse(struct compilation *c, int argc, char **argv, struct command_line *line);
void command_line_print_version(void);
void command_line_print_help(void);

#endif
