/* Cutting a task's batch in slabs that stay in cache. */
#ifndef FFTMOD_CPU_PLANNER_SLABS_H
#define FFTMOD_CPU_PLANNER_SLABS_H

#include "cpu/planner/array_task.h"

#define SLAB_BYTES (L2_BYTES / 8)

typedef step *array_planner(planner *self, const array_task *task);

/* How many turns of an outer batch dimension make a slab. */
size_t slab_size(const cpu_kernel *kernel, const array_task *task, int axis);

/* Cuts that batch dimension in slabs of `size`, and takes those outside it turn by turn. */
step *plan_slabs(planner *self, const array_task *task, int axis, size_t size, array_planner *plan);

#endif
