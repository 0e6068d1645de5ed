/* Tile plans: twiddles in order of use, the input's digit reversal, and the tables of primes. */
#include "cpu/steps/tile_plan.h"

#include <assert.h>

#include "cpu/steps/chirp.h"
#include "cpu/steps/factoring.h"
#include "cpu/steps/roots.h"

static const void *direct_matrix(planner *self, size_t prime)
{
    size_t half = prime / 2;
    unit_roots roots = roots_of(self, prime, false);
    void *matrix =
        planner_allocate(self, round_up(half, DIRECT_OUTPUTS) * half, complex_bytes(self->kernel));
    if (matrix == NULL || roots.table == NULL) {
        return NULL;
    }
    size_t entry = 0;
    for (size_t first = 1; first <= half; first += DIRECT_OUTPUTS) {
        for (size_t j = 1; j <= half; j++) {
            for (size_t k = first; k < first + DIRECT_OUTPUTS; k++) {
                put_scalar(self->kernel, matrix, entry++, root_at(&roots, j * k % prime));
            }
        }
    }
    return matrix;
}

static const uint32_t *generator_powers(planner *self, size_t prime)
{
    uint32_t *powers = planner_allocate(self, prime - 1, sizeof *powers);
    size_t order = 0;
    for (size_t generator = 2; powers != NULL && order < prime - 1; generator++) {
        size_t power = 1;
        order = 0;
        do {
            powers[order++] = (uint32_t)power;
            power = power * generator % prime;
        } while (power != 1);
    }
    return powers;
}

static const void *rader_spectrum(planner *self, size_t prime, const uint32_t *powers)
{
    size_t length = prime - 1;
    unit_roots roots = roots_of(self, prime, false);
    void *spectrum = planner_allocate(self, length, complex_bytes(self->kernel));
    if (spectrum == NULL || roots.table == NULL || powers == NULL) {
        return NULL;
    }
    for (size_t q = 0; q < length; q++) {
        put_scalar(self->kernel, spectrum, q, root_at(&roots, powers[q == 0 ? 0 : length - q]));
    }
    if (!self->recursion->transform_table(self, spectrum, length, 1)) {
        return NULL;
    }
    /* These are Gauss sums: the first is -1 and the others have the modulus sqrt(prime). */
    put_scalar(self->kernel, spectrum, 0, (exact){-1 / (long double)length, 0});
    for (size_t k = 1; k < length; k++) {
        exact sum = get_scalar(self->kernel, spectrum, k);
        long double square = (sum.re * sum.re + sum.im * sum.im) * length * length / prime;
        put_scalar(self->kernel, spectrum, k, exact_scaled(sum, (3 - square) / 2));
    }
    return spectrum;
}

/* A copy, in this plan's precision, of a scalar table that a short-lived planner made. */
static const void *keep_table(planner *self, const planner *scratch_planner, const void *table,
                              size_t count)
{
    void *kept = table == NULL ? NULL : planner_allocate(self, count, complex_bytes(self->kernel));
    for (size_t i = 0; kept != NULL && i < count; i++) {
        put_scalar(self->kernel, kept, i, get_scalar(scratch_planner->kernel, table, i));
    }
    return kept;
}

static const prime_plan *plan_prime(planner *self, size_t prime, prime_recipe choice)
{
    prime_plan plan = {.method = choice.method};
    if (choice.method == PRIME_DIRECT) {
        plan.roots = direct_matrix(self, prime);
        return plan.roots == NULL ? NULL : planner_copy(self, &plan, sizeof plan);
    }
    planner scratch_planner = wide_planner(self);
    const void *spectrum = NULL;
    if (choice.method == PRIME_RADER) {
        plan.powers = generator_powers(self, prime);
        spectrum = rader_spectrum(&scratch_planner, prime, plan.powers);
    } else {
        const void *chirp = chirp_table(&scratch_planner, prime, false);
        plan.roots = keep_table(self, &scratch_planner, chirp, prime);
        if (plan.roots != NULL) {
            spectrum = chirp_spectrum(&scratch_planner, chirp, prime, prime, choice.convolution, 1);
        }
    }
    plan.spectrum = keep_table(self, &scratch_planner, spectrum, choice.convolution);
    planner_free(&scratch_planner);
    plan.convolution = plan_tile(self, choice.convolution, false, 1, 1);
    if (plan.spectrum == NULL || plan.convolution == NULL) {
        return NULL;
    }
    return planner_copy(self, &plan, sizeof plan);
}

static const void *pass_twiddles(planner *self, const unit_roots *roots, size_t length,
                                 const tile_pass *pass, long double scale)
{
    void *twiddles =
        planner_allocate(self, pass->span * (pass->radix - 1), complex_bytes(self->kernel));
    size_t stride = length / (pass->span * pass->radix);
    size_t entry = 0;
    for (size_t k = 0; twiddles != NULL && k < pass->span; k++) {
        for (size_t j = 1; j < pass->radix; j++) {
            put_scalar(self->kernel, twiddles, entry++,
                       exact_scaled(root_at(roots, j * k * stride), scale));
        }
    }
    return twiddles;
}

/* Each pass takes the lowest remaining digit of an input's index as the number of its block. */
static bool plan_order(planner *self, tile_plan *plan)
{
    size_t length = plan->length;
    size_t first_radix = plan->pass_count > 0 ? plan->passes[0].radix : 1;
    uint32_t *reversal =
        planner_allocate(self, length + 2 + length / first_radix, sizeof *reversal);
    if (reversal == NULL) {
        return false;
    }
    reversal[0] = 0;
    size_t known = 1;
    for (int i = plan->pass_count - 1; i >= 0; i--) {
        for (size_t j = known; j < known * plan->passes[i].radix; j++) {
            reversal[j] = reversal[j - known] + (uint32_t)plan->passes[i].span;
        }
        known *= plan->passes[i].radix;
    }
    uint32_t *leaf_rows = reversal + length + 1;
    for (uint32_t row = 0; row < length / first_radix; row++) {
        leaf_rows[reversal[row] / (uint32_t)first_radix] = row;
    }
    for (size_t j = 1; plan->backward && j < length - j; j++) {
        uint32_t point = reversal[j];
        reversal[j] = reversal[length - j];
        reversal[length - j] = point;
    }
    reversal[length] = (uint32_t)length;
    leaf_rows[length / first_radix] = 0;
    plan->reversal = reversal;
    plan->leaf_rows = leaf_rows;
    return true;
}

const tile_plan *plan_tile(planner *self, size_t length, bool backward, long double scale,
                           size_t tiles)
{
    assert(length > 0 && length < UINT32_MAX);
    size_t radices[MAX_PASSES];
    tile_plan plan = {.length = length, .backward = backward, .cached_passes = 1};
    plan.pass_count = choose_radices(self->kernel, length, radices);
    if (tiles > 1 && plan.pass_count > 2 && radices[0] <= MAX_INLINE_RADIX) {
        /* Such a job has its rows far apart, and the fewer a butterfly reads at once the better. */
        size_t largest = radices[0];
        radices[0] = radices[1];
        radices[1] = largest;
    }
    tile_pass *passes = planner_allocate(self, (size_t)plan.pass_count, sizeof *passes);
    unit_roots roots = roots_of(self, length, false);
    if (passes == NULL || roots.table == NULL) {
        return NULL;
    }
    size_t span = 1;
    for (int i = 0; i < plan.pass_count; i++) {
        tile_pass *pass = &passes[i];
        *pass = (tile_pass){.radix = radices[i], .span = span};
        if (i > 0) {
            pass->twiddles = pass_twiddles(self, &roots, length, pass, 1);
            bool scales = scale != 1 && i == plan.pass_count - 1;
            plan.scaled_twiddles =
                scales ? pass_twiddles(self, &roots, length, pass, scale) : pass->twiddles;
        }
        if (pass->radix > MAX_INLINE_RADIX) {
            prime_recipe choice = choose_prime_method(self->kernel, pass->radix);
            pass->prime = plan_prime(self, pass->radix, choice);
            plan.spare_points = larger(plan.spare_points, choice.spare_points);
        }
        if ((i > 0 && (pass->twiddles == NULL || plan.scaled_twiddles == NULL)) ||
            (pass->radix > MAX_INLINE_RADIX && pass->prime == NULL)) {
            return NULL;
        }
        span *= pass->radix;
        if (i < 2 || span * tiles * point_bytes(self->kernel) <= L1_BYTES) {
            plan.cached_passes = i + 1;
        }
    }
    plan.passes = passes;
    return plan_order(self, &plan) ? planner_copy(self, &plan, sizeof plan) : NULL;
}

const tile_plan *plan_idle_tile(planner *self, size_t length)
{
    uint32_t *in_order = planner_allocate(self, length + 1, sizeof *in_order);
    if (in_order == NULL) {
        return NULL;
    }
    for (uint32_t j = 0; j <= length; j++) {
        in_order[j] = j;
    }
    tile_plan plan = {.length = length, .reversal = in_order};
    return planner_copy(self, &plan, sizeof plan);
}

void describe_tile(const tile_plan *plan, FILE *text)
{
    if (plan->pass_count == 0) {
        fputs(plan->length == 1 ? "1" : "they are", text);
    }
    for (int i = 0; i < plan->pass_count; i++) {
        const prime_plan *prime = plan->passes[i].prime;
        fprintf(text, "%s%zu", i == 0 ? "" : "x", plan->passes[i].radix);
        if (prime != NULL && prime->convolution != NULL) {
            fputs(prime->method == PRIME_RADER ? " (Rader " : " (Bluestein ", text);
            describe_tile(prime->convolution, text);
            fputs(")", text);
        }
    }
}
