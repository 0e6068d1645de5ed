/* Forward DFTs of up to MAX_RADIX points, in registers. Every radix is a constant by the time that
 * it is compiled, so the loops unroll and the branches fold away. */
// clang-format off
DEVICE_SOURCE(

DEVICE_FUNCTION complex_value complex_of(real re, real im)
{
    complex_value z = {re, im};
    return z;
}

DEVICE_FUNCTION complex_value plus(complex_value a, complex_value b)
{
    return complex_of(a.re + b.re, a.im + b.im);
}

DEVICE_FUNCTION complex_value minus(complex_value a, complex_value b)
{
    return complex_of(a.re - b.re, a.im - b.im);
}

DEVICE_FUNCTION complex_value times(complex_value a, complex_value b)
{
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

DEVICE_FUNCTION complex_value scaled(complex_value z, real factor)
{
    return complex_of(z.re * factor, z.im * factor);
}

DEVICE_FUNCTION complex_value conjugate(complex_value z)
{
    return complex_of(z.re, -z.im);
}

DEVICE_FUNCTION complex_value times_minus_i(complex_value z)
{
    return complex_of(z.im, -z.re);
}

DEVICE_FUNCTION complex_value from_vector(real2 parts)
{
    return complex_of(parts.x, parts.y);
}

/* The next three transform v[0], v[stride], ... in place. */

DEVICE_FUNCTION void butterfly_of_2(complex_value *v, int stride)
{
    complex_value first = v[0];
    v[0] = plus(first, v[stride]);
    v[stride] = minus(first, v[stride]);
}

DEVICE_FUNCTION void butterfly_of_4(complex_value *v, int stride)
{
    complex_value even_sum = plus(v[0], v[2 * stride]);
    complex_value even_difference = minus(v[0], v[2 * stride]);
    complex_value odd_sum = plus(v[stride], v[3 * stride]);
    complex_value odd_difference = times_minus_i(minus(v[stride], v[3 * stride]));
    v[0] = plus(even_sum, odd_sum);
    v[stride] = plus(even_difference, odd_difference);
    v[2 * stride] = minus(even_sum, odd_sum);
    v[3 * stride] = minus(even_difference, odd_difference);
}

/* Points j and radix - j share a cosine and a sine, and so do the bins. */
DEVICE_FUNCTION void odd_butterfly(complex_value *v, int stride, int radix,
                                   TABLE const real2 *roots, int root_step)
{
    complex_value first = v[0], sums[MAX_RADIX / 2], differences[MAX_RADIX / 2];
    UNROLLED
    for (int j = 1; j <= radix / 2; j++) {
        sums[j] = plus(v[j * stride], v[(radix - j) * stride]);
        differences[j] = minus(v[j * stride], v[(radix - j) * stride]);
        v[0] = plus(v[0], sums[j]);
    }
    UNROLLED
    for (int k = 1; k <= radix / 2; k++) {
        complex_value cosines = first, sines = {0, 0};
        UNROLLED
        for (int j = 1; j <= radix / 2; j++) {
            int e = j * k % radix;
            real2 root = roots[(2 * e < radix ? e : radix - e) * root_step];
            cosines = plus(cosines, scaled(sums[j], root.x));
            sines = plus(sines, scaled(differences[j], 2 * e < radix ? -root.y : root.y));
        }
        v[k * stride] = plus(cosines, times_minus_i(sines));
        v[(radix - k) * stride] = minus(cosines, times_minus_i(sines));
    }
}

DEVICE_FUNCTION void simple_butterfly(complex_value *v, int stride, int radix,
                                      TABLE const real2 *roots, int root_step)
{
    if (radix == 2) {
        butterfly_of_2(v, stride);
    } else if (radix == 4) {
        butterfly_of_4(v, stride);
    } else if ((POINTS & (POINTS - 1)) != 0 && radix > 1) { /* or it is not even compiled */
        odd_butterfly(v, stride, radix, roots, root_step);
    }
}

/* Both this and what it leaves of the radix are 1, 4 or a prime. */
DEVICE_FUNCTION int first_factor(int radix)
{
    return radix % 4 == 0 ? 4 : radix % 2 == 0 ? 2 : radix % 3 == 0 ? 3 : radix;
}

/* One Cooley-Tukey step, which leaves bin k at place_of_bin(k). roots[e] is
 * exp(-2 pi i e / radix). */
DEVICE_FUNCTION void butterfly(complex_value *v, int radix, TABLE const real2 *roots)
{
    int rows = first_factor(radix), columns = radix / rows;
    UNROLLED
    for (int column = 0; column < columns; column++) {
        simple_butterfly(v + column, columns, rows, roots, columns);
    }
    UNROLLED
    for (int i = 0; i < radix; i++) {
        int e = i / columns * (i % columns);
        if (4 * e == radix) {
            v[i] = times_minus_i(v[i]);
        } else if (e != 0) {
            v[i] = times(v[i], from_vector(roots[e]));
        }
    }
    UNROLLED
    for (int row = 0; row < rows; row++) {
        simple_butterfly(v + row * columns, 1, columns, roots, rows);
    }
}

DEVICE_FUNCTION int place_of_bin(int k, int radix)
{
    int rows = first_factor(radix);
    return k % rows * (radix / rows) + k / rows;
}

)
// clang-format on
