/* Choosing the algorithm for one axis. Each algorithm offers a recipe, which is plain data with a
 * cost, and builds the steps for its recipe if that is the cheapest. */
#ifndef FFTMOD_CPU_PLANNER_LINE_PLAN_H
#define FFTMOD_CPU_PLANNER_LINE_PLAN_H

#include "cpu/steps/line_task.h"
#include "cpu/steps/step.h"

typedef struct recipe recipe;

typedef const step *recipe_builder(planner *self, const line_task *task, const recipe *chosen);

struct recipe {
    double cost; /* infinite if the algorithm does not apply */
    recipe_builder *build;
    size_t factors[3]; /* of the length, for algorithms that split it; unused ones are 1 */
    /* For a real transform around a complex one, whose cost and factors the above include. */
    recipe_builder *build_inner;
};

static inline void keep_cheaper(recipe *best, recipe other)
{
    if (other.cost < best->cost) {
        *best = other;
    }
}

/* The cheapest way to do all of the task's lines together. */
recipe choose_recipe(const cpu_kernel *kernel, const line_task *task);

/* The steps for a task, in blocks of lines where that keeps the data in cache between them. */
const step *plan_line_task(planner *self, const line_task *task);

/* Replaces a scalar table by its forward transform, times scale / length.  */
bool transform_table(const planner *self, void *table, size_t length, long double scale);

#endif
