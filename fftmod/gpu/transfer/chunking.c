/* Groups a problem's dimensions into passes, and each pass's batch into pieces. */
#include "gpu/transfer/cutting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/schedule/layout.h"

/* Unless memory forces it, a cut leaves runs this long for the host to copy. An estimate. */
#define MIN_RUN_BYTES 1024.0

double signal_points(const fftmod_problem *problem)
{
    double points = 1;
    for (const fftmod_dimension *dim = problem->dims; dim < problem->dims + problem->rank; dim++) {
        points *= dim->role == ROLE_BATCH ? 1 : (double)dim->length;
    }
    return points;
}

size_t longest_line(const fftmod_problem *problem)
{
    size_t longest = 1;
    for (const fftmod_dimension *dim = problem->dims; dim < problem->dims + problem->rank; dim++) {
        longest = dim->role != ROLE_BATCH && dim->length > longest ? dim->length : longest;
    }
    return longest;
}

/* Of the input or of the result, whichever is larger. */
static double signal_bytes(const fftmod_problem *problem)
{
    double in = (double)type_size(problem->in_type);
    double out = (double)type_size(problem->out_type);
    for (const fftmod_dimension *dim = problem->dims; dim < problem->dims + problem->rank; dim++) {
        if (dim->role != ROLE_BATCH) {
            in *= (double)dim->in_length;
            out *= (double)dim->out_length;
        }
    }
    return fmax(in, out);
}

static void make_batch(fftmod_dimension *dim, size_t length)
{
    dim->length = dim->in_length = dim->out_length = length;
    dim->role = ROLE_BATCH;
}

static size_t divide_up(size_t whole, size_t part)
{
    return (whole + part - 1) / part;
}

/* Grows a piece from one signal, taking the innermost batch dimensions first. */
static void cut_batch(cut_pass *pass, cut_limits limits)
{
    const fftmod_problem *problem = &pass->problem;
    double allowed = limits.piece_points / signal_points(problem); /* both count signals */
    double preferred = (double)limits.preferred_bytes / signal_bytes(problem);
    pass->piece_count = 1;
    pass->cut = -1;
    for (int d = (int)problem->rank - 1; d >= 0; d--) {
        const fftmod_dimension *dim = &problem->dims[d];
        if (dim->role != ROLE_BATCH) {
            continue;
        }
        double one_run = MIN_RUN_BYTES / (double)stride_magnitude(dim->out_stride);
        double width = fmax(1, fmin(allowed, fmax(preferred, one_run)));
        if (pass->cut >= 0) {
            pass->piece_count *= dim->length;
        } else if (width < (double)dim->length) {
            pass->cut = d;
            pass->width = divide_up(dim->length, divide_up(dim->length, (size_t)width));
            pass->piece_count = divide_up(dim->length, pass->width);
        }
        allowed /= (double)dim->length;
        preferred /= (double)dim->length;
    }
}

/* Fills each group from the innermost dimension outwards. The halved one is in the first. */
static int group_dimensions(const fftmod_problem *problem, double limit, axis_set *groups)
{
    static const fftmod_role roles[] = {ROLE_HALVED, ROLE_TRANSFORMED};
    int count = 1;
    groups[0] = 0;
    double points = 1;
    for (size_t i = 0; i < sizeof roles / sizeof roles[0]; i++) {
        for (int d = (int)problem->rank - 1; d >= 0; d--) {
            if (problem->dims[d].role != roles[i]) {
                continue;
            }
            double length = (double)problem->dims[d].length;
            points *= length;
            if (groups[count - 1] != 0 && points > limit) {
                groups[count++] = 0;
                points = length;
            }
            groups[count - 1] |= axis_bit(d);
        }
    }
    return count;
}

static fftmod_type type_between_passes(const fftmod_problem *problem)
{
    bool real = problem->kind == KIND_R2R || (problem->kind == KIND_R2C && problem->convolves);
    return real ? real_type(problem->precision) : complex_type(problem->precision);
}

/* Gives the strides of the array that holds the data between passes, and its size. */
static size_t lay_out_spare(const fftmod_problem *problem, ptrdiff_t *strides)
{
    size_t bytes = type_size(type_between_passes(problem));
    for (int d = (int)problem->rank - 1; d >= 0; d--) {
        const fftmod_dimension *dim = &problem->dims[d];
        bool still_input = dim->role == ROLE_HALVED && problem->kind == KIND_C2R;
        strides[d] = (ptrdiff_t)bytes;
        bytes *= still_input ? dim->in_length : dim->out_length;
    }
    return bytes;
}

/* Dimensions outside `group` are batches. Those not `done` are not yet padded, so no pass carries
 * rows of zeros. Each pass applies the scale of its own lengths. */
static void pose_pass(const fftmod_problem *whole, axis_set done, axis_set group,
                      const ptrdiff_t *spare_strides, cut_pass *pass)
{
    fftmod_problem *problem = &pass->problem;
    memcpy(problem, whole, problem_size(whole));
    bool halves = whole->kind == KIND_R2C || whole->kind == KIND_C2R;
    problem->kind = halves ? KIND_C2C : whole->kind;
    problem->in_place = false;
    for (int d = 0; d < (int)whole->rank; d++) {
        fftmod_dimension *dim = &problem->dims[d];
        ptrdiff_t strides[HOST_ARRAY_COUNT] = {dim->in_stride, dim->out_stride, spare_strides[d]};
        dim->in_stride = strides[pass->from];
        dim->out_stride = strides[pass->to];
        if (!(group & axis_bit(d))) {
            make_batch(dim, done & axis_bit(d) ? dim->out_length : dim->in_length);
        } else if (dim->role == ROLE_HALVED) {
            problem->kind = whole->kind;
        }
    }
    fftmod_type between = type_between_passes(whole);
    problem->in_type = pass->from == HOST_IN ? whole->in_type : between;
    problem->out_type = pass->to == HOST_OUT ? whole->out_type : between;
    problem_simplify(problem);
}

fftmod_status cutting_create(const fftmod_problem *problem, cut_limits limits, cutting *result)
{
    axis_set groups[PROBLEM_MAX_RANK];
    double limit = problem->convolves ? INFINITY : limits.signal_points;
    int count = group_dimensions(problem, limit, groups);
    cut_pass *passes = calloc((size_t)count, sizeof *passes);
    if (passes == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    /* A real result comes last, and has no room for the spectrum that precedes it. */
    bool to_real = problem->kind == KIND_C2R;
    bool uses_spare = problem->in_place || (to_real && count > 1);
    ptrdiff_t spare_strides[PROBLEM_MAX_RANK] = {0};
    size_t spare_bytes = lay_out_spare(problem, spare_strides);

    axis_set done = 0;
    for (int i = 0; i < count; i++) {
        axis_set group = groups[to_real ? count - 1 - i : i];
        passes[i].from = i == 0 ? HOST_IN : passes[i - 1].to;
        passes[i].to = uses_spare && !(to_real && i == count - 1) ? HOST_SPARE : HOST_OUT;
        pose_pass(problem, done, group, spare_strides, &passes[i]);
        cut_batch(&passes[i], limits);
        done |= group;
    }
    *result = (cutting){count, passes, uses_spare ? spare_bytes : 0};
    return FFTMOD_OK;
}

void cutting_destroy(cutting *cuts)
{
    free(cuts->passes);
    *cuts = (cutting){0};
}

bool pass_piece_problem(const cut_pass *pass, piece_shape shape, fftmod_problem *piece)
{
    memcpy(piece, &pass->problem, problem_size(&pass->problem));
    if (pass->cut < 0) {
        return shape == PIECE_FULL;
    }
    size_t width = shape == PIECE_FULL ? pass->width : piece->dims[pass->cut].length % pass->width;
    if (width == 0) {
        return false;
    }
    for (int d = 0; d <= pass->cut; d++) {
        if (piece->dims[d].role == ROLE_BATCH) {
            make_batch(&piece->dims[d], d == pass->cut ? width : 1);
        }
    }
    problem_simplify(piece);
    return true;
}

piece_place pass_piece_place(const cut_pass *pass, size_t number)
{
    piece_place place = {.shape = PIECE_FULL};
    for (int d = pass->cut; d >= 0; d--) {
        const fftmod_dimension *dim = &pass->problem.dims[d];
        if (dim->role != ROLE_BATCH) {
            continue;
        }
        size_t width = d == pass->cut ? pass->width : 1;
        size_t steps = divide_up(dim->length, width);
        size_t first = number % steps * width;
        number /= steps;
        place.in_offset += (ptrdiff_t)first * dim->in_stride;
        place.out_offset += (ptrdiff_t)first * dim->out_stride;
        place.response_offset += (ptrdiff_t)first * dim->multiplier_strides[AT_SPECTRUM];
        place.shape = first + width > dim->length ? PIECE_NARROW : place.shape;
    }
    return place;
}
