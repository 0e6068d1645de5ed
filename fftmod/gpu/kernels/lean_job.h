/* The parameter block of the lean copy kernel. This text is both C for the host and source for the
 * device, as element_types.h explains: include lean.h instead. */
// clang-format off
DEVICE_SOURCE(

/* A packet is the neighbouring values that one access moves. lean_kernel.cu spells out a thread's
 * four. */
enum { LEAN_RANK = 3, PACKET_BYTES = 16, PACKETS_PER_THREAD = 4 };

/* 64 bits. A member that is aligned to 8 bytes would cost the double kernel six registers. */
typedef struct {
    unsigned low, high;
} word_pair;

typedef struct {
    unsigned length;                /* indices visited */
    unsigned in_length;             /* those from here on read as zero */
    unsigned magic, shift;          /* i / length is ((i * magic >> 32) + i) >> shift */
    unsigned in_stride, out_stride; /* bytes */
} lean_dimension;

/* Flat indices, all below 2^31, fall into a head, a body and a tail. The body moves in packets of
 * `width` values. The other two are shorter than a packet, and move value by value. */
typedef struct {
    word_pair in_offset, out_offset; /* bytes */
    word_pair scale;                 /* real_bits */
    unsigned body_start, body_end, count;
    unsigned body_groups; /* if there are two more, they take the head and the tail */
    unsigned width;
    int in_scalar;           /* the element_type of a real value, or of a complex one's parts */
    int out_scalar;          /* ELEMENT_FLOAT, or the kernel's precision */
    unsigned in_size, out_size; /* bytes in a value */
    int in_parts, out_parts; /* 1: real, 2: complex */
    int conjugate;
    int real_edges;     /* whether to zero the imaginary part at 0 and `last_edge` of dims[0] */
    unsigned last_edge;
    lean_dimension dims[LEAN_RANK]; /* the first varies fastest */
} lean_job;

)
// clang-format on
