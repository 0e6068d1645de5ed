/* Multiplying by a filter's response, which lies in the user's memory. */
#ifndef FFTMOD_CPU_KERNEL_MULTIPLIER_H
#define FFTMOD_CPU_KERNEL_MULTIPLIER_H

#include "cpu/kernel/tile_group.h"

/* The usual ways for a response to lie along the lanes, which have loops of their own. */
typedef enum { GAINS_COMPLEX, GAINS_FALLING, GAINS_REAL, GAINS_ANY } gains_form;

INLINE gains_form form_of_gains(const value_format *format, ptrdiff_t stride, size_t count)
{
    if (count < LANES) {
        return GAINS_ANY;
    }
    if (!format->has_imaginary) {
        return stride == REAL_BYTES ? GAINS_REAL : GAINS_ANY;
    }
    return stride == COMPLEX_BYTES    ? GAINS_COMPLEX
           : stride == -COMPLEX_BYTES ? GAINS_FALLING
                                      : GAINS_ANY;
}

INLINE cvec times_response(cvec value, const value_format *format, const char *address,
                           ptrdiff_t stride, size_t count, gains_form form)
{
    if (form == GAINS_COMPLEX || form == GAINS_FALLING) {
        return multiply(value, form == GAINS_COMPLEX ? load_columns(address, LANES)
                                                     : load_falling(address));
    }
    if (form == GAINS_ANY && format->has_imaginary) {
        return stride == 0 ? rotate(value, *(const scalar *)address)
                           : multiply(value, load_lanes(format, address, stride, count));
    }
    if (form == GAINS_ANY && stride == 0) {
        return scaled(value, *(const real *)address);
    }
    vec gain = form == GAINS_REAL ? to_tile_order(load(address))
                                  : load_part(NATIVE_TYPE, address, stride, count);
    return (cvec){value.re * gain, value.im * gain};
}

/* Past the half that a real filter's response holds, it is the conjugate of its mirror image. */
INLINE void respond_in_rows(const sweep *work, panel at, bool mirrored, ptrdiff_t lane_stride,
                            gains_form form)
{
    const response_side side = work->response;
    size_t length = work->plan->length;
    size_t pitch = work->tile_pitch;
    const uint32_t *slots = work->plan->slots;
    size_t row = mirrored ? side.rising_rows : 0;
    size_t bin = at.position + row * side.row_bins;
    const char *gains = at.response + (ptrdiff_t)(mirrored ? side.length - bin : bin) * side.stride;
    ptrdiff_t row_stride = (ptrdiff_t)side.row_bins * (mirrored ? -side.stride : side.stride);
    ptrdiff_t later = (ptrdiff_t)side.lookahead * row_stride;
    for (size_t end = mirrored ? length : side.rising_rows; row < end; row++, gains += row_stride) {
        cvec *product = at.tile + slots[row == 0 ? 0 : length - row];
        const cvec *value = at.tile + length + row;
        const char *address = gains;
        for (size_t left = at.tiles; left > 0; left--) {
            if (later != 0) {
                prefetch_points((uintptr_t)address + (uintptr_t)later, 0, 1);
            }
            cvec x = times_response(mirrored ? conjugate(*value) : *value, &side.format, address,
                                    lane_stride, at.lanes, form);
            *product = mirrored ? conjugate(x) : x;
            address += LANES * lane_stride;
            product += pitch;
            value += pitch;
        }
    }
}

/* From the spectra beyond the end of each tile to the tile itself, in negated order. */
OUTLINE void respond(const sweep *work, const panel *at)
{
    const response_side *side = &work->response;
    ptrdiff_t along = (ptrdiff_t)work->lane_position * side->stride;
    ptrdiff_t stride = side->lane_stride + along;
    gains_form form = form_of_gains(&side->format, stride, at->lanes);
    form == GAINS_COMPLEX ? respond_in_rows(work, *at, false, stride, GAINS_COMPLEX)
    : form == GAINS_REAL  ? respond_in_rows(work, *at, false, stride, GAINS_REAL)
                          : respond_in_rows(work, *at, false, stride, GAINS_ANY);
    if (side->rising_rows < work->plan->length) {
        stride = side->lane_stride - along;
        form_of_gains(&side->format, stride, at->lanes) == GAINS_FALLING
            ? respond_in_rows(work, *at, true, stride, GAINS_FALLING)
            : respond_in_rows(work, *at, true, stride, GAINS_ANY);
    }
}

#endif
