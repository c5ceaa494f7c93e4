/* C = transpose(A) * B, for n x n doubles. Each thread keeps a 4 x 4 tile of C. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel __attribute__((reqd_work_group_size(8, 8, 1)))
void dgemm(__global const double4 *restrict a, __global const double4 *restrict b,
           __global double4 *restrict c, uint n)
{
    size_t x = get_global_id(0), y = get_global_id(1), runs = n / 4;
    double4 c0 = 0, c1 = 0, c2 = 0, c3 = 0;

    for (uint k = 0; k < n; k++) {
        double4 from_a = a[k * runs + y], from_b = b[k * runs + x];
        c0 += from_a.s0 * from_b;
        c1 += from_a.s1 * from_b;
        c2 += from_a.s2 * from_b;
        c3 += from_a.s3 * from_b;
    }
    c += y * n + x;
    c[0 * runs] = c0;
    c[1 * runs] = c1;
    c[2 * runs] = c2;
    c[3 * runs] = c3;
}
