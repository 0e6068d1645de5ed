/* Fits a transform of host arrays to the GPUs' free memory, and runs its passes.
 *
 * Only cuFFT knows its work area, and only once it has planned. So the problem is cut by a guess,
 * the pieces are planned, and if they turn out too large it is cut again. */
#include "gpu/transfer/round_trip.h"

#include <math.h>
#include <stdlib.h>

#include "gpu/cuda/errors.h"

/* The part of a GPU's free memory that we take. The rest covers the pool's rounding. */
#define USABLE_FRACTION 0.875
/* The guess: a piece takes this many complex values per point, for input, result and work area. */
#define VALUES_PER_POINT 3
/* Another GPU takes the place of the first only if it has this many times the room. */
#define ROOMIER 1.25

#define MEBIBYTE 0x1p20

/* The least that a point takes on a GPU: one complex value, or a real one and half a complex. */
static double point_bytes(const fftmod_problem *problem)
{
    return (double)type_size(complex_type(problem->precision));
}

static fftmod_status read_room(double *room)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    TRY(DRIVER(cuMemGetInfo, &free_bytes, &total_bytes));
    *room = USABLE_FRACTION * (double)free_bytes;
    return FFTMOD_OK;
}

/* The bytes that we may take. If they are fewer than `wanted`, our pool gives up what is idle. */
static fftmod_status measure_room(const cuda_device *device, double wanted, double *room)
{
    bool pushed = false;
    TRY(device_enter(device, &pushed));
    fftmod_status status = read_room(room);
    if (status == FFTMOD_OK && *room < wanted) {
        device_trim(device);
        status = read_room(room);
    }
    device_leave(pushed);
    return status;
}

/* The most points that must be on a GPU together. */
static double indivisible_points(const fftmod_problem *problem)
{
    return problem->convolves ? signal_points(problem) : (double)longest_line(problem);
}

static fftmod_status refuse(const cuda_device *device, const fftmod_problem *problem, double bytes,
                            double room)
{
    return status_fail(FFTMOD_NO_MEMORY,
                       "%s of %.0f points cannot be cut into pieces: it needs at least "
                       "%.1f MiB, and GPU %d has room for %.1f MiB",
                       problem->convolves ? "a filter" : "a single line",
                       indivisible_points(problem), bytes / MEBIBYTE, device->ordinal,
                       room / MEBIBYTE);
}

static void remove_last_gpu(round_trip *trip)
{
    pass_share *shares = trip->shares[--trip->gpu_count];
    for (int pass = 0; pass < trip->cuts.pass_count; pass++) {
        for (piece_shape shape = 0; shape < PIECE_SHAPE_COUNT; shape++) {
            piece_plan_destroy(&shares[pass].plans[shape]);
        }
    }
    free(shares);
}

static void forget_cutting(round_trip *trip)
{
    while (trip->gpu_count > 0) {
        remove_last_gpu(trip);
    }
    cutting_destroy(&trip->cuts);
}

static fftmod_status plan_shares(const cutting *cuts, const cuda_device *device, pass_share *shares)
{
    for (int pass = 0; pass < cuts->pass_count; pass++) {
        shares[pass].device = device;
        for (piece_shape shape = 0; shape < PIECE_SHAPE_COUNT; shape++) {
            fftmod_problem piece;
            if (pass_piece_problem(&cuts->passes[pass], shape, &piece)) {
                TRY(piece_plan_create(device, &piece, &shares[pass].plans[shape]));
            }
        }
    }
    return FFTMOD_OK;
}

/* The device memory of the more demanding shape. */
static double share_bytes(const pass_share *share)
{
    double bytes = 0;
    for (const piece_plan *plan = share->plans; plan < share->plans + PIECE_SHAPE_COUNT; plan++) {
        bytes = plan->program == NULL ? bytes : fmax(bytes, (double)piece_device_bytes(plan));
    }
    return bytes;
}

static int wanted_depth(const cut_pass *pass)
{
    return pass->piece_count < PIPELINE_DEPTH ? (int)pass->piece_count : PIPELINE_DEPTH;
}

/* Plans every pass on one more GPU, and gives the room that the plans have left there. A pass
 * whose pieces do not fit gets a depth of 0. */
static fftmod_status add_gpu(round_trip *trip, const cuda_device *device, double *room)
{
    const cutting *cuts = &trip->cuts;
    pass_share *shares = calloc((size_t)cuts->pass_count, sizeof *shares);
    if (shares == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    trip->shares[trip->gpu_count++] = shares;
    bool pushed = false;
    TRY(device_enter(device, &pushed));
    fftmod_status status = plan_shares(cuts, device, shares);
    device_leave(pushed);
    TRY(status);

    double wanted = 0;
    for (int pass = 0; pass < cuts->pass_count; pass++) {
        wanted = fmax(wanted, wanted_depth(&cuts->passes[pass]) * share_bytes(&shares[pass]));
    }
    TRY(measure_room(device, wanted, room));
    for (int pass = 0; pass < cuts->pass_count; pass++) {
        double fitting = *room / share_bytes(&shares[pass]);
        shares[pass].depth = (int)fmin(wanted_depth(&cuts->passes[pass]), fitting);
    }
    return FFTMOD_OK;
}

/* Lowers a limit if the pass is short of room: fewer signals in a piece, or else fewer dimensions
 * in a signal. A signal that fits only alone is left whole, since a pass costs two transfers. */
static fftmod_status tighten(const cut_pass *pass, const pass_share *share, double room,
                             cut_limits *limits, bool *settled)
{
    fftmod_problem piece;
    pass_piece_problem(pass, PIECE_FULL, &piece);
    double points = problem_points(&piece);
    double bytes = share_bytes(share);
    if (share->depth < wanted_depth(pass) && points > signal_points(&piece)) {
        double fitting = points * USABLE_FRACTION * room / (PIPELINE_DEPTH * bytes);
        limits->piece_points = fmin(limits->piece_points, fitting);
        *settled = false;
    } else if (share->depth == 0 && points > indivisible_points(&piece)) {
        limits->signal_points = fmin(limits->signal_points, points - 1);
        *settled = false;
    } else if (share->depth == 0) {
        return refuse(share->device, &piece, bytes, room);
    }
    return FFTMOD_OK;
}

static fftmod_status cut_to_fit(round_trip *trip, const fftmod_problem *problem,
                                const cuda_device *device, double room)
{
    /* Refuses before cuFFT is asked, since planning a huge line is slow and takes memory too. */
    double least_bytes = indivisible_points(problem) * point_bytes(problem);
    if (least_bytes > room) {
        return refuse(device, problem, least_bytes, room);
    }
    double points = room / point_bytes(problem);
    cut_limits limits = {points, points / (PIPELINE_DEPTH * VALUES_PER_POINT), LANE_BYTES};
    for (bool settled = false; !settled;) {
        forget_cutting(trip);
        TRY(cutting_create(problem, limits, &trip->cuts));
        TRY(add_gpu(trip, device, &room));
        settled = true;
        for (int pass = 0; pass < trip->cuts.pass_count; pass++) {
            TRY(tighten(&trip->cuts.passes[pass], &trip->shares[0][pass], room, &limits, &settled));
        }
    }
    return FFTMOD_OK;
}

/* Adds GPUs while there are pieces for them. One that is short of memory is left out. */
static fftmod_status spread(round_trip *trip, uint64_t others)
{
    size_t most_pieces = 0;
    for (int pass = 0; pass < trip->cuts.pass_count; pass++) {
        size_t pieces = trip->cuts.passes[pass].piece_count;
        most_pieces = pieces > most_pieces ? pieces : most_pieces;
    }
    for (; others != 0 && (size_t)trip->gpu_count < most_pieces; others &= others - 1) {
        int count = trip->gpu_count;
        cuda_device *device = NULL;
        double room = 0;
        fftmod_status status = device_open(__builtin_ctzll(others), &device);
        status = status == FFTMOD_OK ? add_gpu(trip, device, &room) : status;
        if (status != FFTMOD_NO_MEMORY) {
            TRY(status);
            continue;
        }
        status_take_message();
        if (trip->gpu_count > count) {
            remove_last_gpu(trip);
        }
    }
    return FFTMOD_OK;
}

/* Starting from `*device`, finds the GPU to cut for. Others are opened only if it is tight. */
static fftmod_status choose_gpu(const fftmod_problem *problem, const cuda_device **device,
                                double *room)
{
    double wanted = problem_points(problem) * point_bytes(problem) * VALUES_PER_POINT;
    uint64_t others = problem->devices & ~((uint64_t)1 << (*device)->ordinal);
    TRY(measure_room(*device, wanted, room));
    for (; others != 0; others &= others - 1) {
        int ordinal = __builtin_ctzll(others);
        if (*room >= wanted && session_device(ordinal) != NULL) {
            continue; /* one that does not exist is refused whatever the size of the array */
        }
        cuda_device *other = NULL;
        double other_room = 0;
        fftmod_status status = device_open(ordinal, &other);
        if (status == FFTMOD_NO_MEMORY) {
            status_take_message();
            continue;
        }
        TRY(status);
        TRY(measure_room(other, wanted, &other_room));
        if (other_room > ROOMIER * *room) {
            *device = other;
            *room = other_room;
        }
    }
    return FFTMOD_OK;
}

static fftmod_status plan_trip(round_trip *trip, const fftmod_problem *problem)
{
    const cuda_device *device = trip->device;
    double room = 0;
    TRY(choose_gpu(problem, &device, &room));
    TRY(cut_to_fit(trip, problem, device, room));
    TRY(spread(trip, problem->devices & ~((uint64_t)1 << device->ordinal)));

    trip->base.bytes = sizeof *trip + (size_t)trip->cuts.pass_count * sizeof(cut_pass);
    for (int gpu = 0; gpu < trip->gpu_count; gpu++) {
        for (int pass = 0; pass < trip->cuts.pass_count; pass++) {
            for (piece_shape shape = 0; shape < PIECE_SHAPE_COUNT; shape++) {
                const device_program *program = trip->shares[gpu][pass].plans[shape].program;
                trip->base.bytes += sizeof(piece_plan) + (program ? program_bytes(program) : 0);
            }
        }
    }
    return FFTMOD_OK;
}

fftmod_status round_trip_create(const cuda_device *device, const fftmod_problem *problem,
                                round_trip **trip)
{
    round_trip *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    made->device = device;
    made->in_place = problem->in_place;
    packing in;
    fftmod_problem packed;
    packing_plan(problem, &in, &made->out, &packed);
    fftmod_status status = plan_trip(made, problem);
    if (status != FFTMOD_OK) {
        round_trip_destroy(made);
        return status;
    }
    *trip = made;
    return FFTMOD_OK;
}

size_t round_trip_least_pieces(const fftmod_problem *problem)
{
    cutting cuts = {0};
    cut_limits limits = {INFINITY, INFINITY, LANE_BYTES};
    bool cut = cutting_create(problem, limits, &cuts) == FFTMOD_OK;
    size_t pieces = cut ? cuts.passes[0].piece_count : 1;
    cutting_destroy(&cuts);
    return pieces;
}

static fftmod_status run_passes(const round_trip *trip, const fftmod_call *call, void *spare)
{
    void *arrays[HOST_ARRAY_COUNT] = {(void *)call->in, call->out, spare};
    for (int number = 0; number < trip->cuts.pass_count; number++) {
        const cut_pass *pass = &trip->cuts.passes[number];
        const pass_share *shares[PIPELINE_MAX_GPUS];
        for (int gpu = 0; gpu < trip->gpu_count; gpu++) {
            shares[gpu] = &trip->shares[gpu][number];
        }
        fftmod_call part = *call;
        part.in = arrays[pass->from];
        part.out = arrays[pass->to];
        TRY(pipeline_run(pass, shares, trip->gpu_count, &part));
    }
    return FFTMOD_OK;
}

fftmod_status round_trip_run(const round_trip *trip, const fftmod_call *call)
{
    size_t spare_bytes = trip->cuts.spare_bytes;
    void *spare = spare_bytes > 0 ? malloc(spare_bytes) : NULL;
    if (spare_bytes > 0 && spare == NULL) {
        return status_fail(FFTMOD_NO_MEMORY, "the host has no memory for a temporary of %zu bytes",
                           spare_bytes);
    }
    fftmod_status status = run_passes(trip, call, spare);
    /* Any piece can fail, so the input is replaced only when all of the result has arrived. */
    if (status == FFTMOD_OK && trip->in_place) {
        packing_move(&trip->out, UNPACK, call->out, spare, 0, trip->out.count, call->threads);
    }
    free(spare);
    return status;
}

void round_trip_destroy(round_trip *trip)
{
    forget_cutting(trip);
    free(trip);
}

void round_trip_describe(const round_trip *trip, FILE *text)
{
    for (int number = 0; number < trip->cuts.pass_count; number++) {
        size_t pieces = trip->cuts.passes[number].piece_count;
        if (pieces > 1 || trip->cuts.pass_count > 1) {
            fprintf(text, "pass %d of %d, in %zu pieces", number + 1, trip->cuts.pass_count,
                    pieces);
            for (int gpu = 0; gpu < trip->gpu_count; gpu++) {
                const pass_share *share = &trip->shares[gpu][number];
                fprintf(text, ", %d at a time on GPU %d", share->depth, share->device->ordinal);
            }
            fprintf(text, "; the first:\n");
        }
        const pass_share *first = &trip->shares[0][number];
        piece_describe(&first->plans[PIECE_FULL], first->device, text);
    }
}
