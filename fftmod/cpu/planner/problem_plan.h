/* Planning a whole problem, axis by axis. */
#ifndef FFTMOD_CPU_PLANNER_PROBLEM_PLAN_H
#define FFTMOD_CPU_PLANNER_PROBLEM_PLAN_H

#include "cpu/steps/step.h"

/* The finished tree, or NULL. */
const step *plan_problem(planner *self, const fftmod_problem *problem);

#endif
