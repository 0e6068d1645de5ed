/* The step that rounds a result in double precision to single. */
#ifndef FFTMOD_CPU_STEPS_ROUNDING_H
#define FFTMOD_CPU_STEPS_ROUNDING_H

#include "cpu/steps/step.h"

/* From a dense array to the output that `dims` describe, outermost first. The step keeps `dims`. */
step *plan_rounding(planner *self, bool is_complex, int rank, const fftmod_dimension *dims);

#endif
