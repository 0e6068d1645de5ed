/* Chooses the steps of a Fourier transform or a filter on the device.
 *
 * cuFFT's R2C is always forward and its C2R always inverse, so the other two directions are had by
 * conjugating the spectrum. Real input to a complex transform goes through R2C, and the other half
 * is filled in by symmetry. The scale is applied last, where it cannot cause underflow.
 *
 * Three choices are left open: whether a copy stands between cuFFT and the caller's array on the
 * first (for C2R, the last) step; whether temporaries follow the order of the result or have the
 * transformed dimensions innermost; and, for an odd real length, whether the data is widened so
 * that C2C does the work (see cufft_pairs_signals). All routes are drafted and the cheapest is
 * kept. The one that takes every choice open to it always fits.
 *
 * A filter is two transforms, each with its own route. The first leaves its spectrum in a
 * temporary, and the second begins with a copy that multiplies it by the response. */
#include "gpu/schedule/schedule.h"

#include <math.h>
#include <string.h>

/* What a draft returns when cuFFT cannot follow its route. It carries no message. */
#define DOES_NOT_FIT FFTMOD_INVALID

enum { ROUTE_COUNT = 8 };

/* A copy is a pass over memory. One more cuFFT plan is less, because a plan of higher rank makes a
 * pass per dimension as well. */
enum { COST_OF_FFT = 1, COST_OF_COPY = 2 };

typedef enum { WHOLE_TRANSFORM, BEFORE_PRODUCT, FROM_PRODUCT } outline_part;

/* The problem in the terms that all drafts share. */
typedef struct {
    fftmod_problem problem; /* without dimensions of length 1 */
    outline_part part;
    axis_set all, transformed;
    int halved;   /* the dimension that cuFFT treats as real, or -1 */
    bool to_real; /* the last execution is a C2R */
    bool fills;   /* a real transform stands in for a complex one */
    int direction;
    device_view in, out;
    array_alignment aligned;
} outline;

typedef struct {
    const outline *task;
    bool staged;     /* the first choice */
    bool transposed; /* the second */
    bool widened;    /* the third */
    device_view current;
    int first_copy; /* which step, or -1 */
    int cost;
    device_schedule schedule;
} draft;

static copy_step *last_copy(draft *d)
{
    return &d->schedule.steps[d->schedule.step_count - 1].copy;
}

/* How many values of `type` cuFFT reads or writes along a dimension. */
static size_t extent_for(const draft *d, int dimension, fftmod_type type)
{
    size_t length = d->task->problem.dims[dimension].length;
    bool half = dimension == d->task->halved && type_is_complex(type) && !d->widened;
    return half ? length / 2 + 1 : length;
}

/* Bins 0 to n/2 of a spectrum. */
static device_view first_half(const outline *task, device_view spectrum)
{
    spectrum.extent[task->halved] = task->problem.dims[task->halved].length / 2 + 1;
    return spectrum;
}

/* Whether cuFFT may read or write the caller's array as `type`, its strides permitting. */
static bool suits_cufft(const draft *d, const device_view *view, fftmod_type type)
{
    const outline *task = d->task;
    bool suits = view->type == type && (view == &task->in ? task->aligned.in : task->aligned.out);
    for (int i = 0; i < (int)task->problem.rank; i++) {
        suits &= view->extent[i] >= extent_for(d, i, type) &&
                 stride_magnitude(view->stride[i]) % type_size(type) == 0;
    }
    return suits;
}

/* A dense temporary in the buffer that does not hold the data now. */
static device_view scratch_view(draft *d, fftmod_type type, axis_set innermost)
{
    const outline *task = d->task;
    device_view view = {.buffer = other_scratch(d->current.buffer), .type = type};
    axis_set real_axis = innermost & axis_bit(task->halved);
    int order[PROBLEM_MAX_RANK];
    int count = layout_order(task->out.stride, real_axis, order);
    count += layout_order(task->out.stride, innermost & ~real_axis, order + count);
    count += layout_order(task->out.stride, task->all & ~innermost, order + count);
    size_t bytes = type_size(type);
    for (int i = 0; i < count; i++) {
        view.extent[order[i]] = extent_for(d, order[i], type);
        view.stride[order[i]] = (ptrdiff_t)bytes;
        bytes *= view.extent[order[i]];
    }
    schedule_reserve(&d->schedule, view.buffer, bytes);
    return view;
}

/* Neighbouring threads write neighbouring elements, and every merged dimension saves a division. */
static fftmod_status append_copy(draft *d, const device_view *from, const device_view *to,
                                 copy_symmetry symmetry, axis_set mirrored)
{
    const outline *task = d->task;
    schedule_step step = {.kind = STEP_COPY, .from = from->buffer, .to = to->buffer};
    copy_step *copy = &step.copy;
    *copy =
        (copy_step){.in_type = from->type, .out_type = to->type, .scale = 1, .symmetry = symmetry};
    bool multiplies = task->part == FROM_PRODUCT && d->schedule.step_count == 0;
    if (multiplies) {
        copy->response_parts = type_is_complex(task->problem.multiplier_types[AT_SPECTRUM]) ? 2 : 1;
    }
    int order[PROBLEM_MAX_RANK];
    int count = layout_order(to->stride, task->all, order);
    for (int i = 0; i < count; i++) {
        int axis = order[i];
        copy_dimension dim = {
            .length = to->extent[axis],
            .in_length = from->extent[axis],
            .period = mirrored & axis_bit(axis) ? task->problem.dims[axis].length : 0,
            .in_stride = from->stride[axis],
            .out_stride = to->stride[axis],
            .response_stride =
                multiplies ? task->problem.dims[axis].multiplier_strides[AT_SPECTRUM] : 0,
        };
        if (copy_append(copy, dim) && axis == task->halved) {
            copy->halved = copy->rank - 1;
        }
    }
    if (copy->rank == 0) {
        copy->dims[copy->rank++] = (copy_dimension){.length = 1, .in_length = 1};
    }
    return schedule_append(&d->schedule, &step);
}

/* Moves all the data to another view. */
static fftmod_status add_copy(draft *d, const device_view *to, copy_symmetry symmetry)
{
    if (d->first_copy < 0) {
        d->first_copy = d->schedule.step_count;
    }
    d->cost += COST_OF_COPY;
    axis_set mirrored = symmetry == SYMMETRY_NONE ? 0 : d->task->transformed;
    TRY(append_copy(d, &d->current, to, symmetry, mirrored));
    d->current = *to;
    return FFTMOD_OK;
}

/* Zeroes the imaginary part of bins 0 and n/2, and touches nothing else. C2R's result is undefined
 * unless they are zero, and R2C does not promise to leave them so. */
static fftmod_status add_real_edges(draft *d)
{
    int halved = d->task->halved;
    size_t length = d->task->problem.dims[halved].length;
    device_view edges = d->current;
    edges.extent[halved] = length % 2 == 0 ? 2 : 1;
    edges.stride[halved] *= (ptrdiff_t)(length / 2);
    TRY(append_copy(d, &edges, &edges, SYMMETRY_REPAIR, axis_bit(halved)));
    copy_step *copy = last_copy(d);
    copy->dims[copy->halved].period = edges.extent[halved];
    return FFTMOD_OK;
}

/* Transforms as many of the pending dimensions as one plan can, and removes them from the set. */
static fftmod_status add_fft(draft *d, const device_view *to, axis_set *pending)
{
    const outline *task = d->task;
    schedule_step step = {.kind = STEP_FFT, .from = d->current.buffer, .to = to->buffer};
    int halved = d->current.type == to->type ? -1 : task->halved;
    axis_set done = layout_choose(&task->problem, &d->current, to, *pending, halved, &step.fft);
    if (done == 0) {
        return DOES_NOT_FIT;
    }
    *pending &= ~done;
    d->cost += COST_OF_FFT;
    d->current = *to;
    step.fft.direction = task->direction;
    return schedule_append_fft(&d->schedule, step);
}

static fftmod_status add_transpose(draft *d, axis_set innermost)
{
    if (!d->staged || !d->transposed) {
        return DOES_NOT_FIT;
    }
    device_view to = scratch_view(d, d->current.type, innermost);
    return add_copy(d, &to, SYMMETRY_NONE);
}

static fftmod_status add_ffts_in_place(draft *d, axis_set pending)
{
    while (pending != 0) {
        fftmod_status status = add_fft(d, &d->current, &pending);
        if (status == DOES_NOT_FIT) {
            TRY(add_transpose(d, pending));
            status = add_fft(d, &d->current, &pending);
        }
        TRY(status);
    }
    return FFTMOD_OK;
}

/* NumPy scales after each axis, so its sums exceed the result by one length at most, and ours by
 * the product of all. A copy before the transform can take that excess out as a power of two. It
 * leaves at least the root of the product for afterwards, so that the values it writes are no
 * nearer to underflow than the result is. */
static double early_scale(const outline *task, double scale)
{
    double points = 1;
    double longest = 1;
    for (int i = 0; i < (int)task->problem.rank; i++) {
        if (task->transformed & axis_bit(i)) {
            points *= (double)task->problem.dims[i].length;
            longest = fmax(longest, (double)task->problem.dims[i].length);
        }
    }
    return task->problem.scaling == SCALE_BY_LENGTH && longest < points
               ? ldexp(1, ilogb(scale * fmax(longest, sqrt(points))))
               : 1;
}

static fftmod_status finish(draft *d)
{
    const outline *task = d->task;
    bool from_real = task->halved >= 0 && !task->to_real;
    bool conjugate = from_real && task->problem.backward;
    bool real_edges = from_real && task->transformed == axis_bit(task->halved);
    double scale = (double)problem_scale(&task->problem);
    if (d->first_copy >= 0) {
        double early = early_scale(task, scale);
        d->schedule.steps[d->first_copy].copy.scale = early;
        scale /= early;
    }
    if (d->current.buffer != BUFFER_OUT || conjugate || task->fills || scale != 1) {
        device_view result = task->fills ? first_half(task, task->out) : task->out;
        TRY(add_copy(d, &result,
                     task->fills  ? SYMMETRY_FILL
                     : real_edges ? SYMMETRY_REPAIR
                                  : SYMMETRY_NONE));
        last_copy(d)->scale = scale;
        last_copy(d)->conjugate = conjugate;
        return FFTMOD_OK;
    }
    return real_edges ? add_real_edges(d) : FFTMOD_OK;
}

/* The first execution is out of place, unless a copy has come before it; the rest are in place. */
static fftmod_status draft_to_complex(draft *d)
{
    const outline *task = d->task;
    fftmod_type spectrum = complex_type(task->problem.precision);
    fftmod_type signal =
        task->halved >= 0 && !d->widened ? real_type(task->problem.precision) : spectrum;
    axis_set pending = task->transformed;
    axis_set innermost = d->transposed ? pending : 0;
    if (!d->staged && (task->part == FROM_PRODUCT || !suits_cufft(d, &task->in, signal))) {
        return DOES_NOT_FIT;
    }
    if (d->staged && signal != spectrum) {
        device_view real = scratch_view(d, signal, innermost);
        TRY(add_copy(d, &real, SYMMETRY_NONE));
    }
    bool has_gaps = task->fills && !d->widened; /* where the other half is to go */
    bool direct = !d->transposed && task->part != BEFORE_PRODUCT && !has_gaps &&
                  suits_cufft(d, &task->out, spectrum);
    device_view home = direct ? task->out : scratch_view(d, spectrum, innermost);
    TRY(d->staged && signal == spectrum ? add_copy(d, &home, SYMMETRY_NONE)
                                        : add_fft(d, &home, &pending));
    TRY(add_ffts_in_place(d, pending));
    if (d->widened) {
        d->current = first_half(task, d->current);
    }
    return FFTMOD_OK;
}

/* The spectrum is filled in and goes through C2C. The last copy keeps the real part, which is what
 * repairing the symmetry of the edge planes would have given. */
static fftmod_status draft_widened_to_real(draft *d)
{
    const outline *task = d->task;
    axis_set innermost = d->transposed ? task->transformed : 0;
    device_view spectrum = scratch_view(d, complex_type(task->problem.precision), innermost);
    device_view half = first_half(task, spectrum);
    TRY(add_copy(d, &half, SYMMETRY_FILL));
    last_copy(d)->conjugate = !task->problem.backward;
    d->current = spectrum;
    return add_ffts_in_place(d, task->transformed);
}

/* C2R destroys its input, so a copy always comes first. One C2R over all dimensions equals NumPy's
 * sequence once that copy has made the edge planes Hermitian. Failing that, NumPy's order is
 * followed: complex transforms of the other dimensions, then C2R of the last. */
static fftmod_status draft_to_real(draft *d)
{
    const outline *task = d->task;
    fftmod_type signal = real_type(task->problem.precision);
    axis_set pending = task->transformed;
    axis_set innermost = d->transposed ? pending : 0;
    if (!d->staged && !suits_cufft(d, &task->out, signal)) {
        return DOES_NOT_FIT;
    }
    device_view spectrum = scratch_view(d, complex_type(task->problem.precision), innermost);
    TRY(add_copy(d, &spectrum, SYMMETRY_REPAIR));
    last_copy(d)->conjugate = !task->problem.backward;

    device_view to = d->staged ? scratch_view(d, signal, innermost) : task->out;
    fft_step whole;
    if (layout_choose(&task->problem, &spectrum, &to, pending, task->halved, &whole) == pending) {
        return add_fft(d, &to, &pending);
    }
    last_copy(d)->symmetry = SYMMETRY_NONE;
    TRY(add_ffts_in_place(d, pending & ~axis_bit(task->halved)));
    pending = axis_bit(task->halved);
    if (memcmp(d->current.stride, spectrum.stride, sizeof spectrum.stride) != 0) {
        TRY(add_transpose(d, innermost));
    }
    TRY(add_real_edges(d));
    to = d->staged ? scratch_view(d, signal, innermost) : task->out;
    return add_fft(d, &to, &pending);
}

static fftmod_status draft_route(draft *d)
{
    const outline *task = d->task;
    bool odd = task->halved >= 0 && task->problem.dims[task->halved].length % 2 != 0;
    if (d->widened && !(odd && d->staged)) {
        return DOES_NOT_FIT;
    }
    if (task->to_real) {
        TRY(d->widened ? draft_widened_to_real(d) : draft_to_real(d));
    } else if (task->transformed != 0) {
        TRY(draft_to_complex(d));
    }
    return task->part == BEFORE_PRODUCT ? FFTMOD_OK : finish(d);
}

/* Dropping a halved dimension of length 1 leaves a complex transform, of a real input or with only
 * the real part of its result kept. */
static void make_outline(const fftmod_problem *problem, array_alignment aligned, outline_part part,
                         outline *task)
{
    *task = (outline){
        .part = part,
        .halved = -1,
        .in = {.buffer = BUFFER_IN, .type = problem->in_type},
        .out = {.buffer = BUFFER_OUT, .type = problem->out_type},
        .aligned = aligned,
    };
    memcpy(&task->problem, problem, offsetof(fftmod_problem, dims));
    int rank = 0;
    for (const fftmod_dimension *dim = problem->dims; dim < problem->dims + problem->rank; dim++) {
        if (dim->length > 1) {
            task->problem.dims[rank] = *dim;
            task->in.extent[rank] = dim->in_length;
            task->in.stride[rank] = dim->in_stride;
            task->out.extent[rank] = dim->out_length;
            task->out.stride[rank] = dim->out_stride;
            task->all |= axis_bit(rank);
            task->transformed |= dim->role != ROLE_BATCH ? axis_bit(rank) : 0;
            task->halved = dim->role == ROLE_HALVED ? rank : task->halved;
            rank++;
        }
    }
    task->problem.rank = (uint32_t)rank;
    task->to_real = task->halved >= 0 && (problem->kind == KIND_C2R || part == FROM_PRODUCT);
    if (part != WHOLE_TRANSFORM) {
        task->problem.backward = part == FROM_PRODUCT;
    }
    int order[PROBLEM_MAX_RANK];
    if (part == WHOLE_TRANSFORM && task->halved < 0 && !type_is_complex(problem->in_type) &&
        layout_order(task->out.stride, task->transformed, order) > 0) {
        task->halved = order[0];
        task->fills = true;
    }
    bool inverse = task->halved >= 0 ? task->to_real : task->problem.backward;
    task->direction = inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
}

static fftmod_status adopt(device_schedule *schedule, const device_schedule *steps)
{
    for (buffer_id buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        schedule_reserve(schedule, buffer, steps->buffer_bytes[buffer]);
    }
    for (int i = 0; i < steps->step_count; i++) {
        TRY(schedule_append(schedule, &steps->steps[i]));
    }
    return FFTMOD_OK;
}

/* Appends the cheapest route from `*data`, and updates that to where the route leaves the data. */
static fftmod_status add_best_route(device_schedule *schedule, const outline *task,
                                    device_view *data)
{
    for (int i = 0; i < (int)task->problem.rank; i++) {
        if (task->transformed & axis_bit(i)) {
            TRY(schedule_check_length(task->problem.dims[i].length, i == task->halved));
        }
    }

    draft drafts[ROUTE_COUNT];
    draft *best = NULL;
    bool out_of_memory = false;
    for (int route = 0; route < ROUTE_COUNT; route++) {
        draft *d = &drafts[route];
        *d = (draft){
            .task = task,
            .staged = route & 1,
            .transposed = route & 2,
            .widened = route & 4,
            .current = *data,
            .first_copy = -1,
        };
        fftmod_status status = draft_route(d);
        out_of_memory |= status == FFTMOD_NO_MEMORY;
        if (status == FFTMOD_OK && (best == NULL || d->cost < best->cost)) {
            best = d;
        }
    }
    fftmod_status status = FFTMOD_NO_MEMORY;
    if (!out_of_memory && best == NULL) {
        status = status_fail(FFTMOD_INVALID, "no cuFFT layout fits this array");
    } else if (!out_of_memory) {
        *data = best->current;
        status = adopt(schedule, &best->schedule);
    }
    for (draft *d = drafts; d < drafts + ROUTE_COUNT; d++) {
        schedule_destroy(&d->schedule);
    }
    return status;
}

fftmod_status schedule_add_fourier(device_schedule *schedule, const fftmod_problem *problem,
                                   array_alignment aligned)
{
    bool filters = problem->convolves;
    outline task;
    make_outline(problem, aligned, filters ? BEFORE_PRODUCT : WHOLE_TRANSFORM, &task);
    device_view data = task.in;
    TRY(add_best_route(schedule, &task, &data));
    if (!filters) {
        return FFTMOD_OK;
    }
    make_outline(problem, aligned, FROM_PRODUCT, &task);
    return add_best_route(schedule, &task, &data);
}
