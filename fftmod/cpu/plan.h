/* What the CPU back end keeps for a problem. */
#ifndef FFTMOD_CPU_PLAN_H
#define FFTMOD_CPU_PLAN_H

#include "cpu/steps/planning.h"

typedef struct {
    fftmod_plan base;
    planner memory; /* holds everything, this struct included */
    const step *root;
} cpu_plan;

#endif
