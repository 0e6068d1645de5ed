/* The calling thread visits a ring of stations, each with a stream of its own. At a station it
 * collects the piece that it left there and starts the next, so the other stations' transfers and
 * transforms go on meanwhile. */
#include "gpu/transfer/pipeline.h"

#include <stdlib.h>

typedef struct station {
    const pass_share *share;
    staging_lane *lane; /* NULL before its first piece and after its last */
    piece_flight flight;
    struct station *next; /* among the stranded */
} station;

/* Copies of stations whose device could not be entered to close them. Their plans may be gone. */
static _Atomic(station *) stranded;

static void close_station(station *stop)
{
    piece_free(&stop->flight, stop->lane);
    lane_release(stop->lane);
    stop->lane = NULL;
}

static void close_or_strand(station *stop)
{
    if (device_try_enter(stop->lane->device)) {
        close_station(stop);
        device_leave(true);
        return;
    }
    station *copy = session_device_count() > 0 ? malloc(sizeof *copy) : NULL;
    if (copy != NULL) {
        *copy = *stop;
        copy->next = atomic_load(&stranded);
        while (!atomic_compare_exchange_weak(&stranded, &copy->next, copy)) {
        }
    }
}

void pipeline_free_stranded(void)
{
    for (station *stop = atomic_exchange(&stranded, NULL), *next; stop != NULL; stop = next) {
        next = stop->next;
        close_or_strand(stop);
        free(stop);
    }
}

/* A number past the last piece only collects. */
static fftmod_status exchange(station *stop, const cut_pass *pass, size_t number,
                              const fftmod_call *call)
{
    if (stop->lane == NULL) {
        TRY(lane_acquire(stop->share->device, &stop->lane));
    } else {
        TRY(piece_finish(&stop->flight, stop->lane, call));
    }
    if (number >= pass->piece_count) {
        close_station(stop);
        return FFTMOD_OK;
    }
    piece_place place = pass_piece_place(pass, number);
    fftmod_call part = *call;
    part.in = (const char *)call->in + place.in_offset;
    part.out = (char *)call->out + place.out_offset;
    if (pass->problem.convolves) {
        part.multipliers[AT_SPECTRUM] =
            (const char *)call->multipliers[AT_SPECTRUM] + place.response_offset;
    }
    return piece_start(&stop->share->plans[place.shape], stop->lane, &part, &stop->flight);
}

static fftmod_status go_round(station *ring, size_t count, const cut_pass *pass,
                              const fftmod_call *call)
{
    for (size_t number = 0; count > 0 && number < pass->piece_count + count; number++) {
        TRY(staging_check_interrupt(call));
        station *stop = &ring[number % count];
        bool pushed = false;
        TRY(device_enter(stop->share->device, &pushed));
        fftmod_status status = exchange(stop, pass, number, call);
        device_leave(pushed);
        TRY(status);
    }
    return FFTMOD_OK;
}

fftmod_status pipeline_run(const cut_pass *pass, const pass_share *const *shares, int share_count,
                           const fftmod_call *call)
{
    pipeline_free_stranded();
    /* Every GPU gets one piece before any gets a second. */
    station ring[PIPELINE_MAX_GPUS * PIPELINE_DEPTH];
    size_t count = 0;
    for (int level = 0; level < PIPELINE_DEPTH; level++) {
        for (int i = 0; i < share_count && count < pass->piece_count; i++) {
            if (level < shares[i]->depth) {
                ring[count++] = (station){.share = shares[i]};
            }
        }
    }
    fftmod_status status = go_round(ring, count, pass, call);
    for (station *stop = ring; stop < ring + count; stop++) {
        if (stop->lane != NULL) {
            close_or_strand(stop);
        }
    }
    return status;
}
