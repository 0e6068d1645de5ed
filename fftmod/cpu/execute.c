/* Running a tree of steps, alone or shared among threads.
 *
 * Scratch memory is used as a stack: a sequence keeps its temporary at the bottom and passes the
 * rest down. Where a step's items are shared out, each thread gets a stack of its own. */
#include <stdatomic.h>

#include "common/pool.h"
#include "common/spare_memory.h"
#include "cpu/steps/step.h"

/* In cycles. A thread is worth waking for this much work ... */
#define COST_PER_THREAD 2e4
/* ... and a task is at most this long, so that an interrupt is noticed soon. */
#define MAX_TASK_COST 2e7
#define TASKS_PER_THREAD 8

/* A block that needs more scratch than this gets all the threads, rather than one block each. */
#define MAX_SCRATCH_PER_THREAD (4 * L2_BYTES)

typedef struct {
    const cpu_kernel *kernel;
    const fftmod_call *call;
    atomic_bool stopped; /* set by the calling thread, read by all */
} execution;

static operands stage_operands(const step *sequence, const stage *part, operands whole)
{
    char *buffers[] = {(char *)whole.in, whole.out, whole.scratch, (char *)whole.response};
    return (operands){buffers[part->from] + part->from_offset, buffers[part->to] + part->to_offset,
                      whole.response, whole.scratch + sequence->sequence.temp_bytes};
}

static operands block_operands(const nest_cursor *cursor, operands whole)
{
    return (operands){whole.in + cursor->offset[OFFSET_IN], whole.out + cursor->offset[OFFSET_OUT],
                      whole.response + cursor->offset[OFFSET_AT_SPECTRUM], whole.scratch};
}

static const step *block_body(const step *repeat, const nest_cursor *cursor)
{
    bool last = cursor->index[0] + 1 == repeat->repeat.blocks.loops[0].count;
    return last ? repeat->repeat.last_body : repeat->repeat.body;
}

static void run_alone(const cpu_kernel *kernel, const step *node, operands at, size_t first,
                      size_t last, prefetcher *ahead)
{
    if (node->kind == STEP_SWEEP) {
        kernel->run_sweep(&node->sweep, &at, first, last, ahead);
    } else if (node->kind == STEP_LINES) {
        kernel->run_lines(&node->lines, at.in, at.out, first, last, ahead);
    } else if (node->kind == STEP_SEQUENCE) {
        for (int i = 0; i < node->sequence.count; i++) {
            const stage *part = &node->sequence.stages[i];
            run_alone(kernel, part->step, stage_operands(node, part, at), 0, part->step->items,
                      ahead);
        }
    } else {
        nest_cursor cursor = cursor_at(&node->repeat.blocks, first);
        for (size_t item = first; item < last; item++) {
            const step *body = block_body(node, &cursor);
            operands block = block_operands(&cursor, at);
            cursor_advance(&cursor, &node->repeat.blocks);
            prefetcher own;
            bool aims = wants_prefetch(node->repeat.next) && item + 1 < last;
            run_alone(kernel, body, block, 0, body->items,
                      aims ? prefetcher_aim(&own, node->repeat.next, at.in, at.out, &cursor)
                           : ahead);
        }
    }
}

static size_t threads_for(const step *node, int threads)
{
    double worthwhile = node->cost / COST_PER_THREAD;
    return worthwhile < threads ? larger(1, (size_t)worthwhile) : (size_t)threads;
}

/* Whether threads take different items of this step, rather than all join in on each part. */
static bool shares_items(const step *node, int threads)
{
    if (node->kind != STEP_REPEAT) {
        return node->kind != STEP_SEQUENCE;
    }
    const step *body = node->repeat.body;
    bool balanced = node->items % (size_t)threads == 0 ||
                    node->items >= TASKS_PER_THREAD * (size_t)threads ||
                    threads_for(body, threads) < smaller(node->items, (size_t)threads);
    return balanced && body->cost <= MAX_TASK_COST && node->scratch_bytes <= MAX_SCRATCH_PER_THREAD;
}

static size_t scratch_for(const step *node, int threads)
{
    if (shares_items(node, threads)) {
        return smaller(threads_for(node, threads), node->items) * node->scratch_bytes;
    }
    if (node->kind == STEP_REPEAT) {
        return larger(scratch_for(node->repeat.body, threads),
                      scratch_for(node->repeat.last_body, threads));
    }
    size_t most = 0;
    for (int i = 0; i < node->sequence.count; i++) {
        most = larger(most, scratch_for(node->sequence.stages[i].step, threads));
    }
    return node->sequence.temp_bytes + most;
}

typedef struct {
    execution *run;
    const step *node;
    operands at;
    size_t task_items;
} shared_step;

static void run_task(void *context, size_t index, int worker)
{
    const shared_step *shared = context;
    execution *run = shared->run;
    if (atomic_load_explicit(&run->stopped, memory_order_relaxed)) {
        return;
    }
    operands at = shared->at;
    at.scratch += (size_t)worker * shared->node->scratch_bytes;
    size_t first = index * shared->task_items;
    run_alone(run->kernel, shared->node, at, first,
              smaller(first + shared->task_items, shared->node->items), NULL);
    if (worker == 0 && call_is_interrupted(run->call)) {
        atomic_store_explicit(&run->stopped, true, memory_order_relaxed);
    }
}

static void run_shared(execution *run, const step *node, operands at)
{
    if (shares_items(node, run->call->threads)) {
        size_t threads = threads_for(node, run->call->threads);
        size_t each =
            smaller(TASKS_PER_THREAD, (size_t)(node->cost / COST_PER_THREAD) / threads * 2);
        size_t tasks =
            larger(threads == 1 ? 1 : threads * each, (size_t)(node->cost / MAX_TASK_COST));
        shared_step shared = {run, node, at, divide_up(node->items, tasks)};
        pool_run((int)threads, divide_up(node->items, shared.task_items), run_task, &shared);
    } else if (node->kind == STEP_SEQUENCE) {
        for (int i = 0; i < node->sequence.count; i++) {
            const stage *part = &node->sequence.stages[i];
            run_shared(run, part->step, stage_operands(node, part, at));
        }
    } else {
        nest_cursor cursor = cursor_at(&node->repeat.blocks, 0);
        for (size_t item = 0; item < node->items && !atomic_load(&run->stopped); item++) {
            run_shared(run, block_body(node, &cursor), block_operands(&cursor, at));
            cursor_advance(&cursor, &node->repeat.blocks);
        }
    }
}

fftmod_status execute_step(const cpu_kernel *kernel, const step *root, const fftmod_call *call)
{
    bool brief = root->cost < (call->threads == 1 ? MAX_TASK_COST : 2 * COST_PER_THREAD);
    char *scratch =
        spare_for_scratch(brief ? root->scratch_bytes : scratch_for(root, call->threads));
    if (scratch == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    /* Even an offset of 0 may not be added to NULL. */
    operands at = {call->in, call->out,
                   call->multipliers[AT_SPECTRUM] != NULL ? call->multipliers[AT_SPECTRUM]
                                                          : call->in,
                   scratch};
    execution run = {.kernel = kernel, .call = call};
    if (brief) {
        run_alone(kernel, root, at, 0, root->items, NULL);
    } else {
        run_shared(&run, root, at);
    }
    spare_return(scratch);
    return atomic_load_explicit(&run.stopped, memory_order_relaxed) ? FFTMOD_INTERRUPTED
                                                                    : FFTMOD_OK;
}
