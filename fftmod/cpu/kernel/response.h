/* Multiplying by a filter's response, which lies in the user's memory. */
#ifndef FFTMOD_CPU_KERNEL_RESPONSE_H
#define FFTMOD_CPU_KERNEL_RESPONSE_H

#include "panel.h"

INLINE cvec times_response(cvec value, const value_format *format, const char *address,
                           ptrdiff_t stride, size_t count)
{
    if (format->has_imaginary) {
        return stride == 0 ? rotate(value, *(const scalar *)address)
                           : multiply(value, load_lanes(format, address, stride, count));
    }
    if (stride == 0) {
        return scaled(value, *(const real *)address);
    }
    vec gain = load_part(NATIVE_TYPE, address, stride, count);
    return (cvec){value.re * gain, value.im * gain};
}

/* From the spectra beyond the end of each tile to the tile itself, in negated order. Past the half
 * that a real filter's response holds, it is the conjugate of its mirror image. */
OUTLINE void respond(const sweep *work, const panel *at)
{
    const response_side side = work->response;
    size_t length = work->plan->length;
    const uint32_t *slots = work->plan->slots;
    ptrdiff_t row_stride = (ptrdiff_t)side.row_bins * side.stride;
    for (size_t row = 0; row < length; row++) {
        bool mirrored = row >= side.rising_rows;
        size_t bin = at->position + row * side.row_bins;
        const char *address =
            at->response + (ptrdiff_t)(mirrored ? side.length - bin : bin) * side.stride;
        ptrdiff_t along = (ptrdiff_t)work->lane_position * side.stride;
        ptrdiff_t lane_stride = side.lane_stride + (mirrored ? -along : along);
        if (side.lookahead != 0 && stride_magnitude(lane_stride) <= COMPLEX_BYTES) {
            ptrdiff_t bytes = (ptrdiff_t)(at->tiles * at->lanes) * lane_stride;
            ptrdiff_t later = (ptrdiff_t)side.lookahead * (mirrored ? -row_stride : row_stride);
            prefetch_row((uintptr_t)address + (uintptr_t)(later + (bytes < 0 ? bytes : 0)),
                         stride_magnitude(bytes));
        }
        cvec *product = at->tile + slots[row == 0 ? 0 : length - row];
        const cvec *value = at->tile + length + row;
        for (size_t i = 0; i < at->tiles; i++) {
            const char *lanes = address + (ptrdiff_t)(i * LANES) * lane_stride;
            cvec x = value[i * work->tile_pitch];
            x = times_response(mirrored ? conjugate(x) : x, &side.format, lanes, lane_stride,
                               at->lanes);
            product[i * work->tile_pitch] = mirrored ? conjugate(x) : x;
        }
    }
}

#endif
