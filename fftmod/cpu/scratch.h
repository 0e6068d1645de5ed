/* Working memory that is kept between calls, because touching fresh pages costs as much as the
 * transform that fills them. */
#ifndef FFTMOD_CPU_SCRATCH_H
#define FFTMOD_CPU_SCRATCH_H

#include <stddef.h>

/* At least `bytes` of uncleared memory aligned to a cache line, or NULL. */
void *scratch_acquire(size_t bytes);

/* Keeps the memory if that stays within BUDGET_CPU_SCRATCH, and frees it otherwise. */
void scratch_release(void *memory);

void scratch_free_all(void);

#endif
