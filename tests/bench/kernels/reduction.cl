/* The sum of each 256 floats, by a tree in the LDS. */
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void reduction(__global const float *restrict values, __global float *restrict sums)
{
    __local float tree[256];
    size_t id = get_local_id(0);

    tree[id] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 128; reach; reach /= 2) {
        if (id < reach)
            tree[id] += tree[id + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        sums[get_group_id(0)] = tree[0];
}
