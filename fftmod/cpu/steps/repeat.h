/* The step that runs another on each block of a batch. */
#ifndef FFTMOD_CPU_STEPS_REPEAT_H
#define FFTMOD_CPU_STEPS_REPEAT_H

#include "cpu/steps/step.h"

/* `last_body` is for the last turn of the innermost loop, and may be `body` itself. */
step *plan_repeat(planner *self, const loop_nest *blocks, step *body, step *last_body);

#endif
