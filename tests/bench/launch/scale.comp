#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { vec4 inputs[]; };
layout(binding = 1) writeonly buffer Output { vec4 outputs[]; };
layout(push_constant) uniform Constants { float factor; };

void main()
{
    outputs[gl_GlobalInvocationID.x] = inputs[gl_GlobalInvocationID.x] * factor;
}
