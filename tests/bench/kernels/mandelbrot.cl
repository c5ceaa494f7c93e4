/* How many steps each point of an n x n picture takes to leave the circle of radius 2. */
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void mandelbrot(__global uint *restrict steps, uint n, uint most, float spacing)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    float cx = (uint)column * spacing - 2.0f, cy = (uint)row * spacing - 1.25f;
    float x = 0, y = 0;
    uint step;

    for (step = 0; step < most; step++) {
        float yy = y * y;
        if (x * x + yy > 4.0f)
            break;
        y = (x + x) * y + cy;
        x = x * x + (cx - yy);
    }
    steps[row * n + column] = step;
}
