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
                               unsigned point, unsigned offset, complex_value z)
{
    if (to == AT_ARRAY) {
        store_point(c, role, point + offset, z);
        return;
    }
    if (to == AT_RESPONSE) { /* conjugated, since the inverse transform comes next */
        line_index i = position_of(&c->job->store, role, point + offset);
        z = conjugate(times(z, table_entry(c, c->job->response, i)));
    }
    write_tile(c, role, point, offset, z);
}

/* It joins transforms of `span` points into ones of span * radix. */
typedef struct {
    int number, radix;
    unsigned span;
    int from, to;
} pass_form;

/* The inputs of butterfly b. A line that is padding, or past the last, has zeros. */
DEVICE_FUNCTION void gather(const sweep_context *c, const item_role *role, pass_form pass,
                            unsigned b, complex_value *v)
{
    UNROLLED
    for (int j = 0; j < pass.radix; j++) {
        v[j] = complex_of(0, 0);
    }
    if (pass.from == AT_TILE || role->place.extent != 0) {
        UNROLLED
        for (int j = 0; j < pass.radix; j++) {
            unsigned offset = j * (POINTS / pass.radix);
            v[j] = pass.from == AT_TILE ? read_tile(c, role, b, offset)
                                        : load_point(c, role, b + offset);
        }
    }
}

/* Twiddles them, transforms them and puts the results. tables.h describes the table. */
DEVICE_FUNCTION void scatter(const sweep_context *c, const item_role *role, pass_form pass,
                             unsigned b, complex_value *v)
{
    TABLE const real2 *table = c->tables + c->job->pass_table;
    unsigned k = b % pass.span;
    if (pass.to == AT_ARRAY && role->place.extent == 0) {
        return;
    }
    if (pass.span > 1) {
        UNROLLED
        for (int j = 1; j < pass.radix; j++) {
            v[j] = times(v[j], from_vector(table[j * pass.span + k]));
        }
    }
    butterfly(v, pass.radix, table + POINTS + pass.number * MAX_RADIX);
    UNROLLED
    for (int j = 0; j < pass.radix; j++) {
        put_point(c, role, pass.to, (b - k) * pass.radix + k, j * pass.span,
                  v[place_of_bin(j, pass.radix)]);
    }
}

/* The two roles differ only if this is the one pass, where a line has a single work-item. */
DEVICE_FUNCTION void stockham_pass(const sweep_context *c, const item_role *reader,
                                   const item_role *writer, int number, int radix, unsigned span,
                                   int from, int to)
{
    const pass_form pass = {number, radix, span, from, to};
    const unsigned butterflies = POINTS / radix;
    const bool reads_tile = LOAD_FORM == FORM_PAIRED || from != AT_ARRAY;
    const bool writes_tile = STORE_FORM == FORM_PAIRED || to != AT_ARRAY;
    complex_value values[VALUES_PER_ITEM];
    const int rounds = (butterflies + ITEMS_PER_LINE - 1) / ITEMS_PER_LINE;
    if (reads_tile && writes_tile) { /* all must be read before any is overwritten */
        UNROLLED
        for (int round = 0; round < rounds; round++) {
            unsigned b = reader->member + round * ITEMS_PER_LINE;
            if ((round + 1U) * ITEMS_PER_LINE <= butterflies || b < butterflies) {
                gather(c, reader, pass, b, values + round * radix);
            }
        }
        BARRIER();
        UNROLLED
        for (int round = 0; round < rounds; round++) {
            unsigned b = writer->member + round * ITEMS_PER_LINE;
            if ((round + 1U) * ITEMS_PER_LINE <= butterflies || b < butterflies) {
                scatter(c, writer, pass, b, values + round * radix);
            }
        }
    } else {
        for (unsigned b = reader->member; b < butterflies; b += ITEMS_PER_LINE) {
            gather(c, reader, pass, b, values);
            scatter(c, writer, pass, b, values);
            if (rounds == 1) { /* which the compiler cannot tell */
                break;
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
