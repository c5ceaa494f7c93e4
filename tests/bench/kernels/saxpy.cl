/* y = a * x + y, four floats to a thread. */
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void saxpy(__global const float4 *restrict x, __global float4 *restrict y, float a)
{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}
