/* Marks what the program's effects depend on, then closes the gaps. */
#include "passes.h"

#include "arena.h"

#include <errno.h>
#include <stdlib.h>

struct web {
    uint32_t parent; /* Union-find; a root is its own. */
    uint32_t variable_plus_one;
    bool is_live;
};

struct sweep {
    struct scalar_program *program;
    const definition_list *definitions;
    uint32_t *enclosing_if; /* For each instruction; 0 if there is none. */
    uint32_t *new_index;    /* Not 0 once an instruction is live. */
    struct web *webs;       /* For each definition. */
    uint32_t *pending;      /* Live instructions whose needs are not yet marked. */
    uint32_t pending_count;
    uint32_t *pending_webs;
    uint32_t pending_web_count;
};

static uint32_t web_root(struct web *webs, uint32_t web)
{
    while (webs[web].parent != web) {
        webs[web].parent = webs[webs[web].parent].parent;
        web = webs[web].parent;
    }
    return web;
}

static void mark(struct sweep *sweep, uint32_t index)
{
    if (index && !sweep->new_index[index]) {
        sweep->new_index[index] = index;
        sweep->pending[sweep->pending_count++] = index;
    }
}

static void mark_web(struct sweep *sweep, uint32_t web, uint32_t same_as)
{
    struct web *webs = sweep->webs;
    uint32_t root = web_root(webs, same_as);
    webs[web_root(webs, web)].parent = root;
    if (!webs[web].is_live) {
        webs[web].is_live = true;
        sweep->pending_webs[sweep->pending_web_count++] = web;
    }
}

static void mark_reaching_sets(struct sweep *sweep, uint32_t first)
{
    mark_web(sweep, first, first);
    while (sweep->pending_web_count) {
        uint32_t web = sweep->pending_webs[--sweep->pending_web_count];
        struct definition definition = sweep->definitions->items[web];
        if (definition.set) {
            mark(sweep, definition.set);
        } else {
            mark_web(sweep, definition.left, web);
            mark_web(sweep, definition.right, web);
        }
    }
}

static void mark_needs(struct sweep *sweep, uint32_t index)
{
    struct scalar_instruction *code = sweep->program->code;
    const struct scalar_instruction *instruction = &code[index];

    if (instruction->op != SCALAR_CONSTANT)
        mark(sweep, sweep->enclosing_if[index]);
    for (unsigned i = 0; i < SCALAR_MAX_OPERANDS; i++)
        mark(sweep, instruction->operands[i]);

    if (scalar_ops[instruction->op].class == SCALAR_CONTROL)
        mark(sweep, instruction->object);
    else if (instruction->op == SCALAR_GET)
        mark_reaching_sets(sweep, (uint32_t)instruction->immediate);
    else if (instruction->op == SCALAR_PART)
        code[instruction->operands[0]].lanes |= (uint8_t)(1U << instruction->immediate);
}

/* Whether control would arrive at the same place without this BREAK. */
static bool break_is_idle(const struct scalar_instruction *code, uint32_t index)
{
    for (uint32_t next = index + 1;; next++) {
        if (code[next].op == SCALAR_ELSE)
            next = code[next].object;
        if (code[next].op != SCALAR_END || code[code[next].object].op == SCALAR_LOOP)
            return false;
        if (code[next].object == code[index].object)
            return true;
    }
}

static bool is_root(const struct scalar_instruction *code, uint32_t index)
{
    enum scalar_op op = code[index].op;
    if (op == SCALAR_BREAK)
        return !break_is_idle(code, index);
    return op == SCALAR_LOOP || (scalar_ops[op].class == SCALAR_EFFECT && op != SCALAR_SET);
}

static void mark_program(struct sweep *sweep)
{
    struct scalar_instruction *code = sweep->program->code;
    uint32_t current_if = 0;

    for (uint32_t i = 0; i < sweep->definitions->count; i++)
        sweep->webs[i].parent = i;

    for (uint32_t i = 1; i < sweep->program->length; i++) {
        sweep->enclosing_if[i] = current_if;
        if (code[i].op == SCALAR_IF)
            current_if = i;
        else if (code[i].op == SCALAR_END && code[i].object == current_if)
            current_if = sweep->enclosing_if[current_if];
        else if (code[i].op == SCALAR_LOAD || code[i].op == SCALAR_FETCH)
            code[i].lanes = 0; /* Each live PART puts its own back. */

        if (is_root(code, i))
            mark(sweep, i);
    }
    while (sweep->pending_count)
        mark_needs(sweep, sweep->pending[--sweep->pending_count]);
}

static void rename_variable(struct sweep *sweep, struct scalar_instruction *instruction,
                            uint8_t *types, uint32_t *count)
{
    struct web *web = &sweep->webs[web_root(sweep->webs, (uint32_t)instruction->immediate)];
    if (!web->variable_plus_one) {
        types[*count] = sweep->program->variable_types[instruction->object];
        web->variable_plus_one = ++*count;
    }
    instruction->object = web->variable_plus_one - 1;
    instruction->immediate = 0;
}

static void compact(struct sweep *sweep, uint8_t *types, bool *progress)
{
    struct scalar_program *program = sweep->program;
    uint32_t length = 1;
    uint32_t variable_count = 0;

    for (uint32_t i = 1; i < program->length; i++) {
        if (sweep->new_index[i])
            sweep->new_index[i] = length++;
        else if (scalar_ops[program->code[i].op].class == SCALAR_CONTROL)
            *progress = true;
    }
    for (uint32_t i = 1; i < program->length; i++) {
        struct scalar_instruction instruction = program->code[i];
        if (!sweep->new_index[i])
            continue;

        for (unsigned k = 0; k < SCALAR_MAX_OPERANDS; k++)
            instruction.operands[k] = sweep->new_index[instruction.operands[k]];
        if (scalar_ops[instruction.op].class == SCALAR_CONTROL)
            instruction.object = sweep->new_index[instruction.object];
        else if (instruction.op == SCALAR_GET || instruction.op == SCALAR_SET)
            rename_variable(sweep, &instruction, types, &variable_count);
        program->code[sweep->new_index[i]] = instruction;
    }

    free(program->variable_types);
    program->variable_types = types;
    program->variable_count = variable_count;
    program->length = length;
}

int scalar_sweep(struct scalar_program *program, const definition_list *definitions, bool *progress)
{
    struct arena arena = { 0 };
    size_t web_count = (size_t)definitions->count + 1;
    struct sweep sweep = {
        .program = program,
        .definitions = definitions,
        .enclosing_if = ARENA_NEW(&arena, uint32_t, program->length),
        .new_index = ARENA_NEW(&arena, uint32_t, program->length),
        .webs = ARENA_NEW(&arena, struct web, web_count),
        .pending = ARENA_NEW(&arena, uint32_t, program->length),
        .pending_webs = ARENA_NEW(&arena, uint32_t, web_count),
    };
    bool has_memory =
        sweep.enclosing_if && sweep.new_index && sweep.webs && sweep.pending && sweep.pending_webs;
    uint8_t *types = has_memory ? malloc(web_count) : NULL;
    int error = types ? 0 : -ENOMEM;

    if (types) {
        mark_program(&sweep);
        compact(&sweep, types, progress);
    }
    arena_release(&arena);
    return error;
}
