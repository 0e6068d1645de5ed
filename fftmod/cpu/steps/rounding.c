/* A rounding step's items are pieces of its dense input, which it stores run by run. */
#include "cpu/steps/rounding.h"

#define PIECE_VALUES ((size_t)4096)

static void round_run(const double *from, char *to, ptrdiff_t stride, size_t count, size_t parts)
{
    if (stride == (ptrdiff_t)(parts * sizeof(float))) {
        for (size_t i = 0; i < count * parts; i++) {
            ((float *)to)[i] = (float)from[i];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < parts; part++) {
            ((float *)(to + (ptrdiff_t)i * stride))[part] = (float)from[i * parts + part];
        }
    }
}

static void run_rounding(const step *self, const cpu_kernel *kernel, const operands *at,
                         size_t first, size_t last, prefetcher *ahead)
{
    (void)kernel, (void)ahead;
    const rounding *work = &self->rounding;
    size_t end = smaller(last * PIECE_VALUES, work->values);
    for (size_t value = first * PIECE_VALUES, count = 0; value < end; value += count) {
        size_t place = value % work->run_length;
        ptrdiff_t offset = (ptrdiff_t)place * work->run_stride;
        size_t run = value / work->run_length;
        for (int i = work->outer_rank - 1; run > 0; i--) {
            offset += (ptrdiff_t)(run % work->dims[i].out_length) * work->dims[i].out_stride;
            run /= work->dims[i].out_length;
        }
        count = smaller(work->run_length - place, end - value);
        round_run((const double *)at->in + value * work->parts, at->out + offset, work->run_stride,
                  count, work->parts);
    }
}

static void describe_rounding(const step *self, int depth, text_buffer *text)
{
    (void)self;
    text_print(text, "%*sround to single precision\n", 2 * depth, "");
}

static footprint rounding_footprint(const step *self, nest_offset side)
{
    const rounding *work = &self->rounding;
    size_t size = work->parts * (side == OFFSET_IN ? sizeof(double) : sizeof(float));
    footprint shape = {0, size, size};
    if (side == OFFSET_IN) {
        return repeated(shape, work->values, (ptrdiff_t)size);
    }
    shape = repeated(shape, work->run_length, work->run_stride);
    for (int i = work->outer_rank - 1; i >= 0; i--) {
        shape = repeated(shape, work->dims[i].out_length, work->dims[i].out_stride);
    }
    return shape;
}

static size_t rounding_points(const step *self, const cpu_kernel *kernel)
{
    (void)self, (void)kernel;
    return 0;
}

/* It never reads the user's input, so it has no `narrow_input`. */
static const step_type ROUNDING = {
    .run = run_rounding,
    .describe = describe_rounding,
    .footprint = rounding_footprint,
    .points = rounding_points,
};

step *plan_rounding(planner *self, bool is_complex, int rank, const fftmod_dimension *dims)
{
    rounding work = {.dims = dims, .parts = is_complex ? 2 : 1, .values = 1, .run_length = 1};
    for (int i = rank - 1; i >= 0; i--) {
        if (work.values == 1) {
            work.run_stride = dims[i].out_stride;
        }
        bool extends_run = work.run_length == work.values &&
                           (dims[i].out_length == 1 ||
                            dims[i].out_stride == (ptrdiff_t)work.run_length * work.run_stride);
        work.values *= dims[i].out_length;
        if (extends_run) {
            work.run_length = work.values;
            work.outer_rank = i;
        }
    }
    size_t bytes = work.values * work.parts * sizeof(double);
    step *leaf = new_step(self, &ROUNDING, ROUNDING_COST * (double)bytes,
                          divide_up(work.values, PIECE_VALUES), 0);
    if (leaf != NULL) {
        leaf->rounding = work;
    }
    return leaf;
}
