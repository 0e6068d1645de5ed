/* Turns a general strided copy into one launch of the kernel. */
#include <math.h>

#include "gpu/kernels/copy.h"
#include "gpu/schedule/layout.h"

#define WIDEST_WORD 16

bool copy_append(copy_step *step, copy_dimension outer)
{
    copy_dimension *inner = &step->dims[step->rank > 0 ? step->rank - 1 : 0];
    if (step->rank == 0 || inner->period != 0 || outer.period != 0 || inner->roll != 0 ||
        inner->in_length != inner->length ||
        (size_t)outer.in_stride != (size_t)inner->in_stride * inner->length ||
        (size_t)outer.out_stride != (size_t)inner->out_stride * inner->length ||
        (size_t)outer.response_stride != (size_t)inner->response_stride * inner->length) {
        step->dims[step->rank++] = outer;
        return true;
    }
    inner->roll = inner->length * outer.roll;
    inner->in_length *= outer.in_length;
    inner->length *= outer.length;
    return false;
}

/* The widest word that divides the item, and at which every item is aligned. */
static int word_size_for(const gpu_copy_request *request, size_t item_size)
{
    size_t bits = WIDEST_WORD | item_size | request->in | request->out;
    for (int d = 0; d < request->rank; d++) {
        if (request->dims[d].length > 1) {
            bits |= (size_t)request->dims[d].in_stride | (size_t)request->dims[d].out_stride;
        }
    }
    return (int)(bits & -bits);
}

static bool fits_float(fftmod_type type)
{
    return type == TYPE_HALF || type == TYPE_FLOAT || type == TYPE_COMPLEX_FLOAT;
}

fftmod_status copy_step_for(const gpu_copy_request *request, copy_step *step,
                            fftmod_precision *precision)
{
    *step = (copy_step){.scale = 1};
    *precision = PRECISION_FLOAT;
    size_t item_size = request->item_size;
    bool unchanged = request->in_type == request->out_type && !request->conjugate &&
                     !request->negate && request->exponent == 0;
    if (item_size == 0 && (unchanged || request->in == 0)) {
        item_size = type_size(request->out_type);
    }
    if (item_size != 0) {
        int word = step->word_size = word_size_for(request, item_size);
        size_t words = item_size / (size_t)word;
        if (words > 1) {
            copy_append(step, (copy_dimension){.length = words,
                                               .in_length = words,
                                               .in_stride = word,
                                               .out_stride = word});
        }
    } else if (type_is_long_double(request->in_type) || type_is_long_double(request->out_type) ||
               request->out_type < TYPE_HALF) {
        return status_fail(FFTMOD_INVALID, "the GPU casts only to half, single or double "
                                           "precision, and not from long double");
    } else {
        step->in_type = request->in_type;
        step->out_type = request->out_type;
        step->scale = ldexp(request->negate ? -1 : 1, request->exponent);
        step->conjugate = request->conjugate;
        *precision = fits_float(request->in_type) ? PRECISION_FLOAT : PRECISION_DOUBLE;
    }

    ptrdiff_t out_strides[PROBLEM_MAX_RANK];
    axis_set axes = 0;
    for (int d = 0; d < request->rank; d++) {
        out_strides[d] = request->dims[d].out_stride;
        axes |= request->dims[d].length != 1 ? axis_bit(d) : 0;
    }
    int order[PROBLEM_MAX_RANK];
    int count = layout_order(out_strides, axes, order);
    /* Only an empty array has so many dimensions of a length other than 1. */
    if (count == COPY_MAX_RANK) {
        step->rank = 1;
        step->dims[0] = (copy_dimension){.length = 0};
        return FFTMOD_OK;
    }
    for (int i = 0; i < count; i++) {
        const gpu_copy_dimension *dim = &request->dims[order[i]];
        copy_append(step, (copy_dimension){.length = dim->length,
                                           .in_length = dim->length,
                                           .roll = dim->roll,
                                           .in_stride = dim->in_stride,
                                           .out_stride = dim->out_stride});
    }
    if (step->rank == 0) {
        copy_append(step, (copy_dimension){.length = 1, .in_length = 1});
    }
    if (request->in == 0) {
        step->dims[0].in_length = 0;
    }
    return FFTMOD_OK;
}
