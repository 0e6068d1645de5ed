/* Joining steps into a tree, and printing it. */
#include "cpu/steps/step.h"

#include "cpu/steps/tile_plan.h"

const step *plan_sequence(planner *self, size_t temp_bytes, int count, const stage *stages)
{
    step joined = {.kind = STEP_SEQUENCE, .items = 1};
    for (int i = 0; i < count; i++) {
        if (stages[i].step == NULL) {
            return NULL;
        }
        joined.sequence.stages[i] = stages[i];
        joined.cost += stages[i].step->cost;
        joined.scratch_bytes = larger(joined.scratch_bytes, stages[i].step->scratch_bytes);
    }
    joined.sequence.count = count;
    joined.sequence.temp_bytes = round_up(temp_bytes, CACHE_LINE);
    joined.scratch_bytes += joined.sequence.temp_bytes;
    return planner_copy(self, &joined, sizeof joined);
}

const step *plan_repeat(planner *self, const loop_nest *blocks, const step *body,
                        const step *last_body)
{
    if (body == NULL || last_body == NULL) {
        return NULL;
    }
    step repeated = {
        .kind = STEP_REPEAT,
        .cost = body->cost * (double)nest_items(blocks),
        .items = nest_items(blocks),
        .scratch_bytes = larger(body->scratch_bytes, last_body->scratch_bytes),
        .repeat = {.blocks = *blocks, .body = body, .last_body = last_body},
    };
    return planner_copy(self, &repeated, sizeof repeated);
}

static void narrow_nest(loop_nest *nest, ptrdiff_t narrowing)
{
    for (int i = 0; i < nest->depth; i++) {
        nest->loops[i].stride[OFFSET_IN] /= narrowing;
    }
}

static void narrow_format(value_format *format, fftmod_type type, ptrdiff_t narrowing)
{
    format->type = type;
    format->imaginary /= narrowing;
}

void convert_on_load(step *root, fftmod_type type, ptrdiff_t narrowing)
{
    if (root->kind == STEP_SWEEP) {
        sweep_side *in = &root->sweep.in;
        narrow_nest(&root->sweep.groups, narrowing);
        narrow_format(&in->format, type, narrowing);
        in->row_stride /= narrowing;
        in->lane_stride /= narrowing;
        in->access = in->access <= ACCESS_COLUMNS ? ACCESS_ANY : in->access;
    } else if (root->kind == STEP_LINES) {
        narrow_nest(&root->lines.pieces, narrowing);
        narrow_format(&root->lines.in, type, narrowing);
        root->lines.run.stride[OFFSET_IN] /= narrowing;
    } else if (root->kind == STEP_SEQUENCE) {
        for (int i = 0; i < root->sequence.count; i++) {
            stage *part = &root->sequence.stages[i];
            if (part->from == BUFFER_IN) {
                part->from_offset /= narrowing;
                convert_on_load((step *)part->step, type, narrowing);
            }
        }
    } else {
        narrow_nest(&root->repeat.blocks, narrowing);
        convert_on_load((step *)root->repeat.body, type, narrowing);
        if (root->repeat.last_body != root->repeat.body) {
            convert_on_load((step *)root->repeat.last_body, type, narrowing);
        }
    }
}

static void describe_side(const sweep_side *side, FILE *text)
{
    static const char *const accesses[] = {"columns (fused)", "columns", "rows", "parts",
                                           "split lines"};
    bool has_factors = side->factors.kind > FACTORS_SCALE && side->access != ACCESS_LINES;
    fprintf(text, "%s%s", accesses[side->access], has_factors ? " with factors" : "");
}

static void describe_sweep(const step *leaf, FILE *text)
{
    static const char *const bodies[] = {
        "complex",          "even real to half", "half to even real",
        "odd real to half", "half to odd real",  "convolution",
        "filter",
    };
    const sweep *work = &leaf->sweep;
    fprintf(text, "sweep of %zu lines: %s, %zu points as ",
            work->lane_count * (leaf->items / work->groups.loops[0].count), bodies[work->body],
            work->plan->length);
    describe_tile(work->plan, text);
    fputs(work->before != NULL ? ", mixed to cosines or sines" : "", text);
    fprintf(text, ", %zu at a time, from ", smaller(work->group_lanes, work->lane_count));
    describe_side(&work->in, text);
    fputs(" to ", text);
    describe_side(&work->out, text);
    fputs("\n", text);
}

void describe_step(const step *root, int depth, FILE *text)
{
    static const char *const operations[] = {
        "copy",
        "copy conjugates",
        "make bin 0 real",
        "multiply by the response",
        "table cosines or sines",
        "untangle pairs into a half spectrum",
        "processing a half spectrum into pairs",
    };
    if (root->kind == STEP_SEQUENCE) {
        for (int i = 0; i < root->sequence.count; i++) {
            describe_step(root->sequence.stages[i].step, depth, text);
        }
        return;
    }
    fprintf(text, "%*s", 2 * depth, "");
    if (root->kind == STEP_SWEEP) {
        describe_sweep(root, text);
    } else if (root->kind == STEP_LINES) {
        fprintf(text, "%s\n", operations[root->lines.operation]);
    } else {
        fprintf(text, "for each of %zu blocks:\n", root->items);
        describe_step(root->repeat.body, depth + 1, text);
    }
}
