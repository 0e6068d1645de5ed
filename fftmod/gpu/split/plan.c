/* Where a split plan's data is between its stages, and the plan in words. */
#include "gpu/split/plan.h"

/* Only stages that index the data alike can exchange boxes of it. */
bool split_stays_after(const split_plan *plan, int stage)
{
    const split_stage *stages = plan->list.stages;
    return plan->resident && stage >= 0 && stage + 1 < plan->list.count &&
           stages[stage].to.indexing == INDEX_DIRECT &&
           stages[stage + 1].from.indexing == INDEX_DIRECT;
}

size_t split_block(const split_plan *plan, int stage, int writer, int reader, index_box *box)
{
    const split_stage *before = &plan->list.stages[stage];
    const stage_share *written = &plan->gpus[writer].shares[stage];
    const stage_share *read = &plan->gpus[reader].shares[stage + 1];
    box_from_extents(box, before->rank, before->to.extent);
    box_narrow(box, before->cut, written->first, written->end);
    box_narrow(box, before[1].cut, read->first, read->end);
    return box_count(box) * type_size(before->to.type);
}

bool split_writes_host(const split_plan *plan, int stage)
{
    bool writes = !split_stays_after(plan, stage);
    for (int reader = 0; reader < plan->gpu_count; reader++) {
        writes |= plan->gpus[reader].reaches != first_axes(plan->gpu_count);
    }
    return writes;
}

static size_t signal_count(const split_stage *stage)
{
    size_t count = 1;
    for (int d = 0; d < stage->rank; d++) {
        count *= stage_is_batch(stage, d) ? stage->length[d] : 1;
    }
    return count;
}

static void describe_stage(const split_plan *plan, int number, text_buffer *text)
{
    const split_stage *stage = &plan->list.stages[number];
    size_t signals = signal_count(stage);
    text_print(text, "stage %d of %d: %zu signals of %zu points", number + 1, plan->list.count,
               signals, stage_signal_points(stage));
    if (stage->line >= 0) {
        text_print(text, ", in a four-step of %zu x %zu", stage->n1, stage->n2);
    }
    text_print(text, "\n");
    const split_gpu *first = NULL;
    for (const split_gpu *gpu = plan->gpus; gpu < plan->gpus + plan->gpu_count; gpu++) {
        const stage_share *share = &gpu->shares[number];
        size_t taken = signals / stage->length[stage->cut] * (share->end - share->first);
        text_print(text, "    GPU %d takes %zu (%.0f%%) in %zu piece%s\n", gpu->device->ordinal,
                   taken, 100 * (double)taken / (double)signals, share->piece_count,
                   share->piece_count == 1 ? "" : "s");
        first = first == NULL && taken > 0 ? gpu : first;
    }
    text_print(text, "%s", stage->twiddles == TWIDDLES_BEFORE ? "input -> input: twiddles\n" : "");
    if (first != NULL) {
        schedule_describe(program_schedule(first->shares[number].program), text);
    }
    text_print(text, "%s", stage->twiddles == TWIDDLES_AFTER ? "output -> output: twiddles\n" : "");
}

static void describe_exchange(const split_plan *plan, int stage, text_buffer *text)
{
    if (!split_stays_after(plan, stage)) {
        text_print(text, "exchange: %zu bytes through the host\n",
                   plan->list.stages[stage].to.bytes);
        return;
    }
    text_print(text, "exchange:\n");
    for (int reader = 0; reader < plan->gpu_count; reader++) {
        index_box box;
        size_t kept = split_block(plan, stage, reader, reader, &box);
        size_t direct = 0;
        size_t indirect = 0;
        for (int writer = 0; writer < plan->gpu_count; writer++) {
            size_t *sum = split_reaches(plan, reader, writer) ? &direct : &indirect;
            *sum += split_block(plan, stage, writer, reader, &box);
        }
        text_print(text,
                   "    GPU %d keeps %zu bytes, gets %zu from peers and %zu through the host\n",
                   plan->gpus[reader].device->ordinal, kept, direct - kept, indirect);
    }
}

void split_describe(const split_plan *plan, text_buffer *text)
{
    for (int stage = 0; stage < plan->list.count; stage++) {
        describe_stage(plan, stage, text);
        if (stage + 1 < plan->list.count) {
            describe_exchange(plan, stage, text);
        }
    }
}
