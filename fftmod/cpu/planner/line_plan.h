/* Planning one axis. These are `choose` and `plan` of planner_recursion. */
#ifndef FFTMOD_CPU_PLANNER_LINE_PLAN_H
#define FFTMOD_CPU_PLANNER_LINE_PLAN_H

#include "cpu/algorithms/algorithm.h"

recipe choose_recipe(const planner *self, const line_task *task);

step *plan_line_task(planner *self, const line_task *task);

#endif
