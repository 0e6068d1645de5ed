/* The one parameter of the mixing kernel. Like copy_job.h, this text is both C for the host and a
 * string for NVRTC: include mix.h instead. */
// clang-format off
DEVICE_SOURCE(

enum { MIX_MAX_RUNS = 4 };

typedef struct {
    long long first, step;
} mix_index;

/* A r2r_run of common/r2r.h, in types that a GPU has. */
typedef struct {
    unsigned long long count;
    int terms;
    mix_index to, from[2], phase;
    double amplitude;
} mix_run;

/* Value j of a line is j / 2 pair strides and j % 2 strides from its start, so that a line may be
 * the real and imaginary parts of a strided spectrum. */
typedef struct {
    unsigned long long start;
    long long stride, pair_stride; /* bytes */
    int element;                   /* a real copy_element */
    int aligned;                   /* whether every value's address is a multiple of its size */
} mix_side;

typedef struct {
    unsigned long long length;
    long long in_stride, out_stride; /* bytes; 0 along the line */
} mix_dimension;

typedef struct {
    mix_side in, out;
    unsigned long long count; /* the product of the lengths */
    long long in_length;      /* values of a line from here on read as zero */
    long long period;
    /* Two ways to make the result a whole complex line; 0 where they do not apply. */
    long long imaginary_offset; /* bytes from each value to a zero that is written with it */
    long long mirror_length;    /* odd; bin k > 0 is also written, conjugated, at this minus k */
    mix_run runs[MIX_MAX_RUNS];
    int line; /* the dimension that counts through the runs, one after another */
    int rank;
    mix_dimension dims[COPY_MAX_RANK]; /* the first varies fastest */
} mix_job;

)
// clang-format on
