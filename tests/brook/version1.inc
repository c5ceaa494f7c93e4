/*
 * What brcc wrote, at BROOK_KERNEL_VERSION 1, for
 *     kernel void saved(float k, float a<>, float g[], out float b<>) { b = k * a + g[instance().x]; }
 * Such files must compile and run for ever. Do not regenerate this one.
 */
#include <brook/KernelInterface.h>

#ifndef BROOK_DECLARED_saved
#define BROOK_DECLARED_saved
struct brook_call_saved : ::brook::KernelObject {
    void operator()(
        const float &brook_0 /* k */,
        const ::brook::Elements<float> &brook_1 /* a */,
        const ::brook::Elements<float> &brook_2 /* g */,
        const ::brook::Elements<float> &brook_3 /* b */);
};
extern __thread brook_call_saved saved;
#endif
#include <brook/runtime.h>

static const char *const brook_programs_saved[] = {
    "il_ps_2_0\n"
    "dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float) ; a\n"
    "dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float) ; g\n"
    "dcl_output_generic o0 ; b\n"
    "dcl_cb cb0[6]\n"
    "dcl_literal l0, 0x00000000, 0x00000000, 0x00000000, 0x00000000\n"
    "mov r0, vWinCoord0.xy00\n"
    "ftoi r1, r0\n"
    "iadd r2, r1, cb0[1]\n"
    "mov r4.x___, cb0[0].x\n"
    "sample_resource(0)_sampler(0) r12, r0.xy00\n"
    "mov r5.x___, r12.x\n"
    "mov r6.x___, l0.x\n"
    "inot r7.x___, cb0[4].x\n"
    "imax r8.x___, r2.x, l0.x\n"
    "umin r9.x___, r8.x, r7.x\n"
    "load_resource(1) r10, r9.x000\n"
    "mad_ieee r11.x___, r4.x, r5.x, r10.x\n"
    "mov r6.x___, r11.x\n"
    "mov o0.x___, r6.x\n"
    "end\n",
};
static const brook_parameter brook_parameters_saved[] = {
    { "k", BROOK_CONSTANT, 1, 4, 0, 0, 0, { 0, 0, 0, 0 } },
    { "a", BROOK_INPUT, 1, 4, 0, 0, 0, { 0, 0, 0, 0 } },
    { "g", BROOK_GATHER, 1, 4, 1, 4, 1, { 0, 0, 0, 0 } },
    { "b", BROOK_OUTPUT, 1, 4, 0, 0, 0, { 0, 0, 0, 0 } },
};
static uint32_t brook_serial_saved;
static const brook_kernel brook_description_saved = {
    1, "saved", &brook_serial_saved, 0, 6, 1,
    4, brook_parameters_saved, 1, brook_programs_saved
};

__thread brook_call_saved saved;
void brook_call_saved::operator()(
    const float &brook_0 /* k */,
    const ::brook::Elements<float> &brook_1 /* a */,
    const ::brook::Elements<float> &brook_2 /* g */,
    const ::brook::Elements<float> &brook_3 /* b */)
{
    const brook_argument brook_arguments[] = {
        { 0, &brook_0 },
        brook_1.argument,
        brook_2.argument,
        brook_3.argument,
    };
    brook_kernel_call(&brook_description_saved, brook_arguments, &next_call);
}

#include <brook/HostCode.h>

