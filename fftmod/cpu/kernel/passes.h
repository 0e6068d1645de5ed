/* One pass of butterflies over a tile, for each inline radix and each way in and out. */
#ifndef FFTMOD_CPU_KERNEL_PASSES_H
#define FFTMOD_CPU_KERNEL_PASSES_H

#include "butterflies.h"
#include "lanes.h"
#include "pacing.h"

/* Rows of neighbouring complex values that the first pass reads or the last pass writes. */
typedef struct {
    char *origin;
    ptrdiff_t stride;
    size_t lanes;
    real scale; /* for writing */
} fused_rows;

typedef enum {
    PASS_FIRST,             /* no twiddles */
    PASS_FIRST_FROM_MEMORY, /* the same, and loads the tile */
    PASS_LATER,
    PASS_LAST_TO_MEMORY,
} pass_kind;

/* Where one butterfly finds its inputs and leaves its outputs. */
typedef struct {
    cvec *points;
    size_t span;
    const scalar *twiddles;
    char *row;       /* in memory, element j is at row + j * row_stride ... */
    char *first_row; /* ... except input 0, which a backward plan may wrap round */
    ptrdiff_t row_stride;
    size_t lanes;
    real scale;
} butterfly_ports;

INLINE cvec fetch(const butterfly_ports *ports, pass_kind kind, int j)
{
    if (kind == PASS_FIRST_FROM_MEMORY) {
        return load_columns(j == 0 ? ports->first_row : ports->row + j * ports->row_stride,
                            ports->lanes);
    }
    cvec value = ports->points[j * ports->span];
    return kind == PASS_FIRST || j == 0 ? value : rotate(value, ports->twiddles[j - 1]);
}

INLINE void deliver(const butterfly_ports *ports, pass_kind kind, int k, cvec value)
{
    if (kind == PASS_LAST_TO_MEMORY) {
        store_columns(ports->row + k * ports->row_stride, scaled(value, ports->scale),
                      ports->lanes);
    } else {
        ports->points[k * ports->span] = value;
    }
}

/* Values are fetched as late and delivered as early as can be, which keeps spills few. */
INLINE void butterfly(const butterfly_ports *ports, pass_kind kind, int radix)
{
    int first = first_factor(radix);
    int second = radix / first;
    cvec x[MAX_INLINE_RADIX];
    UNROLLED
    for (int group = 0; group < second; group++) {
        cvec *members = x + group * first;
        UNROLLED
        for (int j = 0; j < first; j++) {
            members[j] = fetch(ports, kind, input_index(radix, group, j));
        }
        simple_dft(members, 1, first);
        if (!has_coprime_factors(radix)) {
            UNROLLED
            for (int k = 1; k < first; k++) {
                members[k] = turn(members[k], group * k, radix);
            }
        }
    }
    UNROLLED
    for (int group = 0; group < first; group++) {
        simple_dft(x + group, first, second);
        UNROLLED
        for (int k = 0; k < second; k++) {
            deliver(ports, kind, output_index(radix, group, k), x[group + k * first]);
        }
    }
}

/* The part of a tile that one call of a pass covers. */
typedef struct {
    const tile_plan *plan;
    const tile_pass *pass;
    cvec *tile;
    size_t start, end; /* points; both are multiples of radix * span */
    size_t bins;       /* butterflies wanted of each `span` */
    const fused_rows *rows;
    prefetcher *ahead;
} pass_range;

INLINE void first_pass(const pass_range *range, int radix)
{
    cvec *end = range->tile + range->end;
    for (cvec *points = range->tile + range->start; points < end; points += radix) {
        pace(range->ahead, radix);
        butterfly(&(butterfly_ports){.points = points, .span = 1}, PASS_FIRST, radix);
    }
}

INLINE void first_pass_from_memory(const pass_range *range, int radix)
{
    const tile_plan *plan = range->plan;
    char *origin = range->rows->origin;
    ptrdiff_t stride = plan->backward ? -range->rows->stride : range->rows->stride;
    char *base = plan->backward ? origin - (ptrdiff_t)plan->length * stride : origin;
    const uint32_t *leaf_row = plan->leaf_rows + range->start / radix;
    butterfly_ports ports = {
        .span = 1,
        .row_stride = (ptrdiff_t)(plan->length / radix) * stride,
        .lanes = CHEAP_MASKS ? range->rows->lanes : LANES,
    };
    cvec *end = range->tile + range->end;
    for (ports.points = range->tile + range->start; ports.points < end; ports.points += radix) {
        size_t row = *leaf_row++;
        ports.row = base + (ptrdiff_t)row * stride;
        ports.first_row = row == 0 ? origin : ports.row;
        pace(range->ahead, radix);
        butterfly(&ports, PASS_FIRST_FROM_MEMORY, radix);
    }
}

INLINE void later_pass(const pass_range *range, int radix)
{
    butterfly_ports ports = {.span = range->pass->span};
    const scalar *twiddles = range->pass->twiddles;
    size_t bins = range->bins;
    cvec *end = range->tile + range->end;
    for (cvec *block = range->tile + range->start; block < end; block += radix * ports.span) {
        for (size_t k = 0; k < bins; k++) {
            ports.points = block + k;
            ports.twiddles = twiddles + k * (radix - 1);
            pace(range->ahead, radix);
        butterfly(&ports, PASS_LATER, radix);
        }
    }
}

INLINE void last_pass_to_memory(const pass_range *range, int radix)
{
    ptrdiff_t stride = range->rows->stride;
    butterfly_ports ports = {
        .points = range->tile,
        .span = range->pass->span,
        .twiddles = range->pass->twiddles,
        .row = range->rows->origin,
        .row_stride = (ptrdiff_t)range->pass->span * stride,
        .lanes = CHEAP_MASKS ? range->rows->lanes : LANES,
        .scale = range->rows->scale,
    };
    for (size_t k = 0; k < ports.span; k++) {
        pace(range->ahead, radix);
        butterfly(&ports, PASS_LAST_TO_MEMORY, radix);
        ports.points++;
        ports.twiddles += radix - 1;
        ports.row += stride;
    }
}

typedef void pass_function(const pass_range *range);

/* clang-format off */
#define EACH_RADIX(f) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16)

#define DEFINE_PASSES(radix) \
    static void first_##radix(const pass_range *range) { first_pass(range, radix); } \
    static void from_memory_##radix(const pass_range *range) { first_pass_from_memory(range, radix); } \
    static void later_##radix(const pass_range *range) { later_pass(range, radix); } \
    static void to_memory_##radix(const pass_range *range) { last_pass_to_memory(range, radix); }

#define LIST_PASSES(radix) \
    [radix] = {first_##radix, from_memory_##radix, later_##radix, to_memory_##radix},

EACH_RADIX(DEFINE_PASSES)

/* Indexed by radix and pass_kind. */
static pass_function *const INLINE_PASSES[MAX_INLINE_RADIX + 1][4] = {EACH_RADIX(LIST_PASSES)};
/* clang-format on */

#endif
