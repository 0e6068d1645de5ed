/* The calling thread visits a ring of stations, each with a stream of its own. At a station it
 * collects the piece that it left there and starts the next, so the other stations' transfers and
 * transforms go on meanwhile. */
#include "cuda/pipeline.h"

typedef struct {
    const pass_share *share;
    staging_lane *lane; /* NULL before its first piece and after its last */
    piece_flight flight;
} station;

static void close_station(station *stop)
{
    piece_free(&stop->flight, stop->lane);
    lane_release(stop->lane);
    stop->lane = NULL;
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
    if (kind_is_filter(pass->problem.kind)) {
        part.response = (const char *)call->response + place.response_offset;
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
        if (stop->lane != NULL && !session_is_inherited()) {
            bool entered = device_try_enter(stop->share->device);
            close_station(stop);
            if (entered) {
                device_leave(true);
            }
        }
    }
    return status;
}
