/* The table of back ends. No other file outside cpu/ and gpu/ names anything in them. */
#include "_backends.h"

#include "cpu/isa.h"
#include "gpu/cuda/session.h"
#include "gpu/transfer/round_trip.h"

const fftmod_backend *backend_by_id(fftmod_backend_id id)
{
    static const fftmod_backend *const backends[BACKEND_COUNT] = {
        [BACKEND_CPU] = &cpu_backend,
        [BACKEND_CUDA] = &cuda_backend,
    };
    return backends[id];
}

bool backend_begin_search(fftmod_backend_id id)
{
    (void)id;
    return cuda_begin_search();
}

fftmod_status backend_start(fftmod_backend_id id, const library_paths *paths)
{
    (void)id;
    return cuda_start(paths->paths[0], paths->paths[1]);
}

bool backend_start_was_tried(fftmod_backend_id id)
{
    (void)id;
    return cuda_start_was_tried();
}

void backend_report(fftmod_backend_id id, FILE *text)
{
    (void)id;
    cuda_report(text);
}

uint64_t backend_failed_gpus(fftmod_backend_id id)
{
    (void)id;
    return cuda_failed_gpus();
}

size_t backend_least_pieces(const fftmod_problem *problem)
{
    return round_trip_least_pieces(problem);
}

int backend_isa_count(void)
{
    return ISA_COUNT;
}

const char *backend_isa_name(int isa)
{
    return isa_name((cpu_isa)isa);
}

int backend_isa_supported(void)
{
    return (int)isa_supported();
}

int backend_isa_in_use(void)
{
    return (int)isa_in_use();
}

void backend_cap_isa(int isa)
{
    isa_set_cap((cpu_isa)isa);
}
