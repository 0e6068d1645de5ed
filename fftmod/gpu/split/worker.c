/* A piece meets an array in a few boxes. Those on the host cross the bus end to end, as they are.
 * The copy kernel then moves each box between there, or its block, and the dense piece: it
 * transposes, converts, conjugates and multiplies, so the host only ever moves bytes. */
#include "gpu/split/worker.h"

#include <stdlib.h>

#include "gpu/kernels/twiddle.h"
#include "gpu/split/regions.h"

/* The boxes of one host array, as they are packed on the GPU. */
typedef struct {
    packing whole;
    packing *parts;
    device_buffer buffer;
} packed_boxes;

struct split_worker {
    staging_queue *staging;
    device_buffer from, to, response; /* the dense piece; `to` is no buffer in place */
    packed_boxes data, multiplier;    /* between pieces, `data` has a buffer only in a download */

    /* The boxes being moved. Each has its block, or no buffer if it is on the host. */
    int box_count;
    array_region *boxes;
    device_buffer blocks[PIPELINE_MAX_GPUS];
};

_Static_assert(MAX_REGIONS <= PIPELINE_MAX_GPUS, "every region has an entry in `blocks`");

/* One array's meeting with one piece. */
typedef struct {
    const split_stage *stage;
    const stage_array *array;
    stage_side side;
    const fftmod_call *call;
    piece_array piece;
    device_buffer dense;
} piece_move;

static fftmod_status allocate(const split_worker *worker, size_t bytes, device_buffer *buffer)
{
    const staging_queue *staging = worker->staging;
    return bytes > 0 ? device_allocate(staging->device, staging->queue, bytes, buffer) : FFTMOD_OK;
}

static void release(const split_worker *worker, device_buffer *buffer)
{
    device_free(worker->staging->device, worker->staging->queue, *buffer);
    *buffer = (device_buffer){0};
}

static void release_piece(split_worker *worker)
{
    release(worker, &worker->from);
    release(worker, &worker->to);
    release(worker, &worker->response);
    release(worker, &worker->multiplier.buffer);
}

fftmod_status worker_create(const gpu_device *device, int gpu_count, split_worker **worker)
{
    split_worker *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    size_t most = gpu_count > MAX_REGIONS ? (size_t)gpu_count : MAX_REGIONS;
    made->boxes = calloc(most, sizeof *made->boxes);
    made->data.parts = calloc(most, sizeof(packing));
    made->multiplier.parts = calloc(most, sizeof(packing));
    bool allocated = made->boxes && made->data.parts && made->multiplier.parts;
    fftmod_status status = allocated ? staging_acquire(device, &made->staging) : FFTMOD_NO_MEMORY;
    if (status != FFTMOD_OK) {
        worker_destroy(made);
        return status;
    }
    *worker = made;
    return FFTMOD_OK;
}

void worker_destroy(split_worker *worker)
{
    if (worker == NULL) {
        return;
    }
    if (worker->staging != NULL && device_is_usable(worker->staging->device)) {
        release_piece(worker);
        release(worker, &worker->data.buffer);
        staging_release(worker->staging);
    }
    free(worker->boxes);
    free(worker->data.parts);
    free(worker->multiplier.parts);
    free(worker);
}

gpu_queue worker_queue(const split_worker *worker)
{
    return worker->staging->queue;
}

static void list_regions(split_worker *worker, const piece_move *move)
{
    worker->box_count =
        array_regions(move->stage, move->array, move->side == SIDE_TO, worker->boxes);
    for (int i = 0; i < worker->box_count; i++) {
        worker->blocks[i] = (device_buffer){0};
    }
}

/* A block that goes through the host has its place in the temporary there. */
static void list_blocks(split_worker *worker, const stage_work *work, const piece_move *move)
{
    const split_plan *plan = work->plan;
    bool writes = move->side == SIDE_TO;
    worker->box_count = plan->gpu_count;
    for (int other = 0; other < plan->gpu_count; other++) {
        array_region *block = &worker->boxes[other];
        array_regions(move->stage, move->array, writes, block);
        if (writes) {
            split_block(plan, work->stage, work->gpu, other, &block->box);
        } else {
            split_block(plan, work->stage - 1, other, work->gpu, &block->box);
        }
        worker->blocks[other] = writes ? work->outgoing[other] : work->incoming[other];
        if (worker->blocks[other].handle != NULL) {
            box_place_densely(&block->box, NULL, move->array->type, &block->data);
        }
    }
}

static void list_boxes(split_worker *worker, const stage_work *work, const piece_move *move)
{
    if (split_stays_after(work->plan, move->side == SIDE_TO ? work->stage : work->stage - 1)) {
        list_blocks(worker, work, move);
    } else {
        list_regions(worker, move);
    }
}

/* Appends a box of a host array, and changes `place` to where it is once packed. */
static void pack_box(packed_boxes *packed, const index_box *box, placement *place)
{
    size_t lengths[PROBLEM_MAX_RANK];
    for (int d = 0; d < box->rank; d++) {
        lengths[d] = box_extent(box, d);
    }
    ptrdiff_t start = box_start(box, place);
    packing *part = &packed->parts[packed->whole.part_count++];
    packing_plan_array(box->rank, lengths, place->stride, packed->whole.element_size, part);
    part->offset = start;
    box_move_to(box, place, packing_bytes(&packed->whole));
    packed->whole.count += part->count;
}

/* Narrows the boxes to the piece, makes room for those on the host, and uploads their multiplier.
 */
static fftmod_status prepare_boxes(split_worker *worker, const piece_move *move)
{
    const stage_array *array = move->array;
    packed_boxes *data = &worker->data;
    packed_boxes *multiplier = &worker->multiplier;
    data->whole = (packing){.element_size = type_size(array->type), .parts = data->parts};
    multiplier->whole =
        (packing){.element_size = type_size(array->multiplier_type), .parts = multiplier->parts};
    for (int i = 0; i < worker->box_count; i++) {
        array_region *region = &worker->boxes[i];
        box_intersect(&region->box, &move->piece.box);
        if (worker->blocks[i].handle == NULL && box_count(&region->box) > 0) {
            pack_box(data, &region->box, &region->data);
            if (array->multiplier_type != NO_MULTIPLIER) {
                pack_box(multiplier, &region->box, &region->multiplier);
            }
        }
    }
    TRY(allocate(worker, packing_bytes(&data->whole), &data->buffer));
    TRY(allocate(worker, packing_bytes(&multiplier->whole), &multiplier->buffer));
    const void *factors = move->call->multipliers[move->side == SIDE_TO ? AT_STORE : AT_LOAD];
    return staging_upload(worker->staging, &multiplier->whole, factors, multiplier->buffer,
                          move->call);
}

static fftmod_status copy_box(const split_worker *worker, const piece_move *move, int number)
{
    const array_region *region = &worker->boxes[number];
    const index_box *box = &region->box;
    bool stores = move->side == SIDE_TO;
    const placement *from = stores ? &move->piece.place : &region->data;
    const placement *to = stores ? &region->data : &move->piece.place;
    copy_step step = {
        .in_type = stores ? move->piece.type : move->array->type,
        .out_type = stores ? move->array->type : move->piece.type,
        .multiplier_type = move->array->multiplier_type,
        .multiplier_site = stores ? AT_STORE : AT_LOAD,
        .scale = 1,
        .conjugate = region->conjugate,
        .symmetry = region->real ? SYMMETRY_REPAIR : SYMMETRY_NONE,
    };
    if (region->real || box_count(box) == 1) { /* with a period, every value is at bin 0 of this */
        copy_append(&step, (copy_dimension){.length = 1, .in_length = 1, .period = region->real});
    }
    int order[PROBLEM_MAX_RANK];
    int count = axes_by_stride(to->stride, first_axes(box->rank), order);
    for (const int *d = order; d < order + count; d++) {
        if (box_extent(box, *d) > 1) {
            copy_append(&step, (copy_dimension){
                                   .length = box_extent(box, *d),
                                   .in_length = box_extent(box, *d),
                                   .in_stride = from->stride[*d],
                                   .out_stride = to->stride[*d],
                                   .multiplier_stride = region->multiplier.stride[*d],
                               });
        }
    }
    device_buffer block = worker->blocks[number];
    device_buffer other = block.handle != NULL ? block : worker->data.buffer;
    copy_arrays arrays = {
        buffer_plus(stores ? move->dense : other, box_start(box, from)),
        buffer_plus(stores ? other : move->dense, box_start(box, to)),
        buffer_plus(worker->multiplier.buffer, box_start(box, &region->multiplier)),
    };
    const staging_queue *staging = worker->staging;
    return copy_launch(staging->device, staging->queue, move->stage->precision, &step, arrays);
}

static fftmod_status copy_boxes(split_worker *worker, const piece_move *move)
{
    for (int i = 0; i < worker->box_count; i++) {
        if (box_count(&worker->boxes[i].box) > 0) {
            TRY(copy_box(worker, move, i));
        }
    }
    release(worker, &worker->multiplier.buffer);
    return FFTMOD_OK;
}

/* Zeroes the piece unless the boxes fill it. */
static fftmod_status clear_padding(const split_worker *worker, const piece_move *move)
{
    fftmod_type type = move->piece.type;
    size_t values = move->piece.bytes / type_size(type);
    size_t filled = 0;
    for (int i = 0; i < worker->box_count; i++) {
        filled += box_count(&worker->boxes[i].box);
    }
    if (filled == values) {
        return FFTMOD_OK;
    }
    int64_t size = (int64_t)type_size(type);
    copy_step step = {.in_type = type, .out_type = type, .scale = 1};
    copy_append(&step, (copy_dimension){.length = values, .in_stride = size, .out_stride = size});
    const staging_queue *staging = worker->staging;
    return copy_launch(staging->device, staging->queue, move->stage->precision, &step,
                       (copy_arrays){.in = move->dense, .out = move->dense});
}

/* Fills a new dense buffer from the boxes that are listed. */
static fftmod_status gather(split_worker *worker, piece_move *move, const void *host,
                            device_buffer *dense)
{
    TRY(allocate(worker, move->piece.bytes, dense));
    move->dense = *dense;
    TRY(prepare_boxes(worker, move));
    TRY(staging_upload(worker->staging, &worker->data.whole, host, worker->data.buffer,
                       move->call));
    TRY(clear_padding(worker, move));
    TRY(copy_boxes(worker, move));
    release(worker, &worker->data.buffer);
    return FFTMOD_OK;
}

/* The piece is complex, with p as its fastest dimension and q as the next. */
static fftmod_status apply_twiddles(const split_worker *worker, const piece_move *move,
                                    const stage_share *share)
{
    const split_stage *stage = move->stage;
    const piece_array *piece = &move->piece;
    int q = stage->rank - 1;
    twiddle_job job = {
        .count = piece->bytes / type_size(piece->type),
        .p_count = box_extent(&piece->box, stage->line),
        .q_first = piece->box.first[q],
        .q_count = share->width[q],
        .order = stage->n1 * stage->n2,
        .element = element_of(piece->type),
        .backward = stage->backward,
    };
    return twiddle_launch(worker->staging->device, worker->staging->queue, job, move->dense);
}

fftmod_status worker_start(split_worker *worker, const stage_work *work, size_t piece)
{
    const split_plan *plan = work->plan;
    const split_stage *stage = &plan->list.stages[work->stage];
    const stage_share *share = &plan->gpus[work->gpu].shares[work->stage];
    piece_move move = {.stage = stage, .side = SIDE_FROM, .call = work->call};
    share_piece(stage, share, piece, SIDE_FROM, &move.piece);
    if (stage->convolves) {
        move.array = &stage->response;
        list_regions(worker, &move);
        TRY(gather(worker, &move, work->call->multipliers[AT_SPECTRUM], &worker->response));
    }
    move.array = &stage->from;
    list_boxes(worker, work, &move);
    TRY(gather(worker, &move, work->from, &worker->from));
    TRY(stage->twiddles == TWIDDLES_BEFORE ? apply_twiddles(worker, &move, share) : FFTMOD_OK);

    move.array = &stage->to;
    move.side = SIDE_TO;
    share_piece(stage, share, piece, SIDE_TO, &move.piece);
    if (!stage_is_in_place(stage)) {
        TRY(allocate(worker, move.piece.bytes, &worker->to));
        move.dense = worker->to;
    }
    device_arrays arrays = {worker->from, move.dense, {[AT_SPECTRUM] = worker->response}};
    TRY(program_run(share->program, arrays, worker->staging->queue));
    TRY(stage->twiddles == TWIDDLES_AFTER ? apply_twiddles(worker, &move, share) : FFTMOD_OK);

    list_boxes(worker, work, &move);
    TRY(prepare_boxes(worker, &move));
    TRY(copy_boxes(worker, &move));
    release_piece(worker);
    return worker->data.buffer.handle != NULL
               ? staging_start_download(worker->staging, &worker->data.whole, worker->data.buffer)
               : FFTMOD_OK;
}

fftmod_status worker_finish(split_worker *worker, const stage_work *work)
{
    packed_boxes *data = &worker->data;
    if (data->buffer.handle != NULL) {
        TRY(staging_finish_download(worker->staging, &data->whole, work->to, data->buffer,
                                    work->call));
        release(worker, &data->buffer);
    }
    return FFTMOD_OK;
}
