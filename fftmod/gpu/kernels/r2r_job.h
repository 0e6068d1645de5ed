/* The parameter block of the kernel that does DCT and DST pre- and post-processing. This text is
 * both C for the host and source for the device, as element_types.h explains: include r2r.h
 * instead. */
// clang-format off
DEVICE_SOURCE(

/* The host loops over any dimensions beyond R2R_JOB_RANK. */
enum { R2R_JOB_RUNS = 4, R2R_JOB_RANK = 15 };

typedef struct {
    int64_t first, increment;
} r2r_job_index;

/* An r2r_run of common/r2r.h, in types that a GPU has. */
typedef struct {
    uint64_t count;
    int terms;
    r2r_job_index to, from[2], phase;
} r2r_job_run;

/* Value j of a line is j / 2 pair strides and j % 2 strides from its start, so that a line may be
 * the real and imaginary parts of a strided spectrum. */
typedef struct {
    int64_t stride, pair_stride; /* bytes */
    int element;                 /* a real element_type */
    int aligned;                 /* whether every value's address is a multiple of its size */
} r2r_side;

/* What is done to each line. */
typedef struct {
    r2r_side in, out;
    int64_t in_length; /* values from here on read as zero */
    int64_t period;
    /* Two ways to make the result a whole complex line; 0 where they do not apply. */
    int64_t imaginary_offset; /* bytes from each value to a zero that is written with it */
    int64_t mirror_length;    /* odd; bin k > 0 is also written, conjugated, at this minus k */
    r2r_job_run runs[R2R_JOB_RUNS];
} r2r_line;

typedef struct {
    uint64_t length;
    int64_t in_stride, out_stride; /* bytes; 0 along the line */
} r2r_dimension;

typedef struct {
    uint64_t in_offset, out_offset; /* bytes */
    uint64_t count;                 /* the product of the lengths */
    r2r_line line;
    real_bits amplitudes[R2R_JOB_RUNS];
    int axis; /* the dimension that counts through the runs, one after another */
    int rank;
    r2r_dimension dims[R2R_JOB_RANK]; /* the first varies fastest */
} r2r_job;

)
// clang-format on
