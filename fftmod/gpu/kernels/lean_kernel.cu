/* The lean copy kernel: the common copies, with the same result as copy_kernel.cu to the bit. It
 * converts, crops, pads, conjugates, scales and makes edge bins real, in up to three dimensions.
 *
 * Every switch goes the same way in all threads of a group. A thread writes only the values that it
 * has read, so a copy may be in place. */
// clang-format off
DEVICE_SOURCE(

enum { LANES = PACKET_BYTES / sizeof(real) };

typedef union {
    unsigned words[4];
    uint4 whole;
    uint2 lower_half;
    float floats[4];
    real reals[LANES];
    int64_t longs[2];
} packet;

/* Where a packet lies. */
typedef struct {
    uint64_t in, out; /* offsets in bytes */
    unsigned column; /* the index of its first value in dims[0] */
    int present; /* 0 in the padding, and past the end; rusticl 22.3 garbles a bool here */
} place;

DEVICE_FUNCTION unsigned quotient(unsigned i, lean_dimension dim)
{
    return (MULTIPLY_HIGH(i, dim.magic) + i) >> dim.shift;
}

DEVICE_FUNCTION uint64_t joined(word_pair words)
{
    return (uint64_t)words.high << 32 | words.low;
}

DEVICE_FUNCTION place find(const lean_job *job, unsigned i, unsigned end)
{
    const lean_dimension *dims = job->dims;
    unsigned line = quotient(i, dims[0]), column = i - line * dims[0].length;
    unsigned plane = quotient(line, dims[1]), row = line - plane * dims[1].length;
    place at = {
        joined(job->in_offset) + (uint64_t)column * dims[0].in_stride +
            (uint64_t)row * dims[1].in_stride + (uint64_t)plane * dims[2].in_stride,
        joined(job->out_offset) + (uint64_t)column * dims[0].out_stride +
            (uint64_t)row * dims[1].out_stride + (uint64_t)plane * dims[2].out_stride,
        column,
        i < end && column < dims[0].in_length && row < dims[1].in_length &&
            plane < dims[2].in_length,
    };
    return at;
}

DEVICE_FUNCTION packet take(GLOBAL const char *in, place at, int bytes)
{
    packet bits = {{0, 0, 0, 0}};
    if (at.present) {
        switch (bytes) {
        case 16: bits.whole = *(GLOBAL const uint4 *)(in + at.in); break;
        case 8: bits.lower_half = *(GLOBAL const uint2 *)(in + at.in); break;
        case 4: bits.words[0] = *(GLOBAL const unsigned *)(in + at.in); break;
        case 2: bits.words[0] = *(GLOBAL const unsigned short *)(in + at.in); break;
        default: bits.words[0] = *(GLOBAL const unsigned char *)(in + at.in); break;
        }
    }
    return bits;
}

/* With `bytes` a constant these are four loads in a row, none of which waits for another. */
DEVICE_FUNCTION void take_all(GLOBAL const char *in, const place *at, int bytes, packet *taken)
{
    for (int p = 0; p < PACKETS_PER_THREAD; p++) {
        taken[p] = take(in, at[p], bytes);
    }
}

DEVICE_FUNCTION real widen(packet bits, int scalar, int lane)
{
    unsigned byte = bits.words[0] >> 8 * lane & 255;
    unsigned pair = bits.words[lane / 2] >> 16 * (lane % 2) & 65535;
    switch (scalar) {
    case ELEMENT_BOOL: return (real)(byte != 0);
    case ELEMENT_INT8: return (real)(signed char)byte;
    case ELEMENT_UINT8: return (real)byte;
    case ELEMENT_INT16: return (real)(short)pair;
    case ELEMENT_UINT16: return (real)pair;
    case ELEMENT_INT32: return (real)(int)bits.words[lane];
    case ELEMENT_UINT32: return (real)bits.words[lane];
    case ELEMENT_HALF: return (real)widen_half(pair);
    case ELEMENT_FLOAT: return (real)bits.floats[lane];
    default: return LANES == 2 ? (real)bits.longs[lane % 2] : 0; /* ELEMENT_INT64 */
    }
}

/* In a dense copy a packet may run on into the next row, so `column` may be one past the last. */
DEVICE_FUNCTION bool is_real_edge(const lean_job *job, unsigned column)
{
    return job->real_edges &&
           (column == 0 || column == job->last_edge || column == job->dims[0].length);
}

DEVICE_FUNCTION void put(GLOBAL char *out, const lean_job *job, real scale, place at,
                         packet taken, unsigned width)
{
    packet x = taken, y = {{0, 0, 0, 0}};
    if (job->in_scalar != (LANES == 2 ? ELEMENT_DOUBLE : ELEMENT_FLOAT)) {
        for (int lane = 0; lane < LANES; lane++) {
            x.reals[lane] = widen(taken, job->in_scalar, lane);
        }
    }
    if (job->out_parts == 2) {
        for (int k = 0; k < LANES / 2; k++) {
            real re = job->in_parts == 2 ? x.reals[2 * k] : x.reals[k];
            bool is_real = job->in_parts == 1 || is_real_edge(job, at.column + k);
            real im = is_real ? 0 : x.reals[2 * k + 1];
            y.reals[2 * k] = re * scale;
            y.reals[2 * k + 1] = (job->conjugate ? -im : im) * scale;
        }
    } else {
        for (int k = 0; k < LANES; k++) {
            y.reals[k] = (job->in_parts == 2 ? x.reals[2 * k % LANES] : x.reals[k]) * scale;
        }
    }
    if (LANES == 2 && job->out_scalar == ELEMENT_FLOAT) {
        float first = (float)y.reals[0], second = (float)y.reals[1];
        y.floats[0] = first;
        y.floats[1] = second;
    }
    out += at.out;
    switch (width * job->out_size) {
    case 16: *(GLOBAL uint4 *)out = y.whole; break;
    case 8: *(GLOBAL uint2 *)out = y.lower_half; break;
    default: *(GLOBAL unsigned *)out = y.words[0]; break;
    }
}

/* Neighbouring threads take neighbouring packets, and all four loads come before the first store. */
KERNEL void LEAN_KERNEL(GLOBAL const char *in, GLOBAL char *out, const lean_job job)
{
    real scale = real_from_bits(joined(job.scale));
    unsigned width = job.width, end = job.body_end;
    unsigned start = job.body_start + GROUP_INDEX * GROUP_SIZE * PACKETS_PER_THREAD * width;
    if (GROUP_INDEX >= job.body_groups) {
        bool head = GROUP_INDEX == job.body_groups;
        start = head ? 0 : job.body_end;
        end = head ? job.body_start : job.count;
        width = 1;
    }
    unsigned i = start + INDEX_IN_GROUP * width, increment = GROUP_SIZE * width;
    if (i >= end) {
        return;
    }
    place at[PACKETS_PER_THREAD];
    for (int p = 0; p < PACKETS_PER_THREAD; p++) {
        at[p] = find(&job, i + p * increment, end);
    }
    packet taken[PACKETS_PER_THREAD];
    switch (width * job.in_size) {
    case 16: take_all(in, at, 16, taken); break;
    case 8: take_all(in, at, 8, taken); break;
    case 4: take_all(in, at, 4, taken); break;
    case 2: take_all(in, at, 2, taken); break;
    default: take_all(in, at, 1, taken); break;
    }
    /* Constant indices keep both arrays in registers. */
    put(out, &job, scale, at[0], taken[0], width);
    if (i + increment < end) {
        put(out, &job, scale, at[1], taken[1], width);
    }
    if (i + 2 * increment < end) {
        put(out, &job, scale, at[2], taken[2], width);
    }
    if (i + 3 * increment < end) {
        put(out, &job, scale, at[3], taken[3], width);
    }
}

)
// clang-format on
