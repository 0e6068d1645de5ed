/* A contiguous line that fills the lanes by itself.
 *
 * Seen as `radix` rows of m values, it is transformed down the columns, twiddled, and transposed, all
 * in registers, a square at a time. Lane k then holds the m values whose transform is bins k,
 * k + radix, and so on, which makes each point of the finished tile a run of neighbouring bins. The
 * radix is LANES, or half of that with two lines to a tile. */
#ifndef FFTMOD_CPU_KERNEL_TILE_SPLIT_H
#define FFTMOD_CPU_KERNEL_TILE_SPLIT_H

#include "panel.h"
#include "tile.h"
#include "transpose.h"

INLINE void split_square(butterfly_ports ports, const factor_tables *twiddles, size_t entry,
                         cvec *tile, const uint32_t *slots, int radix, factor_kind kind)
{
    cvec x[LANES];
    ports.points = x;
    butterfly(&ports, PASS_FIRST_FROM_MEMORY, radix);
    vec re[LANES];
    vec im[LANES];
    UNROLLED
    for (int k = 0; k < radix; k++) {
        cvec value = k == 0 ? x[0] : with_factor(x[k], twiddles, kind, entry + k - 1, k - 1, 1);
        re[k] = value.re;
        im[k] = value.im;
    }
    transpose_lanes(re, radix);
    UNROLLED
    for (int j = 0; j < radix; j++) {
        tile[slots[j]].re = re[j];
    }
    transpose_lanes(im, radix);
    UNROLLED
    for (int j = 0; j < radix; j++) {
        tile[slots[j]].im = im[j];
    }
}

/* If the radix does not divide m, the last square overlaps the one before. */
INLINE void split_lines(const tile_job *job, const fused_rows *lines, factor_tables twiddles,
                        int radix, factor_kind kind)
{
    size_t m = job->plan->length;
    const uint32_t *slots = job->plan->slots;
    ptrdiff_t row_stride = (ptrdiff_t)m * COMPLEX_BYTES;
    ptrdiff_t wrap = job->plan->backward ? radix * row_stride : 0;
    butterfly_ports ports = {
        .span = 1,
        .row_stride = job->plan->backward ? -row_stride : row_stride,
        .gap = radix == LANES ? (ptrdiff_t)sizeof(vec) : lines->gap,
        .lanes = LANES,
    };
    for (size_t i = 0; i < job->tiles; i++) {
        char *line = lines->origin + (ptrdiff_t)i * lines->tile_stride;
        cvec *tile = job->tile + i * job->pitch;
        for (size_t next = 0, entry = 0; next < m; next += radix, entry += radix - 1) {
            size_t column = smaller(next, m - radix);
            ports.first_row = line + column * COMPLEX_BYTES;
            ports.row = ports.first_row + wrap;
            pace(job->ahead, 2 * radix);
            split_square(ports, &twiddles, entry, tile, slots + column, radix, kind);
        }
    }
}

OUTLINE void load_split(const sweep *work, const tile_job *job, const fused_rows *lines)
{
    bool nudged = work->in.factors.kind == FACTORS_NUDGED;
    if (LANES > 1 && work->tile_lanes == 1) {
        nudged ? split_lines(job, lines, work->in.factors, LANES, FACTORS_NUDGED)
               : split_lines(job, lines, work->in.factors, LANES, FACTORS_POINTS);
    } else if (PAIRS > 1) {
        nudged ? split_lines(job, lines, work->in.factors, PAIRS, FACTORS_NUDGED)
               : split_lines(job, lines, work->in.factors, PAIRS, FACTORS_POINTS);
    }
}

/* Copies a line that has to be converted or padded first. */
OUTLINE void stage_line(const sweep_side *side, const char *line, real *copy)
{
    const value_format *format = &side->format;
    size_t reals = 2 * side->rows;
    size_t present = smaller(format->limit, reals) * 2 / side->row_position;
    present = smaller(present, reals);
    if (format->type == NATIVE_TYPE) {
        memcpy(copy, line, present * sizeof(real));
    } else {
        for (size_t i = 0; i < present; i += LANES) {
            store((char *)(copy + i),
                  load_converted(format->type, line + (ptrdiff_t)i * format->imaginary,
                                 format->imaginary, smaller(LANES, present - i)));
        }
    }
    memset(copy + present, 0, (reals - present) * sizeof(real));
}

/* A line left over from pairs is taken twice. There is room for staging beyond the tiles. */
INLINE void run_split_job(const sweep *work, tile_job *job, fused_rows source, fused_rows target,
                          size_t lines)
{
    ptrdiff_t in_stride = work->in.lane_stride;
    if (work->in.format.type != NATIVE_TYPE || work->in.format.limit != NO_LIMIT) {
        real *copies = (real *)(job->tile + job->tiles * job->pitch);
        for (size_t i = 0; i < lines; i++) {
            stage_line(&work->in, source.origin + (ptrdiff_t)i * in_stride,
                       copies + i * 2 * work->in.rows);
        }
        source.origin = (char *)copies;
        in_stride = (ptrdiff_t)work->in.rows * COMPLEX_BYTES;
    }
    source.tile_stride = (ptrdiff_t)work->tile_lanes * in_stride;
    if (work->tile_lanes == 2) {
        source.gap = lines == 1 ? 0 : in_stride;
        target.gap = lines == 1 ? 0 : work->out.lane_stride;
    }
    load_split(work, job, &source);
    job->target = &target;
    transform_tile(job);
}

INLINE void run_split_panel(const sweep *work, const panel *in, const panel *out, cvec *spare)
{
    tile_job job = {work->plan, in->tile, in->tiles, work->tile_pitch, spare, .ahead = in->ahead};
    fused_rows target = {
        .origin = out->origin,
        .stride = (work->tile_lanes == 1 ? LANES : PAIRS) * COMPLEX_BYTES,
        .tile_stride = (ptrdiff_t)work->tile_lanes * work->out.lane_stride,
        .gap = sizeof(vec),
        .lanes = LANES,
        .scale = out->scale,
    };
    run_split_job(work, &job, (fused_rows){.origin = in->origin}, target, in->tiles * in->lanes);
}

#endif
