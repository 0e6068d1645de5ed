/* A schedule with its FFT plans made, ready to run on one device and in any of its queues. */
#ifndef FFTMOD_GPU_SCHEDULE_PROGRAM_H
#define FFTMOD_GPU_SCHEDULE_PROGRAM_H

#include "gpu/device/device.h"
#include "gpu/schedule/schedule.h"

typedef struct device_program device_program;

/* The arguments are those of schedule_create. On failure nothing is left allocated. */
fftmod_status program_create(const gpu_device *device, const fftmod_problem *problem,
                             array_alignment aligned, device_program **program);

/* Queues the whole transform and does not wait. Every run has its own temporaries and work area, so
 * threads and queues may share a program. `queue` may be under capture. */
fftmod_status program_run(device_program *program, device_arrays arrays, gpu_queue queue);

/* Waits for the runs that are still queued. It enters the device itself, and makes no driver call
 * once the device is not usable. If it cannot wait now, the rest is deferred until RETRY_SOON. */
void program_destroy(device_program *program);

const device_schedule *program_schedule(const device_program *program);

/* What it holds between runs, on the host and on the device. */
size_t program_bytes(const device_program *program);

/* What each run allocates on the device: temporaries and the work area. */
size_t program_run_bytes(const device_program *program);

#endif
