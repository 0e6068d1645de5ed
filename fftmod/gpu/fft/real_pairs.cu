/* Real pre- and post-processing. A real transform of even length n is a complex one of length
 * h = n/2, whose points are the samples taken two at a time. With w = exp(-2 pi i / n), its
 * spectrum Z and the half spectrum X are related by
 *
 *     2 X[k] = (Z[k] + conj Z[h - k]) - i w^k (Z[k] - conj Z[h - k])
 *
 * and the same formula leads from conj X back to 2 conj Z. One work-item does both k and h - k, so
 * each value is read once. Z is in the tile, or for a long line in the work area. */
// clang-format off
DEVICE_SOURCE(

typedef struct {
    complex_value low, high; /* at k and at h - k */
} bin_pair;

DEVICE_FUNCTION bin_pair combine_pair(const sweep_context *c, line_index k, complex_value low,
                                      complex_value high)
{
    complex_value even = plus(low, conjugate(high));
    complex_value odd = times(times_minus_i(minus(low, conjugate(high))), twiddle(c, k));
    bin_pair pair = {plus(even, odd), conjugate(minus(even, odd))};
    return pair;
}

DEVICE_FUNCTION void put_packed_bin(const sweep_context *c, const item_role *role, line_index k,
                                    complex_value z)
{
    if (LONG_LINE) {
        store_element(c, role, k, z);
    } else {
        write_tile(c, role, k, 0, z);
    }
}

DEVICE_FUNCTION complex_value get_packed_bin(const sweep_context *c, const item_role *role,
                                             line_index k)
{
    return LONG_LINE ? load_element(c, role, k) : read_tile(c, role, k, 0);
}

DEVICE_FUNCTION void pre_process_pair(const sweep_context *c, const item_role *loader,
                                      const item_role *storer, line_index k)
{
    line_index mirror = c->job->length - k;
    complex_value low = load_element(c, loader, k);
    bin_pair pair = combine_pair(c, k, low, mirror == k ? low : load_element(c, loader, mirror));
    put_packed_bin(c, storer, k, pair.low);
    if (k != 0 && mirror != k) {
        put_packed_bin(c, storer, mirror, pair.high);
    }
}

DEVICE_FUNCTION void post_process_pair(const sweep_context *c, const item_role *loader,
                                       const item_role *storer, line_index k)
{
    line_index mirror = c->job->length - k;
    complex_value low = get_packed_bin(c, loader, k);
    complex_value high = k == 0 || mirror == k ? low : get_packed_bin(c, loader, mirror);
    bin_pair pair = combine_pair(c, k, scaled(low, 0.5F), scaled(high, 0.5F));
    store_element(c, storer, k, pair.low);
    if (mirror != k) {
        store_element(c, storer, mirror, pair.high);
    }
}

)
// clang-format on
