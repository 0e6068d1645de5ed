/* A short DCT or DST by its definition, as a product with a matrix. With L the logical length,
 *
 *     y[k] = 2 sum over j of x[j] cos(2 pi (2 j + a) (2 k + b) / 4L)
 *
 * or the same with sines, where a and b place the samples and the results on a grid of half steps.
 * A sample at 0 or L on that grid is its own mirror image, and counts half.
 *
 * Chosen for either axis of many small blocks that lie end to end. Each lane takes a block.
 * Costs one trip through memory, and n products for each value. */
#include <string.h>

#include "cpu/algorithms/algorithm.h"
#include "cpu/steps/roots.h"
#include "cpu/steps/row_step.h"

#define MAX_MATRIX_LENGTH 16 /* a longer sum is less accurate than an FFT */
#define MAX_BLOCK_REALS 256  /* a strip and its result stay in L1 */

/* Without its matrix. `rows` is 0 if there is no way. */
static row_work work_for(const cpu_kernel *kernel, const line_task *task)
{
    const loop_nest *batch = &task->batch;
    const nest_loop *inner = &batch->loops[0];
    ptrdiff_t part = (ptrdiff_t)real_bytes(kernel);
    bool interleaved =
        batch->depth == 2 && inner->stride[OFFSET_IN] == part && inner->stride[OFFSET_OUT] == part;
    size_t lines = interleaved ? inner->count : 1;
    if ((batch->depth != 1 && !interleaved) || task->length > MAX_MATRIX_LENGTH ||
        lines > MAX_BLOCK_REALS / task->length) {
        return (row_work){0};
    }
    row_work work = rows_of(kernel, task, &batch->loops[batch->depth - 1], lines);
    work.method = ROWS_MATRIX;
    work.scale = 1; /* the matrix has it */
    return work;
}

static const void *matrix_for(planner *self, const line_task *task)
{
    size_t n = task->length;
    unsigned type = task->r2r & R2R_TYPE;
    bool sine = (task->r2r & R2R_SINE) != 0;
    size_t logical = r2r_logical_length(task->r2r, n);
    size_t on_grid = sine ? 2 : 0;
    size_t a = type % 2 == 0 ? 1 : on_grid;
    size_t b = type >= 3 ? 1 : on_grid;
    double edge = (task->r2r & R2R_ORTHOGONAL) != 0 ? 2 : 1;
    exact_scale scale = scale_for(task->scaling, (double)logical);
    unit_roots roots = roots_of(self, 4 * logical, true);
    size_t size = real_bytes(self->kernel);
    char *matrix = planner_allocate(self, n * n, size);
    char *entry = planner_allocate(self, 2, size);
    if (entry == NULL || matrix == NULL) {
        return NULL;
    }
    double last_weight = 0;
    for (size_t i = 0; i < n * n; i++) {
        size_t sample = 2 * (i % n) + a;
        size_t result = 2 * (i / n) + b;
        double squared_weight =
            (sample % logical == 0 ? edge : 4) / (result % logical == 0 ? edge : 1);
        if (squared_weight != last_weight) {
            roots = scaled_roots(roots, scale_times_root(scale, squared_weight));
            last_weight = squared_weight;
        }
        put_roots(&roots, progression(sample * result, 0), entry, 0, 1, 1);
        memcpy(matrix + i * size, sine ? entry + size : entry, size);
    }
    return matrix;
}

static step *build_small_matrix(planner *self, const line_task *task, const recipe *chosen)
{
    row_work work = work_for(self->kernel, task);
    work.matrix = matrix_for(self, task);
    return work.matrix == NULL ? NULL : leaf_for_rows(self, &work, chosen->cost);
}

static void offer_small_matrix(const planner *self, const line_task *task, recipe *best)
{
    row_work work = work_for(self->kernel, task);
    if (work.rows != 0) {
        double products = MATRIX_TERM_COST * (double)(work.in_reals * work.length);
        keep_cheaper(best, (recipe){.cost = rows_cost(self->kernel, &work, products),
                                    .build = build_small_matrix});
    }
}

const algorithm small_matrix_algorithm = {
    .forms = FORM_R2R, .is_one_sweep = true, .offer = offer_small_matrix};
