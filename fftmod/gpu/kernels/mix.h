/* The host's side of the mixing kernel, which carries out one trig_mixing on many lines. */
#ifndef FFTMOD_CUDA_MIX_H
#define FFTMOD_CUDA_MIX_H

#include "_trig.h"
#include "cuda/copy.h"
#include "cuda/layout.h"

#define DEVICE_SOURCE(...) __VA_ARGS__
#include "cuda/mix_job.h"
#undef DEVICE_SOURCE

/* The launch, as plain data without addresses, that mixes each line of `from` along `axis` into
 * `to`. Both views have `rank` dimensions. A complex one counts as twice as many reals. */
mix_job mix_job_for(const trig_mixing *mixing, size_t period, const device_view *from,
                    const device_view *to, int rank, int axis);

/* Queues the launch. Neither address need be aligned. */
fftmod_status mix_launch(const cuda_device *device, mix_job job, cuda_address in, cuda_address out,
                         cuda_stream stream);

#endif
