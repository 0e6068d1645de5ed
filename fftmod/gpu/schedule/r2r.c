/* Chooses the steps of a cosine or sine transform: for each axis, a mixing into a temporary, one
 * batched real FFT, and a mixing out. Every step writes the scratch buffer that it does not read,
 * and only the last writes the result, so cuFFT never meets the caller's strides. An axis is padded
 * only when its turn comes. Where cuFFT would pair the lines, they are widened to complex ones and
 * transformed in place. */
#include "gpu/schedule/schedule.h"

/* If this many lines lie side by side in the result, they stay interleaved in the temporaries, so
 * that a mixing both reads and writes neighbouring memory. An estimate. */
#define MIN_INTERLEAVED_LINES 16

typedef struct {
    int rank;
    int order[PROBLEM_MAX_RANK]; /* the result's dimensions, fastest first */
    device_view current;
    device_schedule *schedule;
} chain;

typedef enum { LINES_AS_IN_RESULT, LINES_CONTIGUOUS, LINES_INTERLEAVED } line_layout;

/* A dense temporary for the current data, but with `extent` values of `type` along `axis`. */
static device_view temporary(chain *c, fftmod_type type, int axis, size_t extent,
                             line_layout layout)
{
    device_view view = c->current;
    view.buffer = other_scratch(view.buffer);
    view.type = type;
    view.extent[axis] = extent;
    size_t bytes = type_size(type);
    if (layout == LINES_CONTIGUOUS) {
        view.stride[axis] = (ptrdiff_t)bytes;
        bytes *= extent;
    }
    for (const int *d = c->order; d < c->order + c->rank; d++) {
        if (*d != axis || layout == LINES_AS_IN_RESULT) {
            view.stride[*d] = (ptrdiff_t)bytes;
            bytes *= view.extent[*d];
        }
    }
    if (layout == LINES_INTERLEAVED) {
        view.stride[axis] = (ptrdiff_t)bytes;
        bytes *= extent;
    }
    schedule_reserve(c->schedule, view.buffer, bytes);
    return view;
}

static fftmod_status add_mixing(chain *c, const r2r_processing *mixing, size_t period, int axis,
                                const device_view *to)
{
    schedule_step step = {.kind = STEP_MIX, .from = c->current.buffer, .to = to->buffer};
    step.mix = mix_job_for(mixing, period, &c->current, to, c->rank, axis);
    c->current = *to;
    return schedule_append(c->schedule, &step);
}

/* The lines among the `among` fastest dimensions. */
static size_t count_lines(const chain *c, int axis, int among)
{
    size_t lines = 1;
    for (const int *d = c->order; d < c->order + among; d++) {
        lines *= *d == axis ? 1 : c->current.extent[*d];
    }
    return lines;
}

/* A batch that has to be split is kept contiguous, so that no execution has gaps. */
static line_layout choose_layout(const chain *c, int place, size_t length)
{
    int axis = c->order[place];
    bool interleave = count_lines(c, axis, place) >= MIN_INTERLEAVED_LINES &&
                      count_lines(c, axis, c->rank) * length < CUFFT_HUGE;
    return interleave ? LINES_INTERLEAVED : LINES_CONTIGUOUS;
}

static fft_side side_of(const device_view *view, int axis, line_layout layout)
{
    size_t extent = view->extent[axis];
    return (fft_side){
        .type = view->type,
        .embed = {(long long)extent},
        .stride = view->stride[axis] / (ptrdiff_t)type_size(view->type),
        .distance = layout == LINES_INTERLEAVED ? 1 : (long long)extent,
    };
}

static fftmod_status add_fft(chain *c, const r2r_reduction *recipe, int axis, line_layout layout,
                             const device_view *to)
{
    schedule_step step = {.kind = STEP_FFT, .from = c->current.buffer, .to = to->buffer};
    step.fft = (fft_step){
        .direction = recipe->kind == KIND_C2R ? CUFFT_INVERSE : CUFFT_FORWARD,
        .rank = 1,
        .lengths = {(long long)recipe->length},
        .batch = (long long)count_lines(c, axis, c->rank),
        .in = side_of(&c->current, axis, layout),
        .out = side_of(to, axis, layout),
    };
    c->current = *to;
    return schedule_append_fft(c->schedule, step);
}

static device_view fft_operand(chain *c, bool spectrum, size_t length, int axis, line_layout layout)
{
    fftmod_precision precision = c->schedule->precision;
    return spectrum ? temporary(c, complex_type(precision), axis, length / 2 + 1, layout)
                    : temporary(c, real_type(precision), axis, length, layout);
}

static fftmod_status mix_and_transform(chain *c, const r2r_reduction *recipe, int axis,
                                       line_layout layout)
{
    bool from_spectrum = recipe->kind == KIND_C2R;
    device_view to = fft_operand(c, from_spectrum, recipe->length, axis, layout);
    TRY(add_mixing(c, &recipe->before, recipe->period, axis, &to));
    if (recipe->length == 1) { /* one value is its own transform */
        return FFTMOD_OK;
    }
    to = fft_operand(c, !from_spectrum, recipe->length, axis, layout);
    return add_fft(c, recipe, axis, layout, &to);
}

/* What a mixing sees of complex lines: the first half of each, or the real parts. */
static device_view narrowed(device_view lines, bool spectrum, int axis)
{
    if (spectrum) {
        lines.extent[axis] = lines.extent[axis] / 2 + 1;
    } else {
        lines.type = part_type(lines.type);
    }
    return lines;
}

static fftmod_status mix_and_transform_widened(chain *c, const r2r_reduction *recipe, int axis,
                                               line_layout layout)
{
    bool from_spectrum = recipe->kind == KIND_C2R;
    fftmod_type type = complex_type(c->schedule->precision);
    device_view lines = temporary(c, type, axis, recipe->length, layout);
    device_view to = narrowed(lines, from_spectrum, axis);
    TRY(add_mixing(c, &recipe->before, recipe->period, axis, &to));
    mix_job *mixing = &c->schedule->steps[c->schedule->step_count - 1].mix;
    if (from_spectrum) {
        mixing->mirror_length = (long long)recipe->length;
    } else {
        mixing->imaginary_offset = (long long)type_size(to.type);
    }
    c->current = lines;
    TRY(add_fft(c, recipe, axis, layout, &lines));
    c->current = narrowed(lines, !from_spectrum, axis);
    return FFTMOD_OK;
}

/* Transforms the dimension at `place` in the order, into `result` or, if it is NULL, a temporary.
 */
static fftmod_status add_axis(chain *c, const fftmod_problem *problem, int place,
                              const device_view *result)
{
    int axis = c->order[place];
    size_t n = problem->dims[axis].length;
    r2r_reduction recipe = r2r_reduce(problem->r2r, n, problem->scaling);
    TRY(schedule_check_length(recipe.length, true));
    line_layout layout = choose_layout(c, place, recipe.length);
    bool widened =
        recipe.length > 1 && cufft_pairs_signals(recipe.length, count_lines(c, axis, c->rank));
    TRY((widened ? mix_and_transform_widened : mix_and_transform)(c, &recipe, axis, layout));
    device_view to = result != NULL
                         ? *result
                         : temporary(c, real_type(problem->precision), axis, n, LINES_AS_IN_RESULT);
    return add_mixing(c, &recipe.after, recipe.period, axis, &to);
}

fftmod_status schedule_add_trig(device_schedule *schedule, const fftmod_problem *problem)
{
    chain c = {
        .rank = (int)problem->rank,
        .current = {.buffer = BUFFER_IN, .type = problem->in_type},
        .schedule = schedule,
    };
    device_view result = {.buffer = BUFFER_OUT, .type = problem->out_type};
    int pending = 0;
    for (int d = 0; d < c.rank; d++) {
        const fftmod_dimension *dim = &problem->dims[d];
        c.current.extent[d] = dim->in_length;
        c.current.stride[d] = dim->in_stride;
        result.extent[d] = dim->out_length;
        result.stride[d] = dim->out_stride;
        pending += dim->role != ROLE_BATCH;
    }
    layout_order(result.stride, first_axes(c.rank), c.order);
    for (int place = 0; place < c.rank; place++) {
        if (problem->dims[c.order[place]].role != ROLE_BATCH) {
            TRY(add_axis(&c, problem, place, --pending == 0 ? &result : NULL));
        }
    }
    return FFTMOD_OK;
}
