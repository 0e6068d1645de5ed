/* The sizes of blocks and tasks. Benchmark: spectra.py. */
#include "cpu/frames/layout.h"

#include <string.h>

#include "cpu/kernel/frames.h"
#include "cpu/steps/planning.h"

#define BLOCK_BYTES L1_BYTES           /* of frames, unless more are needed to fill the lanes */
#define MAX_BLOCK_BYTES (L2_BYTES / 4) /* unless one frame is more */
#define TRANSPOSED_BYTES 512           /* of each bin, where spectra are stored bin by bin */
#define DENSE_ROW_BYTES 1024           /* longer rows are spaced, to spread them over the cache */
#define TASK_BLOCKS 16
#define TURN_SAMPLES 2048 /* of interleaved lines: so many cache lines stay in L2 */
#define MAX_OPEN_LINES 16
#define FRAMES_PER_LEAD_FRAME 16
#define MIN_SUMMED_FRAMES 16
#define MAX_SUMMING_TASKS 256
#define MAX_PARTIAL_SUM_BYTES ((size_t)16 << 20)

static size_t within(size_t value, size_t least, size_t most)
{
    return larger(least, smaller(value, most));
}

/* The job's array of spectra; for an average, its output. */
static const frame_array *spectra_of(const frame_job *job)
{
    return &job->arrays[job->operation == FRAMES_OVERLAP_ADD ? ARRAY_X : ARRAY_OUT];
}

static size_t block_rows(const frame_job *job)
{
    size_t longest = job->operation == FRAMES_OVERLAP_ADD ? larger(job->transform_length, job->hop)
                                                          : job->transform_length;
    size_t row_bytes = longest * type_size(job_frame_type(job));
    size_t lanes = MAX_LANES * sizeof(float) / type_size(real_type(job->precision));
    size_t rows = larger(lanes, BLOCK_BYTES / row_bytes / lanes * lanes);
    const frame_array *spectra = spectra_of(job);
    if (!job_averages(job) &&
        stride_magnitude(spectra->frame_stride) < stride_magnitude(spectra->stride)) {
        rows = larger(rows, TRANSPOSED_BYTES / type_size(spectra->type));
    }
    size_t most = MAX_BLOCK_BYTES / row_bytes;
    most = most > lanes ? most / lanes * lanes : most;
    return within(rows, 1, smaller(most, job->lines * job->frames));
}

static bool has_spectra_in_place(const frame_job *job)
{
    const frame_array *spectra = spectra_of(job);
    fftmod_type type = complex_type(job->precision);
    return (job->operation == FRAMES_SPECTRUM ||
            (job->operation == FRAMES_OVERLAP_ADD && job->gain == 1)) &&
           job->bin_shift == 0 && array_holds(spectra, type) && spectra->length == job_bins(job) &&
           spectra->stride == (ptrdiff_t)type_size(type) &&
           spectra->frame_stride == (ptrdiff_t)(spectra->length * type_size(type));
}

static size_t pitch_for(size_t bytes)
{
    return bytes <= DENSE_ROW_BYTES ? bytes : round_up(bytes, CACHE_LINE) | CACHE_LINE;
}

static size_t bytes_per_line(const frame_job *job, const frame_layout *layout)
{
    if (job->operation == FRAMES_OVERLAP_ADD) {
        size_t samples = layout->rows * job->hop + job->frame_length;
        return round_up(samples * type_size(job_frame_type(job)), CACHE_LINE);
    }
    size_t sums = job->operation == FRAMES_MEAN_POWER   ? SUM_XY + 1
                  : job->operation == FRAMES_MEAN_CROSS ? SUM_NEXT_Y + 1
                  : job->operation == FRAMES_MEAN_ALL   ? SUM_Y_POWER + 1
                                                        : 0;
    return sums * layout->sum_reals * type_size(job_mean_type(job));
}

static bool has_interleaved_lines(const frame_job *job)
{
    return job->operation != FRAMES_OVERLAP_ADD && job->rank > 0 &&
           job->batch[0].strides[ARRAY_X] != 0 &&
           stride_magnitude(job->batch[0].strides[ARRAY_X]) <
               stride_magnitude(job->arrays[ARRAY_X].stride);
}

static void share_lines(const frame_job *job, size_t task_rows, frame_layout *layout)
{
    layout->task_lines = within(task_rows / job->frames, 1, job->lines);
    layout->turn_frames = job->frames;
    layout->open_lines = 1;
    if (has_interleaved_lines(job)) {
        size_t room = L2_BYTES / larger(layout->line_bytes, 1);
        size_t together = within(room, 1, smaller(MAX_OPEN_LINES, job->lines));
        layout->turn_frames = within(TURN_SAMPLES / job->hop, 1, job->frames);
        if (layout->turn_frames < job->frames) {
            layout->task_lines = layout->open_lines = together;
        }
    }
    layout->line_groups = divide_up(job->lines, layout->task_lines);
}

/* Each chunk of an average has sums of its own, and each of an overlap-add repeats the frames that
 * reach into it. Both costs limit the number of chunks. */
static void share_frames(const frame_job *job, size_t task_rows, frame_layout *layout)
{
    size_t frames = task_rows;
    if (job_averages(job)) {
        size_t most = smaller(MAX_SUMMING_TASKS / layout->line_groups,
                              MAX_PARTIAL_SUM_BYTES / layout->line_bytes / job->lines);
        frames = larger(larger(frames, MIN_SUMMED_FRAMES), divide_up(job->frames, larger(most, 1)));
    } else if (job->operation == FRAMES_OVERLAP_ADD) {
        layout->lead_frames = (job->frame_length - 1) / job->hop;
        frames = larger(frames, FRAMES_PER_LEAD_FRAME * layout->lead_frames);
    }
    layout->task_frames =
        round_up(frames + layout->lead_frames, layout->rows) - layout->lead_frames;
    layout->chunks = divide_up(job->frames, layout->task_frames);
}

frame_layout lay_out_frames(const frame_job *job)
{
    size_t spectrum_bytes = job_bins(job) * type_size(complex_type(job->precision));
    frame_layout layout = {
        .rows = block_rows(job),
        .frame_pitch = pitch_for(job->transform_length * type_size(job_frame_type(job))),
        .spectra_in_place = has_spectra_in_place(job),
        .sum_reals = round_up(2 * job_bins(job), PRODUCT_REALS),
    };
    bool dense = layout.spectra_in_place || layout.frame_pitch <= DENSE_ROW_BYTES;
    layout.spectrum_pitch = dense ? spectrum_bytes : pitch_for(spectrum_bytes);
    layout.line_bytes = bytes_per_line(job, &layout);
    size_t task_rows = layout.rows == 1 ? 1 : TASK_BLOCKS * layout.rows;
    share_lines(job, task_rows, &layout);
    share_frames(job, task_rows, &layout);
    return layout;
}

static fftmod_dimension reversed(fftmod_dimension dim)
{
    return (fftmod_dimension){dim.length,     dim.out_length, dim.in_length,
                              dim.out_stride, dim.in_stride,  .role = dim.role};
}

void block_problem(const frame_job *job, fftmod_problem *problem)
{
    frame_layout layout = lay_out_frames(job);
    fftmod_type types[2] = {job_frame_type(job), complex_type(job->precision)};
    bool backward = job->operation == FRAMES_OVERLAP_ADD;
    fftmod_dimension rows = {
        .length = layout.rows,
        .in_length = layout.rows,
        .out_length = layout.rows,
        .in_stride = (ptrdiff_t)layout.frame_pitch,
        .out_stride = (ptrdiff_t)layout.spectrum_pitch,
        .role = ROLE_BATCH,
    };
    fftmod_dimension row = {
        .length = job->transform_length,
        .in_length = job->transform_length,
        .out_length = job_bins(job),
        .in_stride = (ptrdiff_t)type_size(types[0]),
        .out_stride = (ptrdiff_t)type_size(types[1]),
        .role = job->two_sided ? ROLE_TRANSFORMED : ROLE_HALVED,
    };
    memset(problem, 0, offsetof(fftmod_problem, dims));
    problem->kind = job->two_sided ? KIND_C2C : backward ? KIND_C2R : KIND_R2C;
    problem->backward = backward;
    problem->precision = job->precision;
    problem->in_type = types[backward];
    problem->out_type = types[!backward];
    problem->backend = BACKEND_CPU;
    problem->rank = 2;
    problem->dims[0] = backward ? reversed(rows) : rows;
    problem->dims[1] = backward ? reversed(row) : row;
    problem_simplify(problem);
}

/* Neighbouring tasks read neighbouring memory. */
frame_task task_at(const frame_job *job, const frame_layout *layout, size_t index)
{
    bool across = layout->open_lines > 1;
    size_t group = across ? index % layout->line_groups : index / layout->chunks;
    size_t chunk = across ? index / layout->line_groups : index % layout->chunks;
    size_t line = group * layout->task_lines;
    size_t frame = chunk * layout->task_frames;
    return (frame_task){
        .first_line = line,
        .end_line = smaller(line + layout->task_lines, job->lines),
        .chunk = chunk,
        .first_frame = frame - smaller(frame, layout->lead_frames),
        .end_frame = smaller(frame + layout->task_frames, job->frames),
    };
}

static size_t turn_end(const frame_layout *layout, const frame_task *task, const frame_run *run)
{
    return smaller(run->turn_start + layout->turn_frames, task->end_frame);
}

bool next_run(const frame_layout *layout, const frame_task *task, frame_run *run)
{
    run->frame += run->count;
    run->row += run->count;
    if (run->frame == turn_end(layout, task, run)) {
        if (++run->line == task->end_line) {
            run->line = task->first_line;
            run->turn_start = run->frame;
        }
        run->frame = run->turn_start;
    }
    run->count = smaller(turn_end(layout, task, run) - run->frame, layout->rows - run->row);
    return run->count > 0;
}

char *line_start(const frame_job *job, int array, size_t line)
{
    char *start = job->arrays[array].data;
    for (int axis = 0; axis + 1 < job->rank; axis++) {
        start += (ptrdiff_t)(line % job->batch[axis].length) * job->batch[axis].strides[array];
        line /= job->batch[axis].length;
    }
    return job->rank == 0 ? start
                          : start + (ptrdiff_t)line * job->batch[job->rank - 1].strides[array];
}
