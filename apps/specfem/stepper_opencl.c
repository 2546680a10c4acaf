/* The mesh and the fields stay on the device. A step sends it a force and gets a sample back. */
#include "stepper.h"

#include "support.h"
#include "tuned.h"

#include <stdlib.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };
enum { IBOOL = PROPERTIES, INVERSE_MASS, DISPL, VELOC, ACCEL, BUFFERS };

typedef struct {
    Stepper base;
    const Block *block;
    Fields fields;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffers[BUFFERS];
    newmark_predict_state *predict;
    sem_elastic_state *forces;
    newmark_correct_state *correct;
} Accelerator;

static void check(cl_int error, const char *action)
{
    if (error)
        fail("cannot %s (OpenCL error %d)", action, error);
}

/* Devices are counted through all platforms, as whet counts them. */
static cl_device_id find_device(cl_uint number)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0, seen = 0;
    check(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), "find an OpenCL platform");
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && seen < MOST_DEVICES; i++) {
        cl_uint more = 0;
        if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - seen, devices + seen,
                            &more))
            seen += more;
    }
    if (number >= seen || number >= MOST_DEVICES)
        fail("there is no OpenCL device %u; `whet targets` lists those that there are", number);
    return devices[number];
}

static size_t field_bytes(const Block *block)
{
    return 3 * (size_t)block->nglob * sizeof(float);
}

static void upload(Accelerator *self, int buffer, void *values, size_t bytes)
{
    cl_int error = 0;
    self->buffers[buffer] = clCreateBuffer(self->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                           bytes, values, &error);
    check(error, "put the mesh on the device");
}

static void start_download(Accelerator *self, int buffer, int64_t node, void *to, size_t bytes)
{
    check(clEnqueueReadBuffer(self->queue, self->buffers[buffer], CL_FALSE,
                              3 * (size_t)node * sizeof(float), bytes, to, 0, NULL, NULL),
          "read from the device");
}

static void advance(Stepper *stepper, Step *steps, int count)
{
    Accelerator *self = (Accelerator *)stepper;
    const Block *block = self->block;
    const cl_mem *buffers = self->buffers;
    for (Step *step = steps; step < steps + count; step++) {
        stepper_check(newmark_predict_enqueue(self->predict, block->nglob, block->dt,
                                              buffers[DISPL], buffers[VELOC], buffers[ACCEL]));
        check(clEnqueueWriteBuffer(self->queue, buffers[ACCEL], CL_FALSE,
                                   (size_t)block->source * sizeof step->force, sizeof step->force,
                                   step->force, 0, NULL, NULL),
              "write to the device");
        stepper_check(sem_elastic_enqueue(self->forces, block->nspec, block->nglob, buffers[IBOOL],
                                          EACH_PROPERTY(buffers), buffers[DISPL], buffers[ACCEL]));
        stepper_check(newmark_correct_enqueue(self->correct, block->nglob, block->dt,
                                              buffers[INVERSE_MASS], buffers[VELOC],
                                              buffers[ACCEL]));
        start_download(self, DISPL, block->receiver, step->recorded, sizeof step->recorded);
    }
    check(clFinish(self->queue), "finish the steps");
}

static void fetch(Stepper *stepper)
{
    Accelerator *self = (Accelerator *)stepper;
    start_download(self, DISPL, 0, self->fields.displ, field_bytes(self->block));
    start_download(self, VELOC, 0, self->fields.veloc, field_bytes(self->block));
    start_download(self, ACCEL, 0, self->fields.accel, field_bytes(self->block));
    check(clFinish(self->queue), "read from the device");
}

static void close_accelerator(Stepper *stepper)
{
    Accelerator *self = (Accelerator *)stepper;
    newmark_predict_close(self->predict);
    sem_elastic_close(self->forces);
    newmark_correct_close(self->correct);
    for (int i = 0; i < BUFFERS; i++)
        clReleaseMemObject(self->buffers[i]);
    clReleaseCommandQueue(self->queue);
    clReleaseContext(self->context);
    free(self);
}

Stepper *stepper_tuned(const Block *block, Fields fields)
{
    Accelerator *self = allocate(1, sizeof *self);
    *self = (Accelerator){
        .base = {"", advance, fetch, close_accelerator}, .block = block, .fields = fields};
    cl_device_id device = find_device(OPENCL_DEVICE);
    cl_int error =
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof self->base.place, self->base.place, NULL);
    check(error, "name the device");
    self->context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "open the device");
    self->queue = clCreateCommandQueue(self->context, device, 0, &error);
    check(error, "open the device");
    stepper_check(newmark_predict_open(&self->predict, self->queue));
    stepper_check(sem_elastic_open(&self->forces, self->queue));
    stepper_check(newmark_correct_open(&self->correct, self->queue));

    size_t points = (size_t)block->nspec * POINTS;
    for (int i = 0; i < PROPERTIES; i++)
        upload(self, i, block->properties[i], points * sizeof(float));
    upload(self, IBOOL, block->ibool, points * sizeof(int32_t));
    upload(self, INVERSE_MASS, block->inverse_mass, field_bytes(block));
    upload(self, DISPL, fields.displ, field_bytes(block));
    upload(self, VELOC, fields.veloc, field_bytes(block));
    upload(self, ACCEL, fields.accel, field_bytes(block));
    return &self->base;
}
