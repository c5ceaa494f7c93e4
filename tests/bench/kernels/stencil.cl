/* One five-point Jacobi step on n x n floats. The source has a border of one point. */
__kernel __attribute__((reqd_work_group_size(64, 4, 1)))
void stencil(__global const float *restrict source, __global float *restrict result, uint n)
{
    size_t x = get_global_id(0), y = get_global_id(1), pitch = n + 2;
    __global const float *point = source + (y + 1) * pitch + x + 1;
    float around = (*(point - pitch) + point[pitch]) + (point[-1] + point[1]);

    result[y * n + x] = around * 0.125f + *point * 0.5f;
}
