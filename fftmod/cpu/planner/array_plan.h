/* Planning all the axes of a task. */
#ifndef FFTMOD_CPU_PLANNER_ARRAY_PLAN_H
#define FFTMOD_CPU_PLANNER_ARRAY_PLAN_H

#include "cpu/planner/array_task.h"

step *plan_array(planner *self, const array_task *task);

#endif
