/* Running a plan. */
#ifndef FFTMOD_CPU_EXECUTE_H
#define FFTMOD_CPU_EXECUTE_H

#include "cpu/steps/step.h"

fftmod_status execute_step(const cpu_kernel *kernel, const step *root, const fftmod_call *call);

#endif
