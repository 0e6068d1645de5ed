/* Bluestein's chirp, and its spectrum. */
#include "cpu/steps/chirp.h"

#include "cpu/steps/roots.h"

void *chirp_table(planner *self, size_t n, bool backward)
{
    void *chirp = planner_allocate(self, n, complex_bytes(self->kernel));
    unit_roots roots = roots_of(self, 2 * n, backward);
    if (chirp == NULL || roots.table == NULL) {
        return NULL;
    }
    size_t square = 0; /* j^2 modulo 2n, kept exact */
    for (size_t j = 0; 2 * j <= n; j++) {
        if (is_interrupted_at(self, j, 1)) {
            return NULL;
        }
        exact value = root_at(&roots, square);
        put_scalar(self->kernel, chirp, j, value);
        if (j > 0) {
            put_scalar(self->kernel, chirp, n - j, exact_scaled(value, n % 2 == 0 ? 1 : -1));
        }
        square += 2 * j + 1;
        square -= square >= 2 * n ? 2 * n : 0;
    }
    return chirp;
}

void *wrapped_chirp(planner *self, const void *chirp, size_t inputs, size_t outputs, size_t length)
{
    const cpu_kernel *kernel = self->kernel;
    void *wrapped = chirp == NULL ? NULL : planner_allocate(self, length, complex_bytes(kernel));
    if (wrapped == NULL) {
        return NULL;
    }
    for (size_t j = 0; j < length; j++) {
        if (is_interrupted_at(self, j, 1)) {
            return NULL;
        }
        bool present = j < outputs || length - j < inputs;
        put_scalar(kernel, wrapped, j,
                   present
                       ? exact_conjugate(get_scalar(kernel, chirp, j < outputs ? j : length - j))
                       : (exact){0});
    }
    return wrapped;
}

void *chirp_spectrum(planner *self, const void *chirp, size_t inputs, size_t outputs, size_t length,
                     long double scale)
{
    void *table = wrapped_chirp(self, chirp, inputs, outputs, length);
    return table != NULL && self->recursion->transform_table(self, table, length, scale) ? table
                                                                                         : NULL;
}
