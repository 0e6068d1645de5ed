/* Building loop nests. */
#include "cpu/kernel/nest.h"

#include "common/problem.h"

void nest_add(loop_nest *nest, nest_loop loop)
{
    if (loop.count != 1) {
        nest->loops[nest->depth++] = loop;
    }
}

nest_loop nest_take(loop_nest *nest, int index)
{
    nest_loop taken = nest->loops[index];
    nest->depth--;
    for (int i = index; i < nest->depth; i++) {
        nest->loops[i] = nest->loops[i + 1];
    }
    return taken;
}

static size_t nearest_stride(const nest_loop *loop)
{
    return smaller(stride_magnitude(loop->stride[OFFSET_IN]), stride_magnitude(loop->stride[OFFSET_OUT]));
}

static bool continues(const nest_loop *inner, const nest_loop *outer)
{
    for (int which = 0; which < OFFSET_COUNT; which++) {
        if ((size_t)outer->stride[which] != (size_t)inner->stride[which] * inner->count) {
            return false;
        }
    }
    return true;
}

void nest_tidy(loop_nest *nest)
{
    nest_loop *loops = nest->loops;
    for (int i = 1; i < nest->depth; i++) {
        nest_loop loop = loops[i];
        int place = i;
        for (; place > 0 && nearest_stride(&loops[place - 1]) > nearest_stride(&loop); place--) {
            loops[place] = loops[place - 1];
        }
        loops[place] = loop;
    }
    for (int i = nest->depth - 1; i > 0; i--) {
        if (continues(&loops[i - 1], &loops[i])) {
            loops[i - 1].count *= nest_take(nest, i).count;
        }
    }
}
