/* Groups a problem's axes as chunking does, and makes one stage of each group, or a four-step.
 *
 * A convolution takes the groups forward, convolves along the last, and takes the others back. */
#include "gpu/split/stages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/multiplier.h"
#include "gpu/transfer/chunking.h"

/* Far beyond any host's memory. It keeps sizes from overflowing, and the search for a factor short.
 */
#define MAX_POINTS 0x1p48
/* A four-step forward, and another back. */
#define MAX_STAGES_PER_GROUP 4

/* What a group's stages do, of all that the problem does to its axes. */
typedef enum { LEG_WHOLE, LEG_FORWARD, LEG_BACK, LEG_FORWARD_AND_BACK } transform_leg;

typedef struct {
    const fftmod_problem *problem;
    stage_list *list;
    stage_array data; /* where the stages so far leave it */
} stage_builder;

size_t stage_signal_points(const split_stage *stage)
{
    size_t points = 1;
    for (int d = 0; d < stage->rank; d++) {
        points *= stage_is_batch(stage, d) ? 1 : stage->length[d];
    }
    return points;
}

static int halved_among(const fftmod_problem *problem, axis_set axes)
{
    for (int d = 0; d < (int)problem->rank; d++) {
        if (axes & axis_bit(d) && problem->dims[d].role == ROLE_HALVED) {
            return d;
        }
    }
    return -1;
}

static fftmod_kind kind_of(const fftmod_problem *problem, int halved, transform_leg leg)
{
    if (halved < 0) {
        return problem->kind == KIND_R2R ? KIND_R2R : KIND_C2C;
    }
    return leg == LEG_BACK ? KIND_C2R : problem->kind;
}

static void attach_multiplier(const fftmod_problem *problem, multiplier_site site,
                              fftmod_type *type, ptrdiff_t *strides)
{
    *type = problem->multiplier_types[site];
    for (uint32_t d = 0; d < problem->rank; d++) {
        strides[d] = problem->dims[d].multiplier_strides[site];
    }
}

/* Appends a stage whose batch is what the data has now, so no stage carries rows of zeros. Each
 * applies the scale of its own lengths. */
static split_stage *begin_stage(stage_builder *b, axis_set axes, transform_leg leg)
{
    const fftmod_problem *problem = b->problem;
    split_stage *stage = &b->list->stages[b->list->count++];
    stage->halved = halved_among(problem, axes);
    stage->kind = kind_of(problem, stage->halved, leg);
    stage->precision = problem->precision;
    stage->scaling = leg == LEG_FORWARD ? SCALE_NONE : problem->scaling;
    stage->backward = leg == LEG_BACK || (leg == LEG_WHOLE && problem->backward);
    stage->convolves = leg == LEG_FORWARD_AND_BACK;
    stage->r2r = problem->r2r;
    stage->rank = (int)problem->rank + 1;
    stage->transformed = axes;
    stage->line = -1;
    stage->from = b->data;
    memcpy(stage->length, b->data.extent, sizeof stage->length);
    if (stage->convolves) {
        stage_array *response = &stage->response;
        attach_multiplier(problem, AT_SPECTRUM, &response->type, response->stride);
        for (uint32_t d = 0; d < problem->rank; d++) {
            response->extent[d] = multiplier_extent(&problem->dims[d], AT_SPECTRUM);
        }
        response->extent[problem->rank] = 1;
    }
    return stage;
}

/* Has the stage write a dense temporary, with the extents that the data has been given. */
static void end_stage(stage_builder *b, split_stage *stage)
{
    bool real = stage->kind == KIND_C2R || stage->kind == KIND_R2R;
    stage_array *data = &b->data;
    data->type = real ? real_type(stage->precision) : complex_type(stage->precision);
    data->multiplier_type = NO_MULTIPLIER;
    data->bytes = type_size(data->type);
    stage->cut = -1;
    for (int d = stage->rank - 1; d >= 0; d--) {
        data->stride[d] = (ptrdiff_t)data->bytes;
        data->multiplier_stride[d] = 0;
        data->bytes *= data->extent[d];
        if (stage_is_batch(stage, d) &&
            (stage->cut < 0 || stage->length[d] >= stage->length[stage->cut])) {
            stage->cut = d;
        }
    }
    stage->to = *data;
}

static size_t extent_after(const fftmod_dimension *dim, transform_leg leg)
{
    return leg == LEG_FORWARD ? multiplier_extent(dim, AT_SPECTRUM) : dim->out_length;
}

static void add_slab(stage_builder *b, axis_set axes, transform_leg leg)
{
    split_stage *stage = begin_stage(b, axes, leg);
    for (int d = 0; d < (int)b->problem->rank; d++) {
        if (axes & axis_bit(d)) {
            stage->length[d] = b->problem->dims[d].length;
            b->data.extent[d] = extent_after(&b->problem->dims[d], leg);
        }
    }
    end_stage(b, stage);
}

/* One stage of a four-step. */
typedef struct {
    int line;
    size_t n1, n2;
    bool along_p;
    bool reads_line, writes_line; /* and not the temporary of (p, q) */
    transform_leg leg;
} four_step_part;

static void add_four_step_part(stage_builder *b, four_step_part part)
{
    const fftmod_dimension *dim = &b->problem->dims[part.line];
    int q = (int)b->problem->rank;
    bool real = dim->role == ROLE_HALVED;
    size_t rows = real ? part.n1 / 2 + 1 : part.n1;
    line_indexing bins = real ? INDEX_HALF_BIN : INDEX_BIN;
    line_indexing indexing = part.along_p ? INDEX_SAMPLE : bins;

    split_stage *stage = begin_stage(b, axis_bit(part.along_p ? part.line : q), part.leg);
    stage->line = part.line;
    stage->n1 = part.n1;
    stage->n2 = stage->length[q] = part.n2;
    stage->length[part.line] = part.along_p ? part.n1 : rows;
    if (part.along_p) {
        stage->twiddles = part.reads_line ? TWIDDLES_AFTER : TWIDDLES_BEFORE;
    }
    b->data.extent[part.line] = part.writes_line ? extent_after(dim, part.leg) : rows;
    b->data.extent[q] = part.writes_line ? 1 : part.n2;
    end_stage(b, stage);
    stage->from.indexing = part.reads_line ? indexing : INDEX_DIRECT;
    stage->to.indexing = part.writes_line ? indexing : INDEX_DIRECT;
    stage->response.indexing = bins;
}

/* The largest that is at most the square root. It is 1 for a prime. */
static size_t middle_factor(size_t n)
{
    size_t factor = (size_t)sqrt((double)n);
    while (n % factor != 0) {
        factor--;
    }
    return factor;
}

/* The stage along p is the real one, so it comes first, or last if the result is real. */
static bool add_four_step(stage_builder *b, int line, transform_leg leg)
{
    const fftmod_problem *problem = b->problem;
    size_t n1 = middle_factor(problem->dims[line].length);
    size_t n2 = problem->dims[line].length / n1;
    if (n1 == 1 || problem->kind == KIND_R2R) {
        return false;
    }
    if (leg == LEG_FORWARD_AND_BACK) {
        add_four_step_part(b, (four_step_part){line, n1, n2, true, true, false, LEG_FORWARD});
        add_four_step_part(b, (four_step_part){line, n1, n2, false, false, false, leg});
        add_four_step_part(b, (four_step_part){line, n1, n2, true, false, true, LEG_BACK});
    } else {
        bool to_real = kind_of(problem, halved_among(problem, axis_bit(line)), leg) == KIND_C2R;
        add_four_step_part(b, (four_step_part){line, n1, n2, !to_real, true, false, leg});
        add_four_step_part(b, (four_step_part){line, n1, n2, to_real, false, true, leg});
    }
    return true;
}

static bool add_group(stage_builder *b, axis_set axes, double most_points, transform_leg leg)
{
    int first = __builtin_ctzll(axes);
    size_t length = b->problem->dims[first].length;
    bool only_axis = (double)length == signal_points(b->problem);
    if (axes == axis_bit(first) && (only_axis || (double)length > most_points)) {
        return add_four_step(b, first, leg);
    }
    add_slab(b, axes, leg);
    return true;
}

/* Where all axes would fit together, the longest goes apart, which gives both stages a long cut. */
static int group_axes(const fftmod_problem *problem, double most_points, axis_set *groups)
{
    int count = group_dimensions(problem, most_points, groups);
    if (count > 1 || __builtin_popcountll(groups[0]) == 1) {
        return count;
    }
    int longest = -1;
    for (int d = 0; d < (int)problem->rank; d++) {
        if (problem->dims[d].role == ROLE_TRANSFORMED &&
            (longest < 0 || problem->dims[d].length > problem->dims[longest].length)) {
            longest = d;
        }
    }
    groups[1] = axis_bit(longest);
    groups[0] &= ~groups[1];
    return 2;
}

/* The halved axis is in the first group. */
static bool add_groups(stage_builder *b, const axis_set *groups, int count, double most_points)
{
    const fftmod_problem *problem = b->problem;
    bool added = true;
    for (int i = 0; i < count; i++) {
        transform_leg leg = !problem->convolves ? LEG_WHOLE
                            : i < count - 1     ? LEG_FORWARD
                                                : LEG_FORWARD_AND_BACK;
        axis_set axes = groups[problem->kind == KIND_C2R ? count - 1 - i : i];
        added = added && add_group(b, axes, most_points, leg);
    }
    for (int i = count - 2; i >= 0 && problem->convolves; i--) {
        added = added && add_group(b, groups[i], most_points, LEG_BACK);
    }
    for (int i = 0; i < b->list->count; i++) {
        added &= (double)stage_signal_points(&b->list->stages[i]) <= most_points;
    }
    return added;
}

static void read_input(const fftmod_problem *problem, stage_array *in)
{
    in->type = problem->in_type;
    attach_multiplier(problem, AT_LOAD, &in->multiplier_type, in->multiplier_stride);
    for (uint32_t d = 0; d < problem->rank; d++) {
        in->extent[d] = problem->dims[d].in_length;
        in->stride[d] = problem->dims[d].in_stride;
    }
    in->extent[problem->rank] = 1;
}

static void write_result(const fftmod_problem *problem, stage_array *out)
{
    out->type = problem->out_type;
    out->bytes = 0;
    attach_multiplier(problem, AT_STORE, &out->multiplier_type, out->multiplier_stride);
    for (uint32_t d = 0; d < problem->rank; d++) {
        out->stride[d] = problem->dims[d].out_stride;
    }
}

fftmod_status stages_create(const fftmod_problem *problem, double most_points, stage_list *list)
{
    *list = (stage_list){0};
    if (problem->rank == PROBLEM_MAX_RANK || problem_points(problem) > MAX_POINTS) {
        return FFTMOD_NO_MEMORY;
    }
    axis_set groups[PROBLEM_MAX_RANK];
    int count = group_axes(problem, most_points, groups);
    list->stages = calloc((size_t)count * MAX_STAGES_PER_GROUP, sizeof *list->stages);
    stage_builder builder = {.problem = problem, .list = list};
    read_input(problem, &builder.data);
    if (list->stages == NULL || !add_groups(&builder, groups, count, most_points)) {
        stages_destroy(list);
        return FFTMOD_NO_MEMORY;
    }
    write_result(problem, &list->stages[list->count - 1].to);
    return FFTMOD_OK;
}

void stages_destroy(stage_list *list)
{
    free(list->stages);
    *list = (stage_list){0};
}
