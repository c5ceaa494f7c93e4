#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

// The compiler puts this after the code, and finds it from the program counter.
const uint squares[32] = uint[](0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225,
                                256, 289, 324, 361, 400, 441, 484, 529, 576, 625, 676, 729, 784,
                                841, 900, 961);

void main()
{
    uint i = gl_GlobalInvocationID.x;
    result[i] = squares[source[i] % 32];
}
