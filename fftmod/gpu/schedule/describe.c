/* A schedule in words. */
#include "gpu/schedule/schedule.h"

static const char *const multiplications[SITE_COUNT] = {
    [AT_LOAD] = ", multiply on load",
    [AT_SPECTRUM] = ", multiply by response",
    [AT_STORE] = ", multiply on store",
};

static void describe_scale(double scale, FILE *text)
{
    if (scale != 1) {
        fprintf(text, ", scale by %g", scale);
    }
}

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
            crops ? ", crop" : "",
            copy->multiplier_type != NO_MULTIPLIER ? multiplications[copy->multiplier_site] : "",
            copy->symmetry == SYMMETRY_REPAIR ? ", repair symmetry" : "",
            copy->symmetry == SYMMETRY_FILL ? ", fill by symmetry" : "",
            copy->conjugate ? ", conjugate" : "");
    describe_scale(copy->scale, text);
}

static void describe_fused(const char *side, operation_set fused, const fused_operations *values,
                           FILE *text)
{
    if (fused == 0) {
        return;
    }
    fprintf(text, "    fused %s%s%s%s%s%s%s", side, fused & OPERATION_CONVERT ? ", cast" : "",
            fused & OPERATION_PAD ? ", pad" : "", fused & OPERATION_CROP ? ", crop" : "",
            fused & OPERATION_MULTIPLY ? multiplications[values->multiplier.site] : "",
            fused & OPERATION_REAL_EDGES ? ", repair symmetry" : "",
            fused & OPERATION_CONJUGATE ? ", conjugate" : "");
    describe_scale(values->scale, text);
    fputc('\n', text);
}

void schedule_describe(const device_schedule *schedule, FILE *text)
{
    static const char *const names[BUFFER_COUNT] = {"input", "output", "scratch A", "scratch B"};
    for (int i = 0; i < schedule->step_count; i++) {
        const schedule_step *step = &schedule->steps[i];
        char prefix[sizeof "scratch A -> scratch B: "];
        snprintf(prefix, sizeof prefix, "%s -> %s: ", names[step->from], names[step->to]);
        if (step->kind == STEP_FFT) {
            schedule->provider->describe(&step->fft, prefix, text);
            describe_fused("load", fft_load_operations(&step->fft), &step->fft.load, text);
            describe_fused("store", fft_store_operations(&step->fft), &step->fft.store, text);
            continue;
        }
        fputs(prefix, text);
        if (step->kind == STEP_COPY) {
            describe_copy(&step->copy, text);
        } else {
            fprintf(text, "%s-processing into %zu values",
                    step->kind == STEP_PRE_PROCESS ? "pre" : "post", r2r_count(&step->r2r));
        }
        fputc('\n', text);
    }
}
