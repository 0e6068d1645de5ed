/* The shape of a share's pieces, and the problem that they pose. */
#include "gpu/split/share.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/transfer/chunking.h"

static size_t share_extent(const split_stage *stage, const stage_share *share, int d)
{
    return d == stage->cut ? share->end - share->first : stage->length[d];
}

/* Grows a piece from one signal, taking first the dimensions that are innermost on the host. Of p
 * and q, the one that is the batch is the faster there. */
static void choose_widths(const split_stage *stage, double most_points, stage_share *share)
{
    double signal = (double)stage_signal_points(stage);
    double stride = (double)type_size(complex_type(stage->precision));
    double allowed = most_points / signal; /* both count signals */
    double preferred = STAGING_BYTES_PER_QUEUE / (signal * stride);
    assert(stage->rank >= 1 && stage->rank <= PROBLEM_MAX_RANK);
    int q = stage->rank - 1;
    memcpy(share->width, stage->length, sizeof share->width);
    share->piece_count = 1;
    for (int axis = q - 1; axis >= 0; axis--) {
        int d = axis == stage->line && stage_is_batch(stage, q) ? q : axis;
        if (stage_is_batch(stage, d)) {
            size_t extent = share_extent(stage, share, d);
            double wanted = fmin(allowed, fmax(preferred, MIN_RUN_BYTES / stride));
            size_t pieces = divide_up(extent, (size_t)fmax(1, fmin(wanted, (double)extent)));
            share->width[d] = divide_up(extent, pieces);
            share->piece_count *= divide_up(extent, share->width[d]);
            allowed /= (double)share->width[d];
            preferred /= (double)share->width[d];
        }
        stride *= (double)stage->length[axis] * (axis == stage->line ? (double)stage->n2 : 1);
    }
}

/* The halved dimension, the other transformed ones, and then the batch. So p is followed by q. */
static void order_on_device(const split_stage *stage, int *order)
{
    axis_set halved = axis_bit(stage->halved);
    const axis_set sets[] = {halved, stage->transformed & ~halved, ~stage->transformed};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        for (int d = stage->rank - 1; d >= 0; d--) {
            if (sets[i] & axis_bit(d)) {
                *order++ = d;
            }
        }
    }
}

void share_piece(const split_stage *stage, const stage_share *share, size_t number, stage_side side,
                 piece_array *piece)
{
    bool real = stage->kind == KIND_R2R || stage->kind == (side == SIDE_FROM ? KIND_R2C : KIND_C2R);
    piece->type = real ? real_type(stage->precision) : complex_type(stage->precision);
    index_box *box = &piece->box;
    box->rank = stage->rank;
    for (int d = stage->rank - 1; d >= 0; d--) {
        size_t width = share->width[d];
        size_t pieces = divide_up(share_extent(stage, share, d), width);
        box->first[d] = (d == stage->cut ? share->first : 0) + number % pieces * width;
        box->end[d] = box->first[d] + (d == stage->halved && !real ? width / 2 + 1 : width);
        number /= pieces;
    }
    int order[PROBLEM_MAX_RANK] = {0};
    order_on_device(stage, order);
    piece->bytes = box_place_densely(box, order, piece->type, &piece->place);
    for (int d = 0; d < stage->rank; d++) {
        box_narrow(box, d, 0, d == stage->cut ? share->end : stage->length[d]);
    }
}

/* `problem` is zeroed. These locals would otherwise stay on the stack throughout planning. */
__attribute__((noinline)) static void pose_piece(const split_stage *stage, const stage_share *share,
                                                 fftmod_problem *problem)
{
    piece_array from;
    piece_array to;
    share_piece(stage, share, 0, SIDE_FROM, &from);
    share_piece(stage, share, 0, SIDE_TO, &to);
    problem->kind = stage->kind;
    problem->backward = stage->backward;
    problem->scaling = stage->scaling;
    problem->precision = stage->precision;
    problem->r2r = stage->r2r;
    problem->convolves = stage->convolves;
    problem->in_type = from.type;
    problem->out_type = to.type;
    problem->in_place = stage_is_in_place(stage);
    problem->multiplier_types[AT_SPECTRUM] = stage->convolves ? from.type : NO_MULTIPLIER;
    problem->rank = (uint32_t)stage->rank;
    for (int d = 0; d < stage->rank; d++) {
        problem->dims[d] = (fftmod_dimension){
            .length = share->width[d],
            .in_length = box_extent(&from.box, d),
            .out_length = box_extent(&to.box, d),
            .in_stride = from.place.stride[d],
            .out_stride = to.place.stride[d],
            .role = stage_is_batch(stage, d) ? ROLE_BATCH
                    : d == stage->halved     ? ROLE_HALVED
                                             : ROLE_TRANSFORMED,
            .multiplier_strides[AT_SPECTRUM] = stage->convolves ? from.place.stride[d] : 0,
        };
    }
    problem_simplify(problem);
}

fftmod_status share_plan(const gpu_device *device, const split_stage *stage, double most_points,
                         stage_share *share)
{
    fftmod_problem *problem = calloc(1, sizeof *problem);
    if (problem == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    choose_widths(stage, most_points, share);
    pose_piece(stage, share, problem);
    array_alignment aligned = {.in = true, .out = true};
    fftmod_status status = program_create(device, problem, aligned, &share->program);
    free(problem);
    return status;
}

void share_forget_program(stage_share *share)
{
    if (share->program != NULL) {
        program_destroy(share->program);
        share->program = NULL;
    }
}

double share_piece_points(const split_stage *stage, const stage_share *share)
{
    double points = 1;
    for (int d = 0; d < stage->rank; d++) {
        points *= (double)share->width[d];
    }
    return points;
}

/* The most that a piece takes of a host array and of its multiplier, once they are packed. */
static void count_packed(const stage_array *array, const piece_array *piece, piece_memory *memory)
{
    size_t values = piece->bytes / type_size(piece->type);
    piece_memory_add(memory, values * type_size(array->type));
    if (array->multiplier_type != NO_MULTIPLIER) {
        piece_memory_add(memory, values * type_size(array->multiplier_type));
    }
}

piece_memory share_piece_memory(const split_stage *stage, const stage_share *share)
{
    piece_memory memory = {0};
    piece_memory loading = {0};
    piece_memory storing = {0};
    piece_array piece;
    share_piece(stage, share, 0, SIDE_FROM, &piece);
    piece_memory_add(&memory, piece.bytes);
    piece_memory_add(&memory, stage->convolves ? piece.bytes : 0);
    count_packed(&stage->from, &piece, &loading);
    share_piece(stage, share, 0, SIDE_TO, &piece);
    piece_memory_add(&memory, stage_is_in_place(stage) ? 0 : piece.bytes);
    count_packed(&stage->to, &piece, &storing);
    piece_memory_add(&memory, program_run_bytes(share->program));
    memory.total += fmax(loading.total, storing.total);
    memory.largest = fmax(memory.largest, fmax(loading.largest, storing.largest));
    return memory;
}
