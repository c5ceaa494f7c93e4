#include "runner.h"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 16,
    NAME_SIZE = 256,
};

static struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffers[BENCH_MAX_BUFFERS];
    size_t group_size[2];
    size_t threads[2];
    struct bench_launch launch;
} state;

static void check(cl_int result)
{
    if (result != CL_SUCCESS)
        errx(EXIT_FAILURE, "OpenCL: error %d", result);
}

static cl_device_id find_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;

    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[NAME_SIZE];
        cl_device_id device;
        check(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof(name), name, NULL));
        if (strcmp(name, "Portable Computing Language") == 0) {
            check(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL));
            return device;
        }
    }
    errx(EXIT_FAILURE, "PoCL is not installed; `make setup` installs it");
}

static void build(const struct bench_kernel *kernel, cl_device_id device)
{
    char *text = bench_read_source(kernel, "cl");
    cl_int result;

    if (!text)
        err(EXIT_FAILURE, "%s.cl", kernel->name);
    state.program =
        clCreateProgramWithSource(state.context, 1, (const char **)&text, NULL, &result);
    check(result);
    /* The same freedoms as IL has. */
    check(clBuildProgram(state.program, 1, &device, "-cl-mad-enable -cl-denorms-are-zero", NULL,
                         NULL));
    state.kernel = clCreateKernel(state.program, kernel->name, &result);
    check(result);
    free(text);
}

static cl_mem make_buffer(const struct bench_kernel *kernel, uint32_t index, size_t bytes)
{
    cl_int result;
    cl_mem buffer = clCreateBuffer(state.context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    check(result);

    void *memory = clEnqueueMapBuffer(state.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL,
                                      NULL, &result);
    check(result);
    bench_fill(kernel, index, memory, bytes);
    check(clEnqueueUnmapMemObject(state.queue, buffer, memory, 0, NULL, NULL));
    return buffer;
}

static void open_kernel(const struct bench_kernel *kernel, const struct bench_launch *launch)
{
    cl_device_id device = find_device();
    cl_int result;

    state.context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    check(result);
    state.queue = clCreateCommandQueueWithProperties(state.context, device, NULL, &result);
    check(result);
    build(kernel, device);

    state.launch = *launch;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        state.buffers[i] = make_buffer(kernel, i, launch->buffer_bytes[i]);
        check(clSetKernelArg(state.kernel, i, sizeof(cl_mem), &state.buffers[i]));
    }
    for (uint32_t i = 0; i < launch->constant_count; i++)
        check(clSetKernelArg(state.kernel, launch->buffer_count + i, sizeof(uint32_t),
                             &launch->constants[i]));
    for (size_t axis = 0; axis < 2; axis++) {
        state.group_size[axis] = kernel->group_size[axis];
        state.threads[axis] = state.group_size[axis] * launch->groups[axis];
    }
}

static void run(void)
{
    check(clEnqueueNDRangeKernel(state.queue, state.kernel, 2, NULL, state.threads,
                                 state.group_size, 0, NULL, NULL));
    check(clFinish(state.queue));
}

static void read_result(void *result)
{
    uint32_t last = state.launch.buffer_count - 1;

    check(clEnqueueReadBuffer(state.queue, state.buffers[last], CL_TRUE, 0,
                              state.launch.buffer_bytes[last], result, 0, NULL, NULL));
}

static void close_kernel(void)
{
    for (uint32_t i = 0; i < state.launch.buffer_count; i++)
        check(clReleaseMemObject(state.buffers[i]));
    check(clReleaseKernel(state.kernel));
    check(clReleaseProgram(state.program));
    check(clReleaseCommandQueue(state.queue));
    check(clReleaseContext(state.context));
}

const struct runner pocl_runner = { open_kernel, run, read_result, close_kernel };
