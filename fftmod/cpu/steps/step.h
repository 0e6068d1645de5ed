/* A CPU plan is a tree of steps. Its leaves are work for a kernel; above them, sequences hand data
 * from step to step, and repeats run a subtree block by block so that the data stays in cache. */
#ifndef FFTMOD_CPU_STEPS_STEP_H
#define FFTMOD_CPU_STEPS_STEP_H

#include "common/backend.h"
#include "cpu/steps/planning.h"

#define MAX_STAGES 6

typedef struct step step;

/* The input and output of a sequence, a temporary of its own, and a filter's response. */
typedef enum { BUFFER_IN, BUFFER_OUT, BUFFER_TEMP, BUFFER_RESPONSE } stage_buffer;

typedef struct {
    const step *step;
    stage_buffer from, to;
    ptrdiff_t from_offset, to_offset;
} stage;

struct step {
    enum { STEP_SWEEP, STEP_LINES, STEP_SEQUENCE, STEP_REPEAT } kind;
    double cost;
    size_t items;         /* independent parts, whose bounds no thread count changes */
    size_t scratch_bytes; /* for one thread to run all of it */
    union {
        sweep sweep;
        line_work lines;
        struct {
            int count;
            size_t temp_bytes;
            stage stages[MAX_STAGES];
        } sequence;
        struct {
            loop_nest blocks;
            const step *body;
            const step *last_body;  /* for the last turn of the innermost loop */
            prefetch_range next[2]; /* of a block, if this step prefetches */
        } repeat;
    };
};

const step *plan_sequence(planner *self, size_t temp_bytes, int count, const stage *stages);

const step *plan_repeat(planner *self, const loop_nest *blocks, const step *body,
                        const step *last_body);

/* A loop that goes through `loop` in blocks of `size` turns. */
static inline nest_loop in_blocks_of(nest_loop loop, size_t size)
{
    loop.count = divide_up(loop.count, size);
    for (int which = 0; which < OFFSET_COUNT; which++) {
        loop.stride[which] *= (ptrdiff_t)size;
    }
    return loop;
}

/* Adapts a finished tree to real input of another type, whose strides are `narrowing` times less.
 */
void convert_on_load(step *root, fftmod_type type, ptrdiff_t narrowing);

void describe_step(const step *root, int depth, FILE *text);

fftmod_status execute_step(const cpu_kernel *kernel, const step *root, const fftmod_call *call);

#endif
