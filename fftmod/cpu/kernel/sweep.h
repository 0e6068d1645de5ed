/* Running a sweep: panel after panel is loaded, transformed and stored. */
#ifndef FFTMOD_CPU_KERNEL_SWEEP_H
#define FFTMOD_CPU_KERNEL_SWEEP_H

#include "tile_io.h"
#include "tile_real.h"

/* The tile is loaded beyond its own end, so that the second transform ends in the right place. */
static void convolve_tile(const tile_job *job, const cvec *spectrum)
{
    size_t length = job->plan->length;
    const uint32_t *slots = job->plan->slots;
    cvec *loaded = job->tile + length;
    transform_tile(&(tile_job){job->plan, loaded, job->spare, job->source, NULL, job->ahead});
    job->tile[0] = multiply(loaded[0], spectrum[0]);
    for (size_t k = 1; k < length; k++) {
        job->tile[slots[length - k]] = multiply(loaded[k], spectrum[k]);
    }
    transform_tile(&(tile_job){job->plan, job->tile, job->spare, NULL, job->target, job->ahead});
}

INLINE void run_body(const sweep *work, const tile_job *job, size_t table)
{
    switch (work->body) {
    case BODY_COMPLEX:
        transform_tile(job);
        break;
    case BODY_EVEN_TO_HALF:
        even_to_half(job, work->body_table);
        break;
    case BODY_HALF_TO_EVEN:
        half_to_even(job, work->body_table);
        break;
    case BODY_ODD_TO_HALF:
        odd_to_half(job);
        break;
    case BODY_HALF_TO_ODD:
        half_to_odd(job);
        break;
    case BODY_CONVOLVE:
        convolve_tile(job, (const cvec *)work->body_table + table * job->plan->length);
        break;
    }
}

/* Whether a side moves the whole panel at once rather than each tile when its turn comes. */
INLINE bool moves_panels(const sweep_side *side)
{
    return side->access == ACCESS_COLUMNS || side->access == ACCESS_ANY;
}

INLINE void run_tile(const sweep *work, const panel *in, const panel *out, cvec *spare, real scale)
{
    fused_rows source = {in->origin, work->in.row_stride, in->lanes, 1};
    fused_rows target = {out->origin, work->out.row_stride, out->lanes, scale};
    tile_job job = {.plan = work->plan, .tile = in->tile, .spare = spare, .ahead = in->ahead};
    bool can_fuse = CHEAP_MASKS || in->lanes == LANES;
    if (work->in.access == ACCESS_FUSED && can_fuse) {
        job.source = &source;
    } else if (!moves_panels(&work->in)) {
        load_panel(work, in);
    }
    if (work->out.access == ACCESS_FUSED && can_fuse) {
        job.target = &target;
    }
    run_body(work, &job, in->table);
    if (job.target == NULL && !moves_panels(&work->out)) {
        store_panel(work, out, scale);
    }
}

/* `tiles` holds the plan's spare points and then the panel. */
static void run_sweep(const sweep *work, const char *in, char *out, void *tiles, size_t first, size_t last, prefetcher *ahead)
{
    real scale = (real)work->scale;
    cvec *spare = tiles;
    nest_cursor cursor = cursor_at(&work->panels, first);
    for (size_t item = first; item < last; item++) {
        panel source = {
            .tile = spare + work->plan->spare_points,
            .origin = (char *)in + cursor.offset[TRACK_IN],
            .lanes =
                smaller(work->panel_lanes, work->lane_count - cursor.index[0] * work->panel_lanes),
            .position = (size_t)cursor.offset[TRACK_POSITION],
            .table = (size_t)cursor.offset[TRACK_TABLE],
 .ahead = ahead,
        };
        panel target = source;
        target.origin = out + cursor.offset[TRACK_OUT];
        cursor_advance(&cursor, &work->panels);
        if (wants_prefetch(work->next) && item + 1 < last) {
            prefetcher_aim(ahead, work->next, in, out, &cursor);
        }

        if (moves_panels(&work->in)) {
            load_panel(work, &source);
        }
        for (size_t lane = 0; lane < source.lanes; lane += LANES) {
            panel tile_in = tile_of(work, &work->in, &source, lane);
            panel tile_out = tile_of(work, &work->out, &target, lane);
            run_tile(work, &tile_in, &tile_out, spare, scale);
        }
        if (moves_panels(&work->out)) {
            store_panel(work, &target, scale);
        }
    }
}

#endif
