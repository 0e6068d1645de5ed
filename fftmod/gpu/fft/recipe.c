/* The thresholds here follow from how GPUs are built. None has been tuned on one. */
#include "gpu/fft/recipe.h"

#include <math.h>

/* Points that a work-item holds in registers: by choice, and to save a line a second sweep. */
#define USUAL_VALUES_PER_ITEM 16
#define MOST_VALUES_PER_ITEM 32
/* The least that a GPU moves to or from its memory at once. */
#define SECTOR_BYTES 32

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static bool has_only_radices(size_t n)
{
    for (size_t radix = 2; radix <= MAX_RADIX; radix++) {
        while (n % radix == 0) {
            n /= radix;
        }
    }
    return n == 1;
}

/* A power of two times 1, 3 or 5. With so few sizes, many lengths share each kernel. */
static size_t convolution_points(size_t length)
{
    size_t best = SIZE_MAX;
    for (size_t odd = 1; odd <= 5; odd += 2) {
        size_t points = odd;
        while (points < 2 * length - 1) {
            points *= 2;
        }
        best = least(best, points);
    }
    return best;
}

line_recipe recipe_for(size_t length, bool real)
{
    line_recipe recipe = {.real_length = real ? length : 0};
    recipe.packed = real && length % 2 == 0 && length > 2;
    recipe.length = recipe.packed ? length / 2 : length;
    recipe.points =
        has_only_radices(recipe.length) ? recipe.length : convolution_points(recipe.length);
    return recipe;
}

/* Into `count` falling factors, with the first as small as it can be and at most `largest`. */
static bool split_into(size_t n, int count, size_t largest, size_t *factors)
{
    if (count == 1) {
        factors[0] = n;
        return n <= largest;
    }
    for (size_t factor = (size_t)pow((double)n, 1.0 / count); factor <= largest; factor++) {
        if (n % factor == 0 && split_into(n / factor, count - 1, factor, factors + 1)) {
            factors[0] = factor;
            return true;
        }
    }
    return false;
}

/* Into as few as possible. Returns how many, or 0 if `most` will not do. */
static int split(size_t n, int most, size_t largest, size_t *factors)
{
    for (int count = 1; count <= most; count++) {
        if (split_into(n, count, largest, factors)) {
            return count;
        }
    }
    return 0;
}

static size_t tile_capacity(const group_limits *limits, size_t values_per_item)
{
    return least(limits->local_bytes / limits->point_bytes / TILE_BLOCK * TILE_BLOCK,
                 values_per_item * limits->group_size);
}

/* The four-step algorithm has strided lines, so it leaves room for enough to fill a sector. */
fftmod_status recipe_factor(line_recipe *recipe, const group_limits *limits)
{
    size_t largest = tile_capacity(limits, MOST_VALUES_PER_ITEM);
    if (recipe->points > largest) {
        size_t strided =
            tile_capacity(limits, USUAL_VALUES_PER_ITEM) * limits->point_bytes / SECTOR_BYTES;
        largest = strided >= MAX_RADIX ? strided : largest;
    }
    recipe->factor_count = split(recipe->points, MAX_FACTORS, largest, recipe->factors);
    if (recipe->factor_count == 0) {
        return status_fail(FFTMOD_INVALID,
                           "a transform of %zu points is too long for work-groups of %zu items "
                           "with %zu bytes of local memory",
                           recipe->points, limits->group_size, limits->local_bytes);
    }
    return FFTMOD_OK;
}

/* See tile_index(), in line_access.cu. */
static size_t pitch_of(size_t points)
{
    return (points & (points - 1)) == 0 ? points : points | 1;
}

/* The first pass writes with its radix as the stride, which meets the most banks if it is odd. */
static void put_oddest_first(size_t *radices, int passes)
{
    for (int pass = 1; pass < passes; pass++) {
        size_t radix = radices[pass];
        if (__builtin_ctzll(radix) < __builtin_ctzll(radices[0])) {
            radices[pass] = radices[0];
            radices[0] = radix;
        }
    }
}

/* Enough to occupy the work-items, and more if that helps a strided access to fill a sector. */
static size_t lines_per_group(size_t points, size_t largest_radix, const group_limits *limits)
{
    size_t most =
        least(tile_capacity(limits, USUAL_VALUES_PER_ITEM) / pitch_of(points), limits->group_size);
    size_t lines = 1;
    while (2 * lines <= most && (2 * lines * points / largest_radix <= limits->group_size ||
                                 lines * limits->point_bytes < SECTOR_BYTES)) {
        lines *= 2;
    }
    return lines;
}

group_shape group_shape_for(size_t points, const group_limits *limits)
{
    size_t radices[MAX_PASSES] = {1, 1, 1, 1, 1};
    int passes = points > 1 ? split(points, MAX_PASSES, MAX_RADIX, radices) : 0;
    size_t lines = lines_per_group(points, radices[0], limits);
    put_oddest_first(radices, passes);
    group_shape shape = {(int)points, passes, .lines = (int)lines, .items_per_line = 1,
                         .values_per_item = 1};
    shape.pitch = (int)(lines > 1 ? pitch_of(points) : points);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        shape.radices[pass] = (int)radices[pass];
    }
    /* The fewest work-items that need no more rounds of butterflies than all of them would. */
    for (int pass = 0; pass < passes; pass++) {
        size_t butterflies = points / radices[pass];
        size_t rounds = divide_up(butterflies, limits->group_size / lines);
        int items = (int)divide_up(butterflies, rounds);
        int values = (int)(rounds * radices[pass]);
        shape.items_per_line = items > shape.items_per_line ? items : shape.items_per_line;
        shape.values_per_item = values > shape.values_per_item ? values : shape.values_per_item;
    }
    return shape;
}
