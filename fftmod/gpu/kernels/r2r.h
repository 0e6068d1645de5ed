/* The host's side of the mixing kernel, which carries out one r2r_processing on many lines. */
#ifndef FFTMOD_GPU_KERNELS_MIX_H
#define FFTMOD_GPU_KERNELS_MIX_H

#include "common/r2r.h"
#include "gpu/kernels/copy.h"
#include "gpu/schedule/layout.h"

#define DEVICE_SOURCE(...) __VA_ARGS__
#include "gpu/kernels/mix_job.h"
#undef DEVICE_SOURCE

/* The launch, as plain data without addresses, that mixes each line of `from` along `axis` into
 * `to`. Both views have `rank` dimensions. A complex one counts as twice as many reals. */
mix_job mix_job_for(const r2r_processing *mixing, size_t period, const device_view *from,
                    const device_view *to, int rank, int axis);

/* Queues the launch. Neither address need be aligned. */
fftmod_status mix_launch(const cuda_device *device, mix_job job, cuda_address in, cuda_address out,
                         cuda_stream stream);

#endif
