/* Thread ids, the pixel's position, and interpolants. */
#include "lowering.h"

enum corner {
    UPPER_LEFT,
    LOWER_LEFT,
    LOWER_RIGHT,
    CORNER_COUNT
};

scalar_value lower_input(struct lowering *lowering, enum scalar_op op, uint32_t immediate)
{
    struct scalar_instruction input = { (uint8_t)op, SCALAR_I32, .immediate = immediate };
    return scalar_emit(&lowering->builder, input);
}

scalar_value lower_binding_word(struct lowering *lowering, uint32_t slot,
                                enum abi_binding_word word)
{
    struct scalar_instruction input = { SCALAR_BINDING_WORD, SCALAR_I32, .object = slot,
                                        .immediate = word };
    return scalar_emit(&lowering->builder, input);
}

static scalar_value launch_word(struct lowering *lowering, uint32_t word)
{
    return lower_input(lowering, SCALAR_LAUNCH_WORD, word);
}

scalar_value lower_position(struct lowering *lowering, unsigned axis)
{
    scalar_value pixel = lower_input(lowering, SCALAR_PIXEL, axis);
    return OP2(ADD, pixel, launch_word(lowering, ABI_LAUNCH_ORIGIN_X + axis));
}

static scalar_value centre_of(struct lowering *lowering, scalar_value coordinate)
{
    return OP2(FADD, OP1(UNSIGNED_TO_FLOAT, coordinate), FLOAT(0.5F));
}

static scalar_value local_id(struct lowering *lowering, unsigned axis)
{
    return lowering->program->group_size[axis] == 1 ? INT(0)
                                                    : lower_input(lowering, SCALAR_LOCAL_ID, axis);
}

static scalar_value flat_group_id(struct lowering *lowering)
{
    scalar_value id = lower_input(lowering, SCALAR_GROUP_ID, 2);
    for (unsigned axis = 2; axis-- > 0;) {
        id = OP2(MUL, id, launch_word(lowering, ABI_LAUNCH_SIZE_X + axis));
        id = OP2(ADD, id, lower_input(lowering, SCALAR_GROUP_ID, axis));
    }
    return id;
}

static scalar_value flat_thread_id(struct lowering *lowering)
{
    const uint32_t *size = lowering->program->group_size;
    scalar_value first = OP2(MUL, flat_group_id(lowering), INT(size[0] * size[1] * size[2]));
    return OP2(ADD, first, lower_input(lowering, SCALAR_LOCAL_FLAT_ID, 0));
}

static scalar_value id_on_axis(struct lowering *lowering, enum il_system_value which, unsigned axis)
{
    if (which == IL_SYSTEM_THREAD_IN_GROUP)
        return local_id(lowering, axis);

    scalar_value group = lower_input(lowering, SCALAR_GROUP_ID, axis);
    if (which == IL_SYSTEM_GROUP)
        return group;

    scalar_value first = OP2(MUL, group, INT(lowering->program->group_size[axis]));
    return OP2(ADD, first, local_id(lowering, axis));
}

static scalar_value object_index(struct lowering *lowering)
{
    scalar_value row = lower_input(lowering, SCALAR_PIXEL, 1);
    scalar_value first = OP2(MUL, row, launch_word(lowering, ABI_LAUNCH_SIZE_X));
    return OP2(ADD, first, lower_input(lowering, SCALAR_PIXEL, 0));
}

struct vector lower_system_value(struct lowering *lowering, enum il_system_value which)
{
    struct vector value = broadcast(INT(0));

    switch (which) {
    case IL_SYSTEM_POSITION:
        for (unsigned axis = 0; axis < 2; axis++)
            value.lanes[axis] = centre_of(lowering, lower_position(lowering, axis));
        value.lanes[IL_SELECT_W] = FLOAT(1);
        return value;
    case IL_SYSTEM_OBJECT_INDEX:
        return broadcast(object_index(lowering));
    case IL_SYSTEM_FLAT_THREAD_IN_GROUP:
        return broadcast(lower_input(lowering, SCALAR_LOCAL_FLAT_ID, 0));
    case IL_SYSTEM_FLAT_GROUP:
        return broadcast(flat_group_id(lowering));
    case IL_SYSTEM_FLAT_THREAD:
        return broadcast(flat_thread_id(lowering));
    case IL_SYSTEM_TIMER: {
        scalar_value time = scalar_emit(
            &lowering->builder, (struct scalar_instruction){ SCALAR_CLOCK, .type = SCALAR_I64 });
        value.lanes[IL_SELECT_X] = OP1(LOW, time);
        value.lanes[IL_SELECT_Y] = OP1(HIGH, time);
        return value;
    }
    default:
        for (unsigned axis = 0; axis < 3; axis++)
            value.lanes[axis] = id_on_axis(lowering, which, axis);
        return value;
    }
}

/* How far across the domain the pixel's centre lies. */
static scalar_value domain_fraction(struct lowering *lowering, unsigned axis)
{
    scalar_value centre = centre_of(lowering, lower_input(lowering, SCALAR_PIXEL, axis));
    scalar_value size = launch_word(lowering, ABI_LAUNCH_SIZE_X + axis);
    return OP2(FDIV, centre, OP1(UNSIGNED_TO_FLOAT, size));
}

struct vector lower_interpolant(struct lowering *lowering, uint32_t number)
{
    struct vector corners[CORNER_COUNT];
    for (uint32_t corner = 0; corner < CORNER_COUNT; corner++) {
        struct il_operand constant = {
            .file = IL_FILE_CONSTANTS,
            .number = lowering->source->interpolant_slot,
            .offset = number * CORNER_COUNT + corner,
        };
        corners[corner] = lower_read(lowering, &constant, IL_ALL_LANES);
    }

    scalar_value across = domain_fraction(lowering, 0);
    scalar_value down = domain_fraction(lowering, 1);
    struct vector value;
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        scalar_value upper_left = AS(F32, corners[UPPER_LEFT].lanes[lane]);
        scalar_value lower_left = AS(F32, corners[LOWER_LEFT].lanes[lane]);
        scalar_value lower_right = AS(F32, corners[LOWER_RIGHT].lanes[lane]);
        scalar_value top = OP3(FMAD, OP2(FSUB, lower_right, lower_left), across, upper_left);
        value.lanes[lane] = OP3(FMAD, OP2(FSUB, lower_left, upper_left), down, top);
    }
    return value;
}
