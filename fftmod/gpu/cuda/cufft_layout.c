/* cuFFT's layout has up to three transformed dimensions, each stride a multiple of the next, and
 * one batch stride. This file matches that against a pair of views. */
#include "gpu/schedule/layout.h"

/* A loop of executions beats two transposing copies if it is short, or if each execution is large
 * enough to hide its launch. Both are estimates that no GPU has checked. */
#define SHORT_LOOP 8
#define LARGE_EXECUTION ((size_t)1 << 18)

/* One way to group the dimensions. */
typedef struct {
    const device_view *from, *to;
    int rank;
    const int *group; /* the transformed dimensions, fastest first */
    int run_count;
    fft_loop
        runs[PROBLEM_MAX_RANK]; /* each a dimension of the batch, or several that step as one */
} grouping;

int layout_order(const ptrdiff_t *stride, axis_set axes, int *order)
{
    int count = 0;
    for (int d = PROBLEM_MAX_RANK - 1; d >= 0; d--) {
        if (axes & axis_bit(d)) {
            int place = count++;
            for (; place > 0 &&
                   stride_magnitude(stride[order[place - 1]]) > stride_magnitude(stride[d]);
                 place--) {
                order[place] = order[place - 1];
            }
            order[place] = d;
        }
    }
    return count;
}

static bool fit_side(const grouping *g, const device_view *view, fft_side *side)
{
    ptrdiff_t size = (ptrdiff_t)type_size(view->type);
    side->type = view->type;
    side->stride = view->stride[g->group[0]] / size;
    for (int i = 0; i < g->rank; i++) {
        ptrdiff_t stride = view->stride[g->group[i]];
        if (stride <= 0) {
            return false;
        }
        long long embed = (long long)view->extent[g->group[i]];
        if (i + 1 < g->rank) {
            ptrdiff_t outer = view->stride[g->group[i + 1]];
            if (outer % stride != 0 || outer / stride < embed) {
                return false;
            }
            embed = outer / stride;
        }
        side->embed[g->rank - 1 - i] = embed;
        side->distance = stride / size * embed; /* must be positive even for a batch of 1 */
    }
    return true;
}

static void gather_runs(grouping *g, axis_set batch_axes)
{
    int order[PROBLEM_MAX_RANK];
    int count = layout_order(g->to->stride, batch_axes, order);
    g->run_count = 0;
    for (int i = 0; i < count; i++) {
        int d = order[i];
        fft_loop run = {g->to->extent[d], g->from->stride[d], g->to->stride[d]};
        if (g->run_count > 0) {
            fft_loop inner = g->runs[g->run_count - 1];
            if ((size_t)run.in_step == (size_t)inner.in_step * inner.count &&
                (size_t)run.out_step == (size_t)inner.out_step * inner.count) {
                g->run_count--;
                inner.count *= run.count;
                run = inner;
            }
        }
        g->runs[g->run_count++] = run;
    }
}

/* Whether one execution's output has no gaps, which cuFFT does not promise to leave alone. */
static bool output_is_dense(const grouping *g, const fft_loop *batch)
{
    size_t expected = type_size(g->to->type);
    for (int i = 0; i <= g->rank; i++) {
        if (batch != NULL && (size_t)batch->out_step == expected) {
            expected *= batch->count;
            batch = NULL;
        }
        if (i < g->rank) {
            if ((size_t)g->to->stride[g->group[i]] != expected) {
                return false;
            }
            expected *= g->to->extent[g->group[i]];
        }
    }
    return batch == NULL;
}

static size_t signal_points(const fft_step *step)
{
    size_t points = 1;
    for (int i = 0; i < step->rank; i++) {
        points *= (size_t)step->lengths[i];
    }
    return points;
}

/* A huge batch will be split, and a part of it has gaps unless its signals lie end to end. */
static bool parts_are_dense(const grouping *g, const fft_loop *batch, size_t points)
{
    return batch->out_step > g->to->stride[g->group[g->rank - 1]] ||
           points * batch->count < CUFFT_HUGE;
}

/* cuFFT wants a real pointer aligned like a complex one. */
static bool keeps_alignment(fftmod_type type, ptrdiff_t step)
{
    return type_is_complex(type) || stride_magnitude(step) % (2 * type_size(type)) == 0;
}

/* Gives cuFFT the longest run that it can take, and loops over the others. */
static bool fit_batch(const grouping *g, fft_step *step)
{
    const fft_loop *batch = NULL;
    for (const fft_loop *run = g->runs; run < g->runs + g->run_count; run++) {
        if (run->in_step > 0 && output_is_dense(g, run) &&
            parts_are_dense(g, run, signal_points(step)) &&
            (batch == NULL || run->count > batch->count)) {
            batch = run;
        }
    }
    step->batch = 1;
    if (batch != NULL) {
        step->batch = (long long)batch->count;
        step->in.distance = batch->in_step / (ptrdiff_t)type_size(step->in.type);
        step->out.distance = batch->out_step / (ptrdiff_t)type_size(step->out.type);
    } else if (!output_is_dense(g, NULL)) {
        return false;
    }
    for (const fft_loop *run = g->runs; run < g->runs + g->run_count; run++) {
        if (run != batch) {
            if (!keeps_alignment(step->in.type, run->in_step) ||
                !keeps_alignment(step->out.type, run->out_step)) {
                return false;
            }
            step->loops[step->loop_count++] = *run;
        }
    }
    return true;
}

size_t layout_executions(const fft_step *step)
{
    size_t executions = 1;
    for (int i = 0; i < step->loop_count; i++) {
        executions *= step->loops[i].count;
    }
    return executions;
}

static bool batch_keeps_alignment(const fft_step *step)
{
    return (type_is_complex(step->in.type) || step->in.distance % 2 == 0) &&
           (type_is_complex(step->out.type) || step->out.distance % 2 == 0);
}

/* Signals at an odd real distance can only be split into pairs, which must not be huge. */
static bool can_split_batch(const fft_step *step)
{
    return step->batch == 1 || batch_keeps_alignment(step) || 2 * signal_points(step) < CUFFT_HUGE;
}

static axis_set fit_group(const fftmod_problem *problem, grouping *g, fft_step *step)
{
    *step = (fft_step){.rank = g->rank};
    axis_set axes = 0;
    for (int i = 0; i < g->rank; i++) {
        axes |= axis_bit(g->group[i]);
        step->lengths[g->rank - 1 - i] = (long long)problem->dims[g->group[i]].length;
    }
    gather_runs(g, first_axes((int)problem->rank) & ~axes);
    size_t points = signal_points(step);
    bool fits = (g->rank == 1 || points < CUFFT_HUGE) && fit_side(g, g->from, &step->in) &&
                fit_side(g, g->to, &step->out) && fit_batch(g, step) && can_split_batch(step);
    bool pairs = g->from->type != g->to->type &&
                 cufft_pairs_signals(problem->dims[g->group[0]].length, (size_t)step->batch);
    bool pays =
        layout_executions(step) <= SHORT_LOOP || points * (size_t)step->batch >= LARGE_EXECUTION;
    return fits && !pairs && pays ? axes : 0;
}

axis_set layout_choose(const fftmod_problem *problem, const device_view *from,
                       const device_view *to, axis_set pending, int halved, fft_step *step)
{
    int order[PROBLEM_MAX_RANK];
    int count = layout_order(to->stride, pending, order);
    axis_set chosen = 0;
    for (int rank = CUFFT_MAX_RANK; rank > 0 && chosen == 0; rank--) {
        for (int first = 0; first + rank <= count; first++) {
            if (halved >= 0 && order[first] != halved) {
                continue;
            }
            grouping g = {.from = from, .to = to, .rank = rank, .group = &order[first]};
            fft_step candidate;
            axis_set axes = fit_group(problem, &g, &candidate);
            if (axes != 0 &&
                (chosen == 0 || layout_executions(&candidate) < layout_executions(step))) {
                chosen = axes;
                *step = candidate;
            }
        }
    }
    return chosen;
}

bool layout_split_batch(fft_step *step, fft_step *rest)
{
    size_t batch = (size_t)step->batch;
    ptrdiff_t in_step = step->in.distance * (ptrdiff_t)type_size(step->in.type);
    ptrdiff_t out_step = step->out.distance * (ptrdiff_t)type_size(step->out.type);
    size_t piece = (CUFFT_HUGE - 1) / signal_points(step);
    if (piece >= batch) {
        return false;
    }
    size_t least = batch_keeps_alignment(step) ? 1 : 2;
    piece = piece < least ? least : piece - piece % least;
    if (piece >= batch) {
        return false;
    }
    *rest = *step;
    rest->batch = (long long)(batch % piece);
    rest->in_offset = in_step * (step->batch - rest->batch);
    rest->out_offset = out_step * (step->batch - rest->batch);
    step->batch = (long long)piece;
    step->loops[step->loop_count++] =
        (fft_loop){batch / piece, in_step * step->batch, out_step * step->batch};
    return rest->batch > 0;
}
