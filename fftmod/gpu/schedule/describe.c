/* A schedule in words. */
#include "gpu/schedule/schedule.h"

static void describe_copy(const copy_step *copy, FILE *text)
{
    bool pads = false;
    bool crops = false;
    for (int d = 0; d < copy->rank; d++) {
        pads |= copy->dims[d].in_length < copy->dims[d].length;
        crops |= copy->dims[d].in_length > copy->dims[d].length;
    }
    fprintf(text, "copy of %zu values%s%s%s%s%s%s%s", copy_count(copy),
            copy->in_type != copy->out_type ? ", cast" : "", pads ? ", pad" : "",
            crops ? ", crop" : "", copy->response_parts > 0 ? ", multiply by response" : "",
            copy->symmetry == SYMMETRY_REPAIR ? ", repair symmetry" : "",
            copy->symmetry == SYMMETRY_FILL ? ", fill by symmetry" : "",
            copy->conjugate ? ", conjugate" : "");
    if (copy->scale != 1) {
        fprintf(text, ", scale by %g", copy->scale);
    }
}

static void describe_fft(const fft_step *fft, FILE *text)
{
    const char *name = fft->direction == CUFFT_FORWARD ? "C2C forward" : "C2C inverse";
    if (fft->in.type != fft->out.type) {
        name = type_is_complex(fft->out.type) ? "R2C" : "C2R";
    }
    fprintf(text, "cuFFT %s of ", name);
    for (int i = 0; i < fft->rank; i++) {
        fprintf(text, "%s%lld", i > 0 ? " x " : "", fft->lengths[i]);
    }
    fprintf(text, ", batch %lld", fft->batch);
    if (fft->in.stride != 1 || fft->out.stride != 1) {
        fprintf(text, ", strides %lld and %lld", fft->in.stride, fft->out.stride);
    }
    if (fft->loop_count > 0) {
        fprintf(text, ", %zu times", layout_executions(fft));
    }
}

void schedule_describe(const device_schedule *schedule, FILE *text)
{
    static const char *const names[BUFFER_COUNT] = {"input", "output", "scratch A", "scratch B"};
    for (int i = 0; i < schedule->step_count; i++) {
        const schedule_step *step = &schedule->steps[i];
        fprintf(text, "%s -> %s: ", names[step->from], names[step->to]);
        if (step->kind == STEP_COPY) {
            describe_copy(&step->copy, text);
        } else if (step->kind == STEP_MIX) {
            fprintf(text, "mixing into %llu values", step->mix.count);
        } else {
            describe_fft(&step->fft, text);
        }
        fputc('\n', text);
    }
}
