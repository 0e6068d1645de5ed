/* Loading and storing tiles. Converting, padding, cropping, twiddling and scaling all happen here,
 * on the way through the registers. */
#ifndef FFTMOD_CPU_KERNEL_TILE_IO_H
#define FFTMOD_CPU_KERNEL_TILE_IO_H

#include "lanes.h"
#include "pacing.h"

/* One tile, or several that are neighbours along the lanes, and its place in one side's memory. */
typedef struct {
    cvec *tile;
    char *origin;
    size_t lanes;
    size_t position;
    size_t table;
    prefetcher *ahead;
} panel;

/* factor_tables, narrowed to one tile. */
typedef struct {
    const cvec *points;
    const scalar *scalars;
} tile_factors;

INLINE tile_factors factors_of(const sweep_side *side, size_t table)
{
    tile_factors factors = {side->factors.points, side->factors.scalars};
    if (factors.scalars != NULL) {
        factors.scalars += table * side->rows;
    } else if (factors.points != NULL) {
        factors.points += table * side->rows;
    }
    return factors;
}

INLINE bool has_factors(const sweep_side *side)
{
    return side->factors.points != NULL || side->factors.scalars != NULL;
}

INLINE cvec with_factor(cvec value, tile_factors factors, size_t row)
{
    if (factors.scalars == NULL) {
        return factors.points == NULL ? value : multiply(value, factors.points[row]);
    }
    if (factors.points == NULL) {
        return rotate(value, factors.scalars[row]);
    }
    return multiply(value, nudged(factors.scalars[row], factors.points[row]));
}

/* Rows that are within the side's limit in every lane. The next row may be so in part. */
INLINE size_t whole_rows(const sweep *work, const sweep_side *side, const panel *at)
{
    size_t last_lane = at->position + (at->lanes - 1) * work->lane_position;
    return count_below(side->format.limit, last_lane + side->format.imaginary_position,
                       side->row_position, side->rows);
}

/* Lanes of a row whose part at position `offset` is within the limit. */
INLINE size_t lanes_within(const sweep *work, const sweep_side *side, const panel *at, size_t row,
                           size_t offset)
{
    return count_below(side->format.limit, at->position + row * side->row_position + offset,
                       work->lane_position, at->lanes);
}

INLINE panel tile_of(const sweep *work, const sweep_side *side, const panel *at, size_t lane)
{
    return (panel){
        .tile = at->tile + lane / LANES * work->tile_pitch,
        .origin = at->origin + (ptrdiff_t)lane * side->lane_stride,
        .lanes = smaller(LANES, at->lanes - lane),
        .position = at->position + lane * work->lane_position,
        .table = at->table + lane / LANES * work->tile_table,
 .ahead = at->ahead,
    };
}

/* Hardware prefetchers do not follow a stride across pages. */
INLINE void prefetch_row(const char *row, size_t bytes, bool for_writing)
{
    const char *line = row - (uintptr_t)row % CACHE_LINE;
    for (; line < row + bytes; line += CACHE_LINE) {
        if (for_writing) {
            __builtin_prefetch(line, 1, 3);
        } else {
            __builtin_prefetch(line, 0, 3);
        }
    }
}

/* Row by row across the whole panel, so that each cache line is visited once. */
INLINE void load_across(const sweep *work, const panel *at, size_t rows, bool plain)
{
    const sweep_side side = work->in;
    const panel whole = *at;
    const uint32_t *slots = work->in_slots;
    size_t pitch = work->tile_pitch;
    size_t row_bytes = whole.lanes * stride_magnitude(side.lane_stride);
    for (size_t row = 0; row < rows; row++) {
        const char *address = whole.origin + (ptrdiff_t)row * side.row_stride;
        if (side.lookahead != 0 && row + side.lookahead < rows) {
            prefetch_row(address + (ptrdiff_t)side.lookahead * side.row_stride, row_bytes, false);
        }
        pace(whole.ahead, divide_up(whole.lanes, LANES));
 cvec *point = whole.tile + slots[row];
        size_t table = whole.table;
        for (size_t lane = 0; lane < whole.lanes; lane += LANES) {
            size_t count = smaller(LANES, whole.lanes - lane);
            if (plain) {
                *point =
                    count == LANES ? load_columns(address, LANES) : load_columns(address, count);
            } else {
                cvec value = load_lanes(&side.format, address, side.lane_stride, count);
                *point = with_factor(value, factors_of(&side, table), row);
            }
            address += LANES * side.lane_stride;
            point += pitch;
            table += work->tile_table;
        }
    }
}

INLINE void store_across(const sweep *work, const panel *at, size_t rows, real scale, bool plain)
{
    const sweep_side side = work->out;
    const panel whole = *at;
    size_t pitch = work->tile_pitch;
    size_t row_bytes = whole.lanes * stride_magnitude(side.lane_stride);
    for (size_t row = 0; row < rows; row++) {
        char *address = whole.origin + (ptrdiff_t)row * side.row_stride;
        if (side.lookahead != 0 && row + side.lookahead < rows) {
            prefetch_row(address + (ptrdiff_t)side.lookahead * side.row_stride, row_bytes, true);
        }
        pace(whole.ahead, divide_up(whole.lanes, LANES));
 const cvec *point = whole.tile + row;
        size_t table = whole.table;
        for (size_t lane = 0; lane < whole.lanes; lane += LANES) {
            size_t count = smaller(LANES, whole.lanes - lane);
            cvec value = scaled(*point, scale);
            if (!plain) {
                value = with_factor(value, factors_of(&side, table), row);
                store_lanes(&side.format, address, side.lane_stride, value, count);
            } else if (count == LANES) {
                store_columns(address, value, LANES);
            } else {
                store_columns(address, value, count);
            }
            address += LANES * side.lane_stride;
            point += pitch;
            table += work->tile_table;
        }
    }
}

/* Rows `row` to `row + count - 1` of one tile whose lanes are contiguous lines; count <= PAIRS. */
INLINE void load_square(const sweep_side *side, const panel *at, const uint32_t *slots,
                        tile_factors factors, size_t row, size_t count, size_t lanes, bool native)
{
    pace(at->ahead, PAIRS);
    vec lines[2 * PAIRS];
    const char *address = at->origin + (ptrdiff_t)row * side->row_stride;
    UNROLLED
    for (size_t lane = 0; lane < 2 * PAIRS; lane++, address += side->lane_stride) {
        lines[lane] = lane >= lanes ? (vec){0}
                      : native      ? load_some(address, 2 * count)
                               : load_converted(side->format.type, address, side->format.imaginary,
                                                2 * count);
    }
    transpose_pairs(lines);
    transpose_pairs(lines + PAIRS);
    UNROLLED
    for (size_t i = 0; i < PAIRS; i++) {
        if (i < count) {
            cvec value = deinterleave((interleaved){lines[i], lines[PAIRS + i]});
            at->tile[slots[row + i]] = with_factor(value, factors, row + i);
        }
    }
}

INLINE void store_square(const sweep_side *side, const panel *at, tile_factors factors, real scale,
                         size_t row, size_t count, size_t lanes)
{
    pace(at->ahead, PAIRS);
    vec lines[2 * PAIRS];
    UNROLLED
    for (size_t i = 0; i < PAIRS; i++) {
        cvec value = {0};
        if (i < count) {
            value = at->tile[row + i];
            value = with_factor(scale == 1 ? value : scaled(value, scale), factors, row + i);
        }
        interleaved pairs = interleave(value);
        lines[i] = pairs.first;
        lines[PAIRS + i] = pairs.last;
    }
    transpose_pairs(lines);
    transpose_pairs(lines + PAIRS);
    char *address = at->origin + (ptrdiff_t)row * COMPLEX_BYTES;
    UNROLLED
    for (size_t lane = 0; lane < 2 * PAIRS; lane++, address += side->lane_stride) {
        if (lane < lanes) {
            store_some(address, lines[lane], 2 * count);
        }
    }
}

OUTLINE void load_transposed(const sweep *work, const panel *at, size_t rows)
{
    const sweep_side side = work->in;
    const panel tile = *at;
    const uint32_t *slots = work->in_slots;
    tile_factors factors = factors_of(&side, tile.table);
    bool native = side.format.type == NATIVE_TYPE;
    size_t row = 0;
    for (; native && tile.lanes == LANES && row + PAIRS <= rows; row += PAIRS) {
        load_square(&side, &tile, slots, factors, row, PAIRS, LANES, true);
    }
    for (; native && row < rows; row += PAIRS) {
        load_square(&side, &tile, slots, factors, row, smaller(PAIRS, rows - row), tile.lanes,
                    true);
    }
    for (; row < rows; row += PAIRS) {
        load_square(&side, &tile, slots, factors, row, smaller(PAIRS, rows - row), tile.lanes,
                    false);
    }
}

OUTLINE void store_transposed(const sweep *work, const panel *at, size_t rows, real scale)
{
    const sweep_side side = work->out;
    const panel tile = *at;
    tile_factors factors = factors_of(&side, tile.table);
    size_t row = 0;
    if (tile.lanes == LANES && !has_factors(&side)) {
        for (; row + PAIRS <= rows; row += PAIRS) {
            store_square(&side, &tile, (tile_factors){0}, scale, row, PAIRS, LANES);
        }
    } else if (tile.lanes == LANES && scale == 1) {
        for (; row + PAIRS <= rows; row += PAIRS) {
            store_square(&side, &tile, factors, 1, row, PAIRS, LANES);
        }
    }
    for (; row < rows; row += PAIRS) {
        store_square(&side, &tile, factors, scale, row, smaller(PAIRS, rows - row), tile.lanes);
    }
}

/* Fills a tile from the row that crosses the limit on. */
OUTLINE void load_padding(const sweep *work, const panel *at, size_t row)
{
    const sweep_side *side = &work->in;
    const value_format *format = &side->format;
    const char *address = at->origin + (ptrdiff_t)row * side->row_stride;
    size_t count = lanes_within(work, side, at, row, 0);
    if (count > 0) {
        cvec value = {.re = load_part(format->type, address, side->lane_stride, count)};
        count = lanes_within(work, side, at, row, format->imaginary_position);
        if (format->has_imaginary) {
            value.im =
                load_part(format->type, address + format->imaginary, side->lane_stride, count);
        }
        at->tile[work->in_slots[row]] = with_factor(value, factors_of(side, at->table), row);
        row++;
    }
    for (; row < side->rows; row++) {
        at->tile[work->in_slots[row]] = (cvec){0};
    }
}

/* Stores what is within the limit of the row that crosses it. */
OUTLINE void store_edge(const sweep *work, const panel *at, size_t row, real scale)
{
    const sweep_side *side = &work->out;
    char *address = at->origin + (ptrdiff_t)row * side->row_stride;
    cvec value = with_factor(scaled(at->tile[row], scale), factors_of(side, at->table), row);
    store_part(address, side->lane_stride, value.re, lanes_within(work, side, at, row, 0));
    if (side->format.has_imaginary) {
        store_part(address + side->format.imaginary, side->lane_stride, value.im,
                   lanes_within(work, side, at, row, side->format.imaginary_position));
    }
}

INLINE bool is_plain(const sweep_side *side)
{
    return side->access <= ACCESS_COLUMNS && !has_factors(side);
}

/* With ACCESS_ROWS the panel is a single tile. */
OUTLINE void load_panel(const sweep *work, const panel *at)
{
    size_t rows = whole_rows(work, &work->in, at);
    if (LANES > 1 && work->in.access == ACCESS_ROWS) {
        load_transposed(work, at, rows);
    } else if (is_plain(&work->in)) {
        load_across(work, at, rows, true);
    } else {
        load_across(work, at, rows, false);
    }
    for (size_t lane = 0; rows < work->in.rows && lane < at->lanes; lane += LANES) {
        panel tile = tile_of(work, &work->in, at, lane);
        load_padding(work, &tile, rows);
    }
}

OUTLINE void store_panel(const sweep *work, const panel *at, real scale)
{
    size_t rows = whole_rows(work, &work->out, at);
    if (LANES > 1 && work->out.access == ACCESS_ROWS) {
        store_transposed(work, at, rows, scale);
    } else if (is_plain(&work->out)) {
        store_across(work, at, rows, scale, true);
    } else {
        store_across(work, at, rows, scale, false);
    }
    for (size_t lane = 0; rows < work->out.rows && lane < at->lanes; lane += LANES) {
        panel tile = tile_of(work, &work->out, at, lane);
        store_edge(work, &tile, rows, scale);
    }
}

#endif
