/* Element-wise work on whole lines: what real transforms need around complex sweeps. */
#ifndef FFTMOD_CPU_KERNEL_LINES_H
#define FFTMOD_CPU_KERNEL_LINES_H

#include "tile_real.h"

/* Elements start to end - 1 of one run. `in`, `out` and `position` are those of element 0. */
typedef struct {
    const char *in;
    char *out;
    size_t position;
    size_t start, end;
    prefetcher *ahead;
} line_piece;

static void copy_piece(const line_work *work, const line_piece *piece)
{
    const value_format from = work->in;
    const value_format to = work->out;
    const nest_loop run = work->run;
    real sign = work->operation == LINE_CONJUGATE ? -1 : 1;
    size_t position_step = (size_t)run.step[TRACK_POSITION];
    size_t present = count_below(from.limit, piece->position, position_step, piece->end);
    for (size_t i = piece->start; i < piece->end; i += LANES) {
        pace(piece->ahead, 1);
 cvec value = {0};
        if (i < present) {
            value = load_lanes(&from, piece->in + (ptrdiff_t)i * run.step[TRACK_IN],
                               run.step[TRACK_IN], smaller(LANES, present - i));
            value.im *= sign;
        }
        store_lanes(&to, piece->out + (ptrdiff_t)i * run.step[TRACK_OUT], run.step[TRACK_OUT],
                    value, smaller(LANES, piece->end - i));
    }
}

static void clear_imaginary(const line_work *work, const line_piece *piece)
{
    for (size_t i = piece->start; i < piece->end; i++) {
        *(real *)(piece->out + (ptrdiff_t)i * work->run.step[TRACK_OUT] + work->out.imaginary) = 0;
    }
}

/* Bins `bin` and down, of which those from the limit on are zero. */
OUTLINE cvec load_falling(const value_format *format, const char *line, ptrdiff_t stride,
                          size_t bin, size_t count)
{
    size_t lowest = bin + 1 - count;
    size_t present = count_below(format->limit, lowest, 1, count);
    scalar rising[2 * LANES] = {0};
    store_columns((char *)(rising + LANES),
                  load_lanes(format, line + (ptrdiff_t)lowest * stride, stride, present), LANES);
    return reverse_lanes(load_columns((const char *)(rising + count), LANES));
}

/* Bins 0 and n/2 are real, and share the first pair. */
static void tangle_ends(const line_work *work, const line_piece *piece)
{
    ptrdiff_t half = (ptrdiff_t)work->half;
    cvec first = load_lanes(&work->in, piece->in, COMPLEX_BYTES, 1);
    if (work->operation == LINE_UNTANGLE) {
        first = scaled(first, 2 * (real)work->scale);
        store_lanes(&work->out, piece->out, COMPLEX_BYTES, (cvec){.re = first.re + first.im}, 1);
        store_lanes(&work->out, piece->out + half * work->run.step[TRACK_OUT], COMPLEX_BYTES,
                    (cvec){.re = first.re - first.im}, 1);
    } else {
        cvec last = load_lanes(&work->in, piece->in + half * work->run.step[TRACK_IN],
                               COMPLEX_BYTES, work->half < work->in.limit ? 1 : 0);
        cvec pair = {first.re + last.re, first.re - last.re};
        store_lanes(&work->out, piece->out, COMPLEX_BYTES, scaled(pair, (real)work->scale), 1);
    }
}

INLINE void tangle_vectors(cvec *low, cvec *high, cvec twiddles, real scale)
{
    mirrored bins = fold_bins(*low, *high);
    unfold_bins(scaled(bins.sum, scale), multiply(bins.difference, twiddles), low, high);
}

/* Element i of the run is bin i + 1, and goes with bin n/2 - i - 1. The twiddles carry the scale.
 */
static void tangle_piece(const line_work *work, const line_piece *piece)
{
    const char *in = piece->in;
    char *out = piece->out;
    ptrdiff_t in_stride = work->run.step[TRACK_IN];
    ptrdiff_t out_stride = work->run.step[TRACK_OUT];
    size_t half = work->half;
    const scalar *twiddles = work->factors.scalars;
    cvec nudge = *(const cvec *)work->factors.points;
    real scale = (real)work->scale;
    if (piece->start == 0) {
        tangle_ends(work, piece);
    }

    size_t i = piece->start;
    bool plain = is_native_complex(&work->in) && is_native_complex(&work->out) &&
                 in_stride == COMPLEX_BYTES && out_stride == COMPLEX_BYTES &&
                 work->in.limit >= half;
    for (size_t end = piece->end; plain && i + LANES <= end; i += LANES) {
        pace(piece->ahead, 2);
 size_t low_offset = (i + 1) * COMPLEX_BYTES;
        size_t high_offset = (half - i - LANES) * COMPLEX_BYTES;
        cvec low = load_columns(in + low_offset, LANES);
        cvec high = reverse_lanes(load_columns(in + high_offset, LANES));
        tangle_vectors(&low, &high, nudged(twiddles[i / LANES], nudge), scale);
        store_columns(out + low_offset, low, LANES);
        store_columns(out + high_offset, reverse_lanes(high), LANES);
    }
    for (; i < piece->end; i += LANES) {
        size_t count = smaller(LANES, piece->end - i);
        ptrdiff_t low_bin = (ptrdiff_t)i + 1;
        ptrdiff_t high_bin = (ptrdiff_t)half - low_bin;
        cvec low = load_lanes(&work->in, in + low_bin * in_stride, in_stride,
                              count_below(work->in.limit, i + 1, 1, count));
        cvec high = (size_t)high_bin < work->in.limit
                        ? load_lanes(&work->in, in + high_bin * in_stride, -in_stride, count)
                        : load_falling(&work->in, in, in_stride, (size_t)high_bin, count);
        tangle_vectors(&low, &high, nudged(twiddles[i / LANES], nudge), scale);
        store_lanes(&work->out, out + low_bin * out_stride, out_stride, low, count);
        store_lanes(&work->out, out + high_bin * out_stride, -out_stride, high, count);
    }
}

static void run_lines(const line_work *work, const char *in, char *out, size_t first, size_t last, prefetcher *ahead)
{
    nest_cursor cursor = cursor_at(&work->pieces, first);
    for (size_t item = first; item < last; item++, cursor_advance(&cursor, &work->pieces)) {
        ptrdiff_t start = cursor.offset[TRACK_TABLE];
        line_piece piece = {
            .in = in + (cursor.offset[TRACK_IN] - start * work->run.step[TRACK_IN]),
            .out = out + (cursor.offset[TRACK_OUT] - start * work->run.step[TRACK_OUT]),
            .position =
                (size_t)(cursor.offset[TRACK_POSITION] - start * work->run.step[TRACK_POSITION]),
            .start = (size_t)start,
            .end = smaller((size_t)start + work->piece_length, work->run.count),
 .ahead = ahead,
};
        if (work->operation == LINE_CLEAR_IMAGINARY) {
            clear_imaginary(work, &piece);
        } else if (work->operation == LINE_COPY || work->operation == LINE_CONJUGATE) {
            copy_piece(work, &piece);
        } else {
            tangle_piece(work, &piece);
        }
    }
}

#endif
