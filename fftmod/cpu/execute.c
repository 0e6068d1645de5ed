/* Running a tree of steps, alone or shared among threads.
 *
 * Scratch memory is used as a stack: a sequence keeps its temporary at the bottom and passes the
 * rest down. Where a step's items are shared out, each thread gets a stack of its own. */
#include "cpu/execute.h"

#include <stdatomic.h>

#include "common/pool.h"
#include "common/spare_memory.h"

#define TASKS_PER_THREAD 8

/* A block that needs more scratch than this gets all the threads, rather than one block each. */
#define MAX_SCRATCH_PER_THREAD (4 * L2_BYTES)

typedef struct {
    const cpu_kernel *kernel;
    const fftmod_call *call;
    atomic_bool stopped; /* set by the calling thread, read by all */
} execution;

static size_t threads_for(const step *node, int threads)
{
    double worthwhile = node->cost / COST_PER_THREAD;
    return worthwhile < threads ? larger(1, (size_t)worthwhile) : (size_t)threads;
}

/* Whether threads take different items of this step, rather than all join in on each part. */
static bool shares_items(const step *node, int threads)
{
    if (node->type->child == NULL || node->type->parts_depend) {
        return !node->type->parts_depend;
    }
    const step *body = node->type->child(node, 0);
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
    size_t most = 0;
    const step *child = NULL;
    for (int i = 0; (child = node->type->child(node, i)) != NULL; i++) {
        most = larger(most, scratch_for(child, threads));
    }
    return node->temp_bytes + most;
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
    shared->node->type->run(shared->node, run->kernel, &at, first,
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
        return;
    }
    for (size_t i = 0; !atomic_load(&run->stopped); i++) {
        operands own = at;
        const step *part = node->type->part(node, i, &own);
        if (part == NULL) {
            return;
        }
        run_shared(run, part, own);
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
    operands at = {.in = call->in, .out = call->out, .scratch = scratch};
    for (int site = 0; site < SITE_COUNT; site++) {
        /* Even an offset of 0 may not be added to NULL. */
        at.multipliers[site] = call->multipliers[site] != NULL ? call->multipliers[site] : call->in;
    }
    execution run = {.kernel = kernel, .call = call};
    if (brief) {
        root->type->run(root, kernel, &at, 0, root->items, NULL);
    } else {
        run_shared(&run, root, at);
    }
    spare_return(scratch);
    return atomic_load_explicit(&run.stopped, memory_order_relaxed) ? FFTMOD_INTERRUPTED
                                                                    : FFTMOD_OK;
}
