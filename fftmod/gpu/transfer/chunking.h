/* Cuts a problem on host arrays into pieces that a GPU can take one at a time. A cutting is plain
 * data: it needs no GPU, and knows nothing of what is run on a piece.
 *
 * A line is the values along one transformed dimension, and a signal the values along all of them.
 * A pass transforms some of the dimensions, and a piece of it is a batch of its signals.
 * A filter is always one pass. */
#ifndef FFTMOD_GPU_TRANSFER_CUTTING_H
#define FFTMOD_GPU_TRANSFER_CUTTING_H

#include "common/problem.h"
#include "common/status.h"

/* The spare array is dense, in the order of the result. */
typedef enum { HOST_IN, HOST_OUT, HOST_SPARE, HOST_ARRAY_COUNT } host_array;

typedef struct {
    double signal_points;   /* a pass takes no more dimensions than fit this, but always one */
    double piece_points;    /* a piece takes no more signals than fit this, but always one */
    size_t preferred_bytes; /* of a piece's input or result, where the layout allows */
} cut_limits;

typedef struct {
    fftmod_problem problem;
    host_array from, to; /* if they are the same, no piece writes what another reads */
    size_t piece_count;

    /* A piece has `width` indices of batch dimension `cut`, one of each batch dimension before it,
     * and all of the rest. `cut` is -1 if there is one piece. */
    int cut;
    size_t width;
} cut_pass;

/* The input is never written: the result of an in-place problem is left in the spare array. */
typedef struct {
    int pass_count;
    cut_pass *passes;
    size_t spare_bytes;
} cutting;

/* The last piece along the cut is narrow, unless the width divides the length. */
typedef enum { PIECE_FULL, PIECE_NARROW, PIECE_SHAPE_COUNT } piece_shape;

typedef struct {
    piece_shape shape;
    ptrdiff_t in_offset, out_offset, response_offset; /* bytes */
} piece_place;

fftmod_status cutting_create(const fftmod_problem *problem, cut_limits limits, cutting *result);

/* Accepts a zeroed cutting, and leaves one. */
void cutting_destroy(cutting *cuts);

/* Gives the problem that the pieces of one shape pose, or false if there are none. */
bool pass_piece_problem(const cut_pass *pass, piece_shape shape, fftmod_problem *piece);

piece_place pass_piece_place(const cut_pass *pass, size_t number);

double signal_points(const fftmod_problem *problem);
size_t longest_line(const fftmod_problem *problem);

#endif
