/* Fills in the parameter of mix_kernel.cu, and launches it. */
#include "gpu/kernels/mix.h"

_Static_assert(MIX_MAX_RUNS >= R2R_MAX_RUNS, "one launch takes all the runs");
_Static_assert(sizeof(mix_job) <= 4096, "older drivers take no larger parameter");

static mix_index index_for(r2r_index index)
{
    return (mix_index){index.first, index.step};
}

static size_t reals_in_line(const device_view *view, int axis)
{
    return view->extent[axis] * (type_is_complex(view->type) ? 2 : 1);
}

static mix_side side_for(const device_view *view, int rank, int axis)
{
    fftmod_type part = part_type(view->type);
    mix_side side = {.element = (int)part, .aligned = true};
    for (int d = 0; d < rank; d++) {
        side.aligned &= stride_magnitude(view->stride[d]) % type_size(part) == 0;
    }
    bool pairs = type_is_complex(view->type);
    side.stride = pairs ? (ptrdiff_t)type_size(part) : view->stride[axis];
    size_t twice = 2 * (size_t)side.stride; /* unsigned, since a view's stride may wrap */
    side.pair_stride = pairs ? view->stride[axis] : (ptrdiff_t)twice;
    return side;
}

mix_job mix_job_for(const r2r_processing *mixing, size_t period, const device_view *from,
                    const device_view *to, int rank, int axis)
{
    mix_job job = {
        .in = side_for(from, rank, axis),
        .out = side_for(to, rank, axis),
        .count = 1,
        .in_length = (long long)reals_in_line(from, axis),
        .period = (long long)period,
    };
    for (int r = 0; r < mixing->count; r++) {
        const r2r_run *run = &mixing->runs[r];
        job.runs[r] = (mix_run){
            .count = run->count,
            .terms = run->terms,
            .to = index_for(run->to),
            .from = {index_for(run->from[0]), index_for(run->from[1])},
            .phase = index_for(run->phase),
            .amplitude = (double)run->amplitude,
        };
    }
    /* Neighbouring threads write near each other. */
    int order[PROBLEM_MAX_RANK];
    job.rank = layout_order(to->stride, first_axes(rank), order);
    for (int i = 0; i < job.rank; i++) {
        int d = order[i];
        if (d == axis) {
            job.line = i;
            job.dims[i].length = reals_in_line(to, axis);
        } else {
            job.dims[i] = (mix_dimension){to->extent[d], from->stride[d], to->stride[d]};
        }
        job.count *= job.dims[i].length;
    }
    return job;
}

static void place(mix_side *side, cuda_address start)
{
    side->start = start;
    side->aligned &= start % type_size((fftmod_type)side->element) == 0;
}

fftmod_status mix_launch(const cuda_device *device, mix_job job, cuda_address in, cuda_address out,
                         cuda_stream stream)
{
    place(&job.in, in);
    place(&job.out, out);
    return kernel_launch(device->mix_kernel, &job, job.count, stream);
}
