/* Builds up the dimensions of a copy. */
#include "gpu/kernels/copy_step.h"

#include <assert.h>

#include "common/strides.h"

static bool can_merge(const copy_dimension *inner, const copy_dimension *outer)
{
    const ptrdiff_t inner_strides[] = {inner->in_stride, inner->out_stride,
                                       inner->multiplier_stride};
    const ptrdiff_t outer_strides[] = {outer->in_stride, outer->out_stride,
                                       outer->multiplier_stride};
    return inner->period == 0 && outer->period == 0 && inner->roll == 0 &&
           inner->in_length == inner->length &&
           strides_merge((strided_dimension){inner->length, inner_strides},
                         (strided_dimension){outer->length, outer_strides}, 3) != 0;
}

void copy_append(copy_step *step, copy_dimension outer)
{
    copy_dimension *inner = step->rank > 0 ? &step->dims[step->rank - 1] : NULL;
    if (inner != NULL && can_merge(inner, &outer)) {
        inner->roll = inner->length * outer.roll;
        inner->in_length *= outer.in_length;
        inner->length *= outer.length;
        return;
    }
    assert(step->rank < PROBLEM_MAX_RANK);
    step->dims[step->rank++] = outer;
}

size_t copy_count(const copy_step *step)
{
    size_t count = 1;
    for (int d = 0; d < step->rank; d++) {
        count *= step->dims[d].length;
    }
    return count;
}
