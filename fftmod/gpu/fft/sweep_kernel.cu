/* The FFT kernel. A launch is a sweep: one trip through global memory, in which each work-group
 * transforms LINES lines of POINTS points.
 *
 * The first Stockham pass loads from the array into registers, and the last stores from registers.
 * Between two passes the points change hands through the tile, in local memory. Passes are always
 * forward: a backward transform conjugates at the load and at the store. */
// clang-format off
DEVICE_SOURCE(

/* Where a pass gets its points, or puts them. */
enum {
    AT_ARRAY,   /* through load_point or store_point */
    AT_TILE,
    AT_RESPONSE /* the tile, after the product that Bluestein's convolution takes */
};

DEVICE_FUNCTION void put_point(const sweep_context *c, const item_role *role, int to,
                               unsigned point, complex_value z)
{
    if (to == AT_ARRAY) {
        store_point(c, role, point, z);
        return;
    }
    if (to == AT_RESPONSE) { /* conjugated, since the inverse transform comes next */
        line_index i = position_of(&c->job->store, role, point);
        z = conjugate(times(z, table_entry(c, c->job->response, i)));
    }
    write_tile(c, role, point, z);
}

/* Joins transforms of `span` points into ones of span * radix. tables.h describes the table.
 * The two roles differ only if this is the one pass, where a line has a single work-item. */
DEVICE_FUNCTION void stockham_pass(const sweep_context *c, const item_role *reader,
                                   const item_role *writer, int pass, int radix, unsigned span,
                                   int from, int to)
{
    const unsigned butterflies = POINTS / radix;
    const int rounds = (butterflies + ITEMS_PER_LINE - 1) / ITEMS_PER_LINE;
    const bool exact = butterflies % ITEMS_PER_LINE == 0;
    const bool writes_tile = to != AT_ARRAY || STORE_FORM == FORM_PAIRED;
    TABLE const real2 *table = c->tables + c->job->pass_table;
    complex_value values[VALUES_PER_ITEM];
    UNROLLED
    for (int round = 0; round < rounds; round++) {
        unsigned b = reader->member + round * ITEMS_PER_LINE;
        if (exact || b < butterflies) {
            UNROLLED
            for (int j = 0; j < radix; j++) {
                unsigned point = b + j * butterflies;
                values[round * radix + j] =
                    from == AT_ARRAY ? load_point(c, reader, point) : read_tile(c, reader, point);
            }
        }
    }
    if (writes_tile && (from != AT_ARRAY || LOAD_FORM == FORM_PAIRED)) {
        BARRIER();
    }
    UNROLLED
    for (int round = 0; round < rounds; round++) {
        unsigned b = writer->member + round * ITEMS_PER_LINE, k = b % span;
        complex_value *v = values + round * radix;
        if (exact || b < butterflies) {
            UNROLLED
            for (int j = 1; j < radix; j++) {
                v[j] = span > 1 ? times(v[j], from_vector(table[j * span + k])) : v[j];
            }
            butterfly(v, radix, table + POINTS + pass * MAX_RADIX);
            UNROLLED
            for (int j = 0; j < radix; j++) {
                put_point(c, writer, to, (b - k) * radix + k + j * span, v[place_of_bin(j, radix)]);
            }
        }
    }
    if (writes_tile) {
        BARRIER();
    }
}

DEVICE_FUNCTION void transform(const sweep_context *c, const item_role *loader,
                               const item_role *storer, int from, int to)
{
    stockham_pass(c, loader, PASSES > 1 ? loader : storer, 0, RADIX_0, 1, from,
                  PASSES > 1 ? AT_TILE : to);
    if (PASSES > 1) {
        stockham_pass(c, storer, storer, 1, RADIX_1, RADIX_0, AT_TILE, PASSES > 2 ? AT_TILE : to);
    }
    if (PASSES > 2) {
        stockham_pass(c, storer, storer, 2, RADIX_2, RADIX_0 * RADIX_1, AT_TILE,
                      PASSES > 3 ? AT_TILE : to);
    }
    if (PASSES > 3) {
        stockham_pass(c, storer, storer, 3, RADIX_3, RADIX_0 * RADIX_1 * RADIX_2, AT_TILE,
                      PASSES > 4 ? AT_TILE : to);
    }
    if (PASSES > 4) {
        stockham_pass(c, storer, storer, 4, RADIX_4, POINTS / RADIX_4, AT_TILE, to);
    }
}

KERNEL void fft_sweep(GLOBAL const char *in, GLOBAL char *out, GLOBAL const char *load_multiplier,
                      GLOBAL const char *store_multiplier, TABLE const real2 *tables,
                      const sweep_job job)
{
    LOCAL_ARRAY real2 tile[TILE_POINTS];
    tables += job.table_offset / sizeof(real2);
    const sweep_context c = {&job, in, out, load_multiplier, store_multiplier, tables, tile};
    const item_role loader = role_for(&job, true), storer = role_for(&job, false);
    if (PASSES == 0) { /* a long real line has a sweep for its pairs, with one to a work-item */
        if (LOAD_FORM == FORM_PAIRED) {
            pre_process_pair(&c, &loader, &storer, loader.place.position);
        } else {
            post_process_pair(&c, &loader, &storer, loader.place.position);
        }
    } else {
        if (LOAD_FORM == FORM_PAIRED) {
            for (unsigned k = loader.member; k <= (unsigned)job.length / 2; k += ITEMS_PER_LINE) {
                pre_process_pair(&c, &loader, &loader, k);
            }
            BARRIER();
        }
        transform(&c, &loader, &storer, AT_ARRAY, CONVOLVES ? AT_RESPONSE : AT_ARRAY);
        if (CONVOLVES) {
            transform(&c, &storer, &storer, AT_TILE, AT_ARRAY);
        }
        if (STORE_FORM == FORM_PAIRED) {
            for (unsigned k = storer.member; k <= (unsigned)job.length / 2; k += ITEMS_PER_LINE) {
                post_process_pair(&c, &storer, &storer, k);
            }
        }
    }
}

)
// clang-format on
