/* A work-item's line in the arrays and in local memory, and all that happens to an element as it
 * is loaded or stored. The constants in capitals are those of kernel.h. */
// clang-format off
DEVICE_SOURCE(

typedef struct {
    const sweep_job *job;
    GLOBAL const char *in;
    GLOBAL char *out;
    GLOBAL const char *load_multiplier, *store_multiplier;
    TABLE const real2 *tables;
    LOCAL real2 *tile;
} sweep_context;

/* What a work-item works on. It has one role for the load and another from then on, so that each
 * array is accessed in the order that suits its strides. */
typedef struct {
    unsigned line;   /* among the LINES of its work-group */
    unsigned member; /* among the ITEMS_PER_LINE that share the line */
    line_place place;
    line_index column; /* for twiddles */
} item_role;

DEVICE_FUNCTION item_role role_for(const sweep_job *job, bool loading)
{
    const sweep_side *side = loading ? &job->load : &job->store;
    item_role role;
    role.line = side->lines_first ? INDEX_IN_GROUP % LINES : INDEX_IN_GROUP / ITEMS_PER_LINE;
    role.member = side->lines_first ? INDEX_IN_GROUP / LINES : INDEX_IN_GROUP % ITEMS_PER_LINE;
    role.place = side->origin;
    uint64_t rest = (uint64_t)GROUP_INDEX * LINES + role.line;
    if (rest >= job->line_count) { /* it must still reach every barrier */
        rest = 0;
        role.place.extent = 0;
    }
    /* PoCL compiles several times as slowly if all work-items go round this loop equally often. */
    for (int d = 0; rest != 0; d++) {
        const sweep_dimension dim = PARAMETER_AT(job->dims, d);
        uint64_t k = take_index(&rest, job->line_count, dim.length, d + 1 == job->rank);
        place_advance(&role.place, &dim, k, loading);
    }
    role.column = LONG_LINE ? role.place.position % side->columns : 0;
    return role;
}

/* Of one of the sweep's points, in the whole line. */
DEVICE_FUNCTION line_index position_of(const sweep_side *side, const item_role *role,
                                       unsigned point)
{
    return LONG_LINE ? role->place.position + point * side->along.step : point;
}

/* With a power of two, every stride in the tile is one too. Mixing higher bits into the lowest four
 * spreads such accesses over the banks, and unlike padding it takes no room. */
DEVICE_FUNCTION unsigned swizzled(unsigned i)
{
    return i ^ ((i >> 4 ^ i >> 8) & 15);
}

/* Of point + offset, where the offset is a constant, and costs one operation. With a power of two
 * they have no bit in common. Other lengths are spread by their odd factor and an odd pitch. */
DEVICE_FUNCTION unsigned tile_index(const item_role *role, unsigned point, unsigned offset)
{
    unsigned i = role->line * PITCH + point;
    return (POINTS & (POINTS - 1)) == 0 ? swizzled(i) ^ swizzled(offset) : i + offset;
}

DEVICE_FUNCTION complex_value read_tile(const sweep_context *c, const item_role *role,
                                        unsigned point, unsigned offset)
{
    return from_vector(c->tile[tile_index(role, point, offset)]);
}

DEVICE_FUNCTION void write_tile(const sweep_context *c, const item_role *role, unsigned point,
                                unsigned offset, complex_value z)
{
    real2 parts;
    parts.x = z.re;
    parts.y = z.im;
    c->tile[tile_index(role, point, offset)] = parts;
}

DEVICE_FUNCTION complex_value table_entry(const sweep_context *c, uint64_t table, line_index i)
{
    return from_vector(c->tables[table + i]);
}

DEVICE_FUNCTION complex_value twiddle(const sweep_context *c, line_index exponent)
{
    const root_levels *levels = &c->job->twiddles;
    if (!LONG_LINE) {
        return table_entry(c, levels->coarse, exponent);
    }
    line_index upper = exponent >> levels->fine_bits;
    complex_value coarse = table_entry(c, levels->coarse, upper);
    complex_value fine = table_entry(c, levels->fine, exponent - (upper << levels->fine_bits));
    return plus(coarse, times(coarse, fine));
}

DEVICE_FUNCTION complex_value multiplied(complex_value z, int parts, GLOBAL const char *multiplier)
{
    GLOBAL const real *factor = (GLOBAL const real *)multiplier;
    return parts == 1 ? scaled(z, factor[0]) : times(z, complex_of(factor[0], factor[1]));
}

DEVICE_FUNCTION bool holds_bins(int form)
{
    return form == FORM_HALF_SPECTRUM || form == FORM_PAIRED;
}

/* Whether this bin of a half spectrum is real. */
DEVICE_FUNCTION bool is_edge(const sweep_context *c, line_index bin)
{
    return bin == 0 || 2 * bin == (line_index)c->job->real_length;
}

/* Only the alignment of the kernel's own complex type is known, so a wider one goes in parts. */
DEVICE_FUNCTION bool is_too_wide(int element)
{
    return DOUBLE_PRECISION == 0 && element == ELEMENT_COMPLEX_DOUBLE;
}

/* Converts, multiplies, pads, conjugates and scales. */
DEVICE_FUNCTION complex_value load_element(const sweep_context *c, const item_role *role,
                                           line_index i)
{
    const sweep_side *side = &c->job->load;
    complex_value z = {0, 0};
    if (LOAD_IS_WHOLE != 0 || i < (line_index)role->place.extent) {
        GLOBAL const char *from = c->in + (int64_t)(role->place.offset + i * side->along.stride);
        z = is_too_wide(LOAD_ELEMENT) ? complex_of(load_real(ELEMENT_DOUBLE, from, true),
                                                   load_real(ELEMENT_DOUBLE, from + 8, true))
                                      : load_complex(LOAD_ELEMENT, from, true);
        if (LOAD_MULTIPLIER_PARTS != 0) {
            int64_t offset = role->place.multiplier_offset + i * side->along.multiplier_stride;
            z = multiplied(z, LOAD_MULTIPLIER_PARTS, c->load_multiplier + offset);
        }
    }
    if (holds_bins(LOAD_FORM) && is_edge(c, i)) {
        z.im = 0; /* even if it is NaN, as in NumPy */
    }
    return complex_of(z.re * real_from_bits(side->re_scale), z.im * real_from_bits(side->im_scale));
}

/* Crops, conjugates, scales, multiplies and converts. */
DEVICE_FUNCTION void store_element(const sweep_context *c, const item_role *role, line_index i,
                                   complex_value z)
{
    const sweep_side *side = &c->job->store;
    if (STORE_IS_WHOLE == 0 && i >= (line_index)role->place.extent) {
        return;
    }
    /* Adding zero keeps conjugation from making negative zeros. */
    z = complex_of(z.re * real_from_bits(side->re_scale),
                   z.im * real_from_bits(side->im_scale) + 0);
    if (STORE_ELEMENT < ELEMENT_COMPLEX_FLOAT || (holds_bins(STORE_FORM) && is_edge(c, i))) {
        z.im = 0;
    }
    if (STORE_MULTIPLIER_PARTS != 0) {
        int64_t offset = role->place.multiplier_offset + i * side->along.multiplier_stride;
        z = multiplied(z, STORE_MULTIPLIER_PARTS, c->store_multiplier + offset);
    }
    GLOBAL char *to = c->out + (int64_t)(role->place.offset + i * side->along.stride);
    if (is_too_wide(STORE_ELEMENT)) {
        store_real(ELEMENT_DOUBLE, to, true, z.re);
        store_real(ELEMENT_DOUBLE, to + 8, true, z.im);
    } else {
        store_complex(STORE_ELEMENT, to, true, z);
    }
}

/* A point for the first pass. Paired bins have been combined into the tile by then. */
DEVICE_FUNCTION complex_value load_point(const sweep_context *c, const item_role *role,
                                         unsigned point)
{
    const sweep_job *job = c->job;
    line_index i = position_of(&job->load, role, point);
    complex_value z = {0, 0};
    if (LOAD_ROTATION == ROTATION_CHIRP && i >= (line_index)job->length) {
        return z;
    }
    if (LOAD_FORM == FORM_PAIRED) {
        z = read_tile(c, role, point, 0);
    } else if (LOAD_FORM == FORM_PACKED) {
        z = complex_of(load_element(c, role, 2 * i).re, load_element(c, role, 2 * i + 1).re);
    } else {
        z = load_element(c, role, i);
    }
    if (LOAD_FORM == FORM_HALF_SPECTRUM && !is_edge(c, i)) {
        z = plus(z, z); /* its mirror image would add as much to the real part of the result */
    }
    if (LOAD_ROTATION == ROTATION_CHIRP) {
        z = times(z, table_entry(c, job->chirp, i));
    } else if (LOAD_ROTATION == ROTATION_TWIDDLE) {
        z = times(z, twiddle(c, role->column * job->load.twiddle_step * point));
    }
    return z;
}

/* A point from the last pass. Paired bins are yet to be combined, and wait in the tile. */
DEVICE_FUNCTION void store_point(const sweep_context *c, const item_role *role, unsigned point,
                                 complex_value z)
{
    const sweep_job *job = c->job;
    line_index i = position_of(&job->store, role, point);
    if (STORE_ROTATION == ROTATION_CHIRP) {
        if (i >= (line_index)job->length) {
            return;
        }
        z = times(conjugate(z), table_entry(c, job->chirp, i));
    } else if (STORE_ROTATION == ROTATION_TWIDDLE) {
        z = times(z, twiddle(c, role->column * job->store.twiddle_step * point));
    }
    if (STORE_FORM == FORM_PAIRED) {
        write_tile(c, role, point, 0, z);
    } else if (STORE_FORM == FORM_PACKED) { /* of a backward transform, and so conjugated */
        store_element(c, role, 2 * i, complex_of(z.re, 0));
        store_element(c, role, 2 * i + 1, complex_of(0 - z.im, 0));
    } else {
        store_element(c, role, i, z);
    }
}

)
// clang-format on
