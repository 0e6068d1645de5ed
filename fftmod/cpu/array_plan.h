/* Planning a whole problem, axis by axis. */
#ifndef FFTMOD_CPU_ARRAY_PLAN_H
#define FFTMOD_CPU_ARRAY_PLAN_H

#include "step.h"

const step *plan_problem(planner *self, const fftmod_problem *problem);

#endif
