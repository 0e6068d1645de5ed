/* Each back end's time as bytes over a bandwidth plus operations over a rate.
 *
 * The constants are ESTIMATES. Those of the CPU are round figures from one AVX-512 server core, and
 * those of the GPU come from published PCIe rates; `make gpu-check` prints what they should be. */
#include "route/cost_model.h"

#include <math.h>

#include "_backends.h"
#include "common/multiplier.h"
#include "common/r2r.h"

#define CPU_OPERATIONS_PER_SECOND 25e9   /* per thread, in single precision; half in double */
#define HOST_BYTES_PER_SECOND 8e9        /* that one thread reads or writes ... */
#define HOST_BYTES_PER_SECOND_LIMIT 60e9 /* ... and all of them together */
#define LINK_BYTES_PER_SECOND 20e9       /* per GPU, from pinned memory, both ways counted */
#define GPU_OPERATIONS_PER_SECOND 2e12   /* in single precision; an eighth in double */
#define GPU_CALL_SECONDS 1e-4

/* A length with a large prime factor is transformed by a convolution, on both back ends. */
#define CONVOLUTION_PENALTY 4.0

/* Below this no problem reaches MIN_SECONDS_FOR_GPU, and small calls are spared the arithmetic. */
#define MIN_POINTS_FOR_GPU 32768.0

static bool is_smooth(size_t length)
{
    for (size_t factor = 2; factor <= 13; factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

/* Levels of butterflies per point. Some cosine and sine transforms take a longer FFT. */
static double levels_along(const fftmod_problem *problem, size_t n)
{
    size_t length = problem->kind == KIND_R2R ? r2r_reduce(problem->r2r, n, SCALE_NONE).length : n;
    return (double)length / (double)n * log2((double)length) *
           (is_smooth(length) ? 1 : CONVOLUTION_PENALTY);
}

static double multiplier_bytes(const fftmod_problem *problem)
{
    double total = 0;
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        fftmod_type type = problem->multiplier_types[site];
        double bytes = type == NO_MULTIPLIER ? 0 : (double)type_size(type);
        for (const fftmod_dimension *dim = problem->dims; dim < problem->dims + problem->rank;
             dim++) {
            bytes *= dim->multiplier_strides[site] != 0 ? (double)multiplier_extent(dim, site) : 1;
        }
        total += bytes;
    }
    return total;
}

static int gpus_with_a_piece(const fftmod_problem *problem, int listed)
{
    size_t pieces = listed > 1 ? backend_least_pieces(problem) : 1;
    return pieces < (size_t)listed ? (int)pieces : listed;
}

/* What a problem asks of any back end. */
typedef struct {
    double bytes; /* read and written */
    double operations;
    double exchanged_bytes; /* that pass from stage to stage, if it is split */
} workload;

static workload workload_of(const fftmod_problem *problem)
{
    double in_bytes = (double)type_size(problem->in_type);
    double out_bytes = (double)type_size(problem->out_type);
    bool convolves = problem->convolves;
    double levels = 0;
    for (uint32_t i = 0; i < problem->rank; i++) {
        const fftmod_dimension *dim = &problem->dims[i];
        in_bytes *= (double)dim->in_length;
        out_bytes *= (double)dim->out_length;
        if (dim->role != ROLE_BATCH) {
            levels += levels_along(problem, dim->length);
        }
    }
    bool real = convolves ? problem->kind == KIND_R2C
                          : problem->kind != KIND_C2C || !type_is_complex(problem->in_type);
    double points = problem_points(problem) * (real ? 0.5 : 1) * (convolves ? 2 : 1);
    return (workload){
        .bytes = in_bytes + out_bytes + multiplier_bytes(problem),
        .operations = 5 * points * levels,
        .exchanged_bytes = points * (double)type_size(complex_type(problem->precision)),
    };
}

static double seconds_on_gpus(workload work, bool single, double host_rate, int gpus)
{
    /* Staging reads and writes every byte once more on the host; it overlaps with the link. */
    double transfers =
        fmax(2 * work.bytes / host_rate, work.bytes / (gpus * LINK_BYTES_PER_SECOND));
    return GPU_CALL_SECONDS + transfers +
           work.operations * (single ? 1 : 8) / (gpus * GPU_OPERATIONS_PER_SECOND);
}

/* Each GPU costs a call, and fetches all of its share but what it wrote itself. No driver has been
 * asked yet, so the GPUs are taken to reach each other, at the link's rate. */
static double seconds_for_exchange(workload work, int gpus)
{
    double fetched = work.exchanged_bytes / gpus * (gpus - 1) / gpus;
    return gpus * GPU_CALL_SECONDS + fetched / LINK_BYTES_PER_SECOND;
}

time_estimate estimate_times(const fftmod_problem *problem, int threads, int gpus)
{
    workload work = workload_of(problem);
    bool single = problem->precision == PRECISION_FLOAT;
    double host_rate = fmin(threads * HOST_BYTES_PER_SECOND, HOST_BYTES_PER_SECOND_LIMIT);
    time_estimate estimate = {
        .cpu_seconds = work.bytes / host_rate +
                       work.operations * (single ? 1 : 2) / (threads * CPU_OPERATIONS_PER_SECOND),
        .gpus = gpus_with_a_piece(problem, gpus),
    };
    estimate.gpu_seconds = seconds_on_gpus(work, single, host_rate, estimate.gpus);
    int sharing = backend_sharing_gpus(problem, gpus);
    if (sharing > 1) {
        double split =
            seconds_on_gpus(work, single, host_rate, sharing) + seconds_for_exchange(work, sharing);
        estimate.declines_split = split >= estimate.gpu_seconds;
        estimate.gpu_seconds = fmin(split, estimate.gpu_seconds);
        estimate.gpus = estimate.declines_split ? estimate.gpus : sharing;
    }
    return estimate;
}

uint64_t gpus_worth_using(const fftmod_problem *problem, int threads, uint64_t listed)
{
    if (listed == 0 || problem_points(problem) < MIN_POINTS_FOR_GPU) {
        return 0;
    }
    time_estimate estimate = estimate_times(problem, threads, __builtin_popcountll(listed));
    if (estimate.cpu_seconds < MIN_SECONDS_FOR_GPU ||
        estimate.gpu_seconds >= estimate.cpu_seconds) {
        return 0;
    }
    uint64_t spare = estimate.declines_split ? listed : 0;
    for (int kept = 0; kept < estimate.gpus; kept++) {
        spare &= spare - 1;
    }
    return listed & ~spare;
}
