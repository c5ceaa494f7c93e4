/* Nothing but dependent multiply-adds: 32 in each of n turns. */
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void mad_chain(__global float4 *restrict values, uint n, float factor, float addend)
{
    size_t i = get_global_id(0);
    float4 value = values[i];

    for (uint turn = 0; turn < n; turn++) {
#pragma unroll
        for (int k = 0; k < 8; k++)
            value = value * factor + addend;
    }
    values[i] = value;
}
