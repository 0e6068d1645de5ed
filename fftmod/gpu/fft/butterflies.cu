/* Forward DFTs of up to MAX_RADIX points, in registers. Every radix is a constant by the time that
 * it is compiled, so the loops unroll and the branches fold away.
 *
 * A complex value is a vector of its real and imaginary parts, and `*` multiplies part by part. */
// clang-format off
DEVICE_SOURCE(

DEVICE_FUNCTION real2 complex_of(real re, real im)
{
    real2 z;
    z.x = re;
    z.y = im;
    return z;
}

DEVICE_FUNCTION real2 conjugate(real2 z)
{
    return z * complex_of(1, -1);
}

DEVICE_FUNCTION real2 times_i(real2 z)
{
    return complex_of(z.y, z.x) * complex_of(-1, 1);
}

DEVICE_FUNCTION real2 times_minus_i(real2 z)
{
    return conjugate(complex_of(z.y, z.x));
}

DEVICE_FUNCTION real2 times(real2 a, real2 b)
{
    return a * b.x + times_i(a) * b.y;
}

/* The next four transform v[0], v[stride], ... in place. */

DEVICE_FUNCTION void butterfly_of_2(real2 *v, int stride)
{
    real2 first = v[0];
    v[0] = first + v[stride];
    v[stride] = first - v[stride];
}

DEVICE_FUNCTION void butterfly_of_4(real2 *v, int stride)
{
    real2 even_sum = v[0] + v[2 * stride];
    real2 even_difference = v[0] - v[2 * stride];
    real2 odd_sum = v[stride] + v[3 * stride];
    real2 odd_difference = times_minus_i(v[stride] - v[3 * stride]);
    v[0] = even_sum + odd_sum;
    v[stride] = even_difference + odd_difference;
    v[2 * stride] = even_sum - odd_sum;
    v[3 * stride] = even_difference - odd_difference;
}

/* Points j and radix - j share a cosine and a sine, and so do the bins. */
DEVICE_FUNCTION void odd_butterfly(real2 *v, int stride, int radix, TABLE const real2 *roots,
                                   int root_step)
{
    real2 first = v[0], sums[MAX_RADIX / 2 + 1], differences[MAX_RADIX / 2 + 1];
    UNROLLED
    for (int j = 1; j <= radix / 2; j++) {
        sums[j] = v[j * stride] + v[(radix - j) * stride];
        differences[j] = times_i(v[j * stride] - v[(radix - j) * stride]);
        v[0] = v[0] + sums[j];
    }
    UNROLLED
    for (int k = 1; k <= radix / 2; k++) {
        real2 cosines = first + sums[1] * roots[k * root_step].x;
        real2 sines = differences[1] * roots[k * root_step].y;
        UNROLLED
        for (int j = 2; j <= radix / 2; j++) {
            int e = j * k % radix;
            real2 root = roots[(2 * e < radix ? e : radix - e) * root_step];
            cosines = cosines + sums[j] * root.x;
            sines = sines + differences[j] * (2 * e < radix ? root.y : -root.y);
        }
        v[k * stride] = cosines + sines;
        v[(radix - k) * stride] = cosines - sines;
    }
}

DEVICE_FUNCTION void simple_butterfly(real2 *v, int stride, int radix, TABLE const real2 *roots,
                                      int root_step)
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

/* One Cooley-Tukey step, in place. roots[e] is exp(-2 pi i e / radix). */
DEVICE_FUNCTION void butterfly(real2 *v, int radix, TABLE const real2 *roots)
{
    const int rows = first_factor(radix), columns = radix / rows;
    real2 transposed[MAX_RADIX];
    UNROLLED
    for (int column = 0; column < columns; column++) {
        simple_butterfly(v + column, columns, rows, roots, columns);
    }
    UNROLLED
    for (int i = 0; i < radix; i++) {
        const int row = i / columns, column = i % columns, e = row * column;
        transposed[column * rows + row] = e == 0           ? v[i]
                                          : 4 * e == radix ? times_minus_i(v[i])
                                                           : times(v[i], roots[e]);
    }
    UNROLLED
    for (int row = 0; row < rows; row++) {
        simple_butterfly(transposed + row, rows, columns, roots, rows);
    }
    UNROLLED
    for (int k = 0; k < radix; k++) {
        v[k] = transposed[k];
    }
}

)
// clang-format on
