/* The butterflies. dft.c includes this once for each precision: RECURSE names the function, and
 * VALUE is the type of its arithmetic. Values are stored as doubles in both. */

/* Transforms in[0], in[stride], ... into n contiguous values; n * stride is the whole length. */
static void RECURSE(const double complex *roots, double complex *out, const double complex *in,
                    size_t n, size_t stride)
{
    size_t radix = n % 4 == 0 ? 4 : smallest_prime_factor(n), m = n / radix;
    for (size_t r = 0; r < radix; r++) {
        if (m == 1) {
            out[r] = in[r * stride];
        } else {
            RECURSE(roots, out + r * m, in + r * stride, m, stride * radix);
        }
    }
    for (size_t k = 0; k < m; k++) {
        VALUE x[LARGEST_RADIX];
        x[0] = (VALUE)out[k];
        for (size_t r = 1; r < radix; r++) {
            x[r] = (VALUE)out[k + r * m] * (VALUE)roots[r * k * stride];
        }
        if (radix == 4) {
            VALUE turned = (x[1] - x[3]) * (VALUE)roots[m * stride];
            out[k] = (x[0] + x[2]) + (x[1] + x[3]);
            out[k + m] = (x[0] - x[2]) + turned;
            out[k + 2 * m] = (x[0] + x[2]) - (x[1] + x[3]);
            out[k + 3 * m] = (x[0] - x[2]) - turned;
            continue;
        }
        for (size_t q = 0; q < radix; q++) {
            VALUE sum = x[0];
            for (size_t r = 1, power = q; r < radix; r++) {
                sum += x[r] * (VALUE)roots[power * m * stride];
                power += power + q < radix ? q : q - radix;
            }
            out[k + q * m] = sum;
        }
    }
}

#undef RECURSE
#undef VALUE
