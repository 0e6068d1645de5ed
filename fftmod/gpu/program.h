/* A schedule with its cuFFT plans made, ready to run on one device and on any of its streams. */
#ifndef FFTMOD_GPU_PROGRAM_H
#define FFTMOD_GPU_PROGRAM_H

#include "gpu/cuda/device.h"
#include "gpu/schedule/schedule.h"

typedef struct device_program device_program;

/* The arguments are those of schedule_create. On failure nothing is left allocated. */
fftmod_status program_create(const cuda_device *device, const fftmod_problem *problem,
                             array_alignment aligned, device_program **program);

/* Queues the whole transform on `stream` and does not wait. Every run has its own temporaries and
 * work area, so threads and streams may share a program. `stream` may be under capture. */
fftmod_status program_run(device_program *program, device_arrays arrays, cuda_stream stream);

/* Waits for the runs that are still queued. It enters the device itself, and makes no CUDA call
 * after a fork or a sticky error. If it cannot wait now, the rest is postponed. */
void program_destroy(device_program *program);

/* Tries again. Making a program does so too. */
void program_destroy_postponed(void);

const device_schedule *program_schedule(const device_program *program);

/* What it holds between runs, on the host and on the device. */
size_t program_bytes(const device_program *program);

/* What each run allocates on the device: temporaries and the work area. */
size_t program_run_bytes(const device_program *program);

#endif
