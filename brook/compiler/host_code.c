/*
 * Copies host code, and turns its stream declarations into C++:
 *
 *     float a<rows, columns>;    ::brook::Stream<float> a(::brook::extents(rows, columns));
 *
 * This reads the text as written, since only the C++ compiler knows which conditionals hold.
 */
#include "cpp_writer.h"

#include "lexer.h"

struct copier {
    struct compilation *c;
    struct text *out;
    const char *copied; /* The text before this has been dealt with. */
    struct lexer lexer;
    struct token token;
    struct token previous;
};

/* What stands ahead of the names in a declaration. */
struct specifiers {
    const char *at;
    const char *end;
    const char *storage;
    const char *element;
    bool is_iterator;
};

static const char *const storage_words[] = { "static", "extern", "const", NULL };
static const char *const role_words[] = { "iter", "out", NULL };

static void copy_up_to(struct copier *w, const char *at)
{
    if (at > w->copied) {
        text_append(w->c, w->out, w->copied, (size_t)(at - w->copied));
        w->copied = at;
    }
}

/* Only the line ends of the old text stay. */
static void replace(struct copier *w, const char *at, const char *end, const char *replacement)
{
    copy_up_to(w, at);
    text_put(w->c, w->out, replacement);
    for (; w->copied < end; w->copied++) {
        if (*w->copied == '\n')
            text_put(w->c, w->out, "\n");
    }
}

static bool is_directive(struct token token)
{
    return token.starts_line && token_is(token, "#");
}

static void advance(struct copier *w)
{
    w->previous = w->token;
    w->token = lexer_next(&w->lexer);
}

static bool accept(struct copier *w, const char *spelling)
{
    bool is_there = token_is(w->token, spelling);
    if (is_there)
        advance(w);
    return is_there;
}

/* Returns where the directive ends. */
static const char *skip_directive(struct copier *w)
{
    while (!lexer_at_line_end(&w->lexer))
        lexer_next(&w->lexer);
    const char *end = w->lexer.next;
    advance(w);
    return end;
}

/* Directives within a kernel stay: the rest of the file may depend on them. */
static void remove_kernel(struct copier *w, const struct edit *edit)
{
    const char *at = edit->at;
    while (w->token.kind != TOKEN_END && w->token.at < edit->end) {
        if (is_directive(w->token)) {
            replace(w, at, w->token.at, "");
            at = skip_directive(w);
        } else {
            advance(w);
        }
    }
    replace(w, at, edit->end, "");
}

/* Whether `word name<` could be anything but a stream in C++. */
static bool is_plain_word(struct token token)
{
    static const char *const keywords[] = {
        "return", "else",   "do",    "case",   "new",       "delete",   "throw",    "class",
        "struct", "union",  "enum",  "friend", "typedef",   "typename", "using",    "template",
        "void",   "sizeof", "const", "static", "volatile",  "operator", "extern",   "public",
        "and",    "or",     "not",   "xor",    "co_return", "co_yield", "co_await", NULL,
    };
    return token.kind == TOKEN_WORD && !token_is_any(token, keywords);
}

static const char *read_element_type(struct copier *w)
{
    bool is_unsigned = accept(w, "unsigned");
    bool has_sign = is_unsigned || accept(w, "signed");
    if (!has_sign)
        accept(w, "struct");
    const struct type *type = w->token.name->type;
    if (has_sign && !type)
        return is_unsigned ? "uint" : "int";
    if (!is_plain_word(w->token))
        return NULL;

    const char *name = w->token.name->text;
    advance(w);
    if (token_is(w->previous, "short"))
        accept(w, "int");
    return is_unsigned ? unsigned_twin(type)->spelling : name;
}

static bool read_specifiers(struct copier *w, struct specifiers *s)
{
    *s = (struct specifiers){ .at = w->token.at, .storage = "" };
    if (token_is_any(w->token, storage_words)) {
        s->storage = w->token.name->text;
        advance(w);
    }
    if (token_is_any(w->token, role_words)) {
        s->is_iterator = token_is(w->token, "iter");
        advance(w);
    }
    s->element = read_element_type(w);
    s->end = w->previous.end;
    return s->element != NULL;
}

static bool ends_declarator(struct token token)
{
    static const char *const enders[] = { ";", ",", ")", "=", NULL };
    return token_is_any(token, enders);
}

/* A word, then a name. Every search stops at these, which keeps the whole linear. */
static bool starts_declaration(const struct copier *w)
{
    static const char *const start_types[] = { "unsigned", "signed", "short", "long", NULL };
    return is_plain_word(w->previous) && is_plain_word(w->token) &&
           !(token_is_any(w->previous, start_types) && w->token.name->type);
}

/* Looks ahead for `name<...>`, and gives the closing bracket. */
static bool sees_stream(struct copier look, struct token *close)
{
    static const char *const outsiders[] = { ";", "{", "}", "#", "", NULL };
    if (!is_plain_word(look.token) || look.token.name->type)
        return false;
    advance(&look);
    if (!accept(&look, "<"))
        return false;

    for (long depth = 0; depth > 0 || !token_is(look.token, ">"); advance(&look)) {
        depth += token_is(look.token, "(") || token_is(look.token, "[");
        depth -= token_is(look.token, ")") || token_is(look.token, "]");
        if (depth < 0 || depth > MAX_NESTING || starts_declaration(&look) ||
            token_is_any(look.token, outsiders))
            return false;
        if (depth == 0 && token_is(look.token, "<"))
            return false;
    }
    *close = look.token;
    advance(&look);
    return ends_declarator(look.token);
}

static void rewrite_extents(struct copier *w, const struct specifiers *s, struct token close)
{
    advance(w);
    struct token open = w->token;
    advance(w);
    bool is_empty = w->token.at == close.at;
    while (w->previous.at != close.at)
        advance(w);
    if (is_empty) {
        replace(w, open.at, close.end, "");
        return;
    }

    replace(w, open.at, open.end, "(::brook::extents(");
    if (!s->is_iterator) {
        replace(w, close.at, close.end, "))");
        return;
    }
    if (!accept(w, "=") || !accept(w, "iter") || !token_is(w->token, "("))
        fail(w->c, close.at, "an iterator stream needs '= iter(first, end)'");
    /* The bounds and their closing parenthesis become the rest of the constructor's arguments. */
    replace(w, close.at, w->token.end, "), ");
}

/* Moves past the comma that ends a declarator, if one does. */
static bool find_next_declarator(struct copier *w)
{
    static const char *const openers[] = { "(", "[", "{", NULL };
    static const char *const closers[] = { ")", "]", "}", NULL };
    for (long depth = 0; w->token.kind != TOKEN_END && !is_directive(w->token); advance(w)) {
        if (token_is(w->token, ";") || (depth == 0 && token_is_any(w->token, closers)) ||
            starts_declaration(w))
            return false;
        if (depth == 0 && accept(w, ","))
            return true;
        depth += token_is_any(w->token, openers);
        depth -= token_is_any(w->token, closers);
    }
    return false;
}

/* Whether a declarator follows a comma, rather than the next parameter of a function. */
static bool sees_declarator(struct copier look)
{
    if (!is_plain_word(look.token))
        return token_is(look.token, "*");
    advance(&look);
    return look.token.kind != TOKEN_WORD && !token_is(look.token, "*") &&
           !token_is(look.token, "&");
}

static const char *spell_type(struct copier *w, const struct specifiers *s, bool is_stream)
{
    const char *blank = *s->storage ? " " : "";
    return formatted(w->c, is_stream ? "%s%s::brook::Stream<%s>" : "%s%s%s", s->storage, blank,
                     s->element);
}

/* Where streams and ordinary variables alternate, the last comma starts a new declaration. */
static void split_declaration(struct copier *w, const struct specifiers *s, bool is_stream)
{
    replace(w, w->previous.at, w->previous.end,
            formatted(w->c, "; %s ", spell_type(w, s, is_stream)));
}

/* For `float x, a<10>;`. Stops at a function, whose body may be long and hold streams itself. */
static bool skip_to_stream(struct copier *w, struct token *close)
{
    do {
        while (token_is(w->token, "*"))
            advance(w);
        if (!is_plain_word(w->token))
            return false;
        advance(w);
        if (!ends_declarator(w->token) && !token_is(w->token, "["))
            return false;
    } while (find_next_declarator(w) && !sees_stream(*w, close));
    return token_is(w->previous, ",") && sees_stream(*w, close);
}

/* Rewrites the declaration that starts here, if it declares a stream. */
static bool rewrite_declaration(struct copier *w)
{
    static const char *const statement_ends[] = { ";", "{", "}", "#", NULL };
    struct copier look = *w;
    struct specifiers s;
    struct token close;
    if (!read_specifiers(&look, &s))
        return false;
    if (sees_stream(look, &close))
        replace(&look, s.at, s.end, spell_type(w, &s, true));
    else if (token_is_any(w->previous, statement_ends) && skip_to_stream(&look, &close))
        split_declaration(&look, &s, true);
    else
        return false;

    *w = look;
    for (bool is_stream = true;;) {
        if (is_stream)
            rewrite_extents(w, &s, close);
        if (!find_next_declarator(w) || !sees_declarator(*w))
            return true;
        if (sees_stream(*w, &close) != is_stream) {
            is_stream = !is_stream;
            split_declaration(w, &s, is_stream);
        }
    }
}

/* `unsigned int4` is Brook+, but not C++. */
static void rewrite_token(struct copier *w)
{
    advance(w);
    const struct type *type = w->token.name->type;
    if (token_is(w->previous, "unsigned") && type && type->width > 1) {
        replace(w, w->previous.at, w->token.end, unsigned_twin(type)->spelling);
        advance(w);
    }
}

void write_host_code(struct compilation *c, const struct unit *unit, struct text *out)
{
    const struct source *source = unit->source;
    struct copier w = { c, out, source->text, lexer_start(c, source->text), { 0 }, { 0 } };
    w.token = (struct token){ .name = intern(c, ";") };
    advance(&w);

    for (const struct edit *edit = unit->edits; edit || w.token.kind != TOKEN_END;) {
        if (edit && edit->at <= w.token.at) {
            if (edit->kind == EDIT_REMOVE_KERNEL)
                remove_kernel(&w, edit);
            else
                replace(&w, edit->at, edit->end, "extern \"C\" ");
            edit = edit->next;
        } else if (is_directive(w.token)) {
            skip_directive(&w);
        } else if (w.token.kind != TOKEN_WORD || !rewrite_declaration(&w)) {
            rewrite_token(&w);
        }
    }
    copy_up_to(&w, source->text + source->length);
    text_put(c, out, "\n");
}
