/* C = transpose(A) * B, for n x n floats. Each thread keeps an 8 x 8 tile of C. */
__kernel __attribute__((reqd_work_group_size(8, 8, 1)))
void sgemm(__global const float8 *restrict a, __global const float8 *restrict b,
           __global float8 *restrict c, uint n)
{
    size_t x = get_global_id(0), y = get_global_id(1), runs = n / 8;
    float8 c0 = 0, c1 = 0, c2 = 0, c3 = 0, c4 = 0, c5 = 0, c6 = 0, c7 = 0;

    for (uint k = 0; k < n; k++) {
        float8 from_a = a[k * runs + y], from_b = b[k * runs + x];
        c0 += from_a.s0 * from_b;
        c1 += from_a.s1 * from_b;
        c2 += from_a.s2 * from_b;
        c3 += from_a.s3 * from_b;
        c4 += from_a.s4 * from_b;
        c5 += from_a.s5 * from_b;
        c6 += from_a.s6 * from_b;
        c7 += from_a.s7 * from_b;
    }
    c += y * n + x;
    c[0 * runs] = c0;
    c[1 * runs] = c1;
    c[2 * runs] = c2;
    c[3 * runs] = c3;
    c[4 * runs] = c4;
    c[5 * runs] = c5;
    c[6 * runs] = c6;
    c[7 * runs] = c7;
}
