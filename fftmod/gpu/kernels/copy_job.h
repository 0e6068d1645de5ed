/* The one parameter of the copy kernel. This text is compiled as C for the host, and is also turned
 * into a string for NVRTC, so nothing inside DEVICE_SOURCE may be a preprocessor directive. It has
 * no include guard for the same reason: include copy.h instead. */
// clang-format off
DEVICE_SOURCE(

enum { COPY_MAX_RANK = 64 };

typedef enum {
    ELEMENT_BOOL,
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_INT16,
    ELEMENT_UINT16,
    ELEMENT_INT32,
    ELEMENT_UINT32,
    ELEMENT_INT64,
    ELEMENT_UINT64,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_COMPLEX_FLOAT,
    ELEMENT_COMPLEX_DOUBLE
} copy_element;

/* Below, -k is the index k negated modulo `period` in each dimension that has one, and an edge is
 * bin 0 or period/2 of the halved dimension: the bins whose mirror image is in a half spectrum. */
typedef enum {
    SYMMETRY_NONE,
    SYMMETRY_REPAIR, /* on an edge, read (z[k] + conj(z[-k])) / 2 for z[k] */
    SYMMETRY_FILL    /* off the edges, also write the conjugate at -k */
} copy_symmetry;

typedef struct {
    unsigned long long length;    /* indices visited */
    unsigned long long in_length; /* those from here on read as zero */
    unsigned long long period;    /* the transform's length, or 0 if the index is not mirrored */
    unsigned long long roll;      /* index k is written at (k + roll) % length */
    long long in_stride;          /* bytes */
    long long out_stride;         /* bytes */
    long long response_stride;    /* bytes */
} copy_dimension;

typedef struct {
    unsigned long long in;
    unsigned long long out;
    unsigned long long response; /* multiplies each value as it is read */
    unsigned long long count; /* the product of the lengths */
    double scale;
    int in_element;  /* copy_element */
    int out_element; /* ELEMENT_HALF or later; a real one takes the real part */
    int in_aligned;  /* whether every element's address is a multiple of its size */
    int out_aligned;
    int response_parts; /* 0: none, 1: real, 2: complex; aligned, and of the kernel's precision */
    int word_size; /* if not 0, aligned words of 1 to 16 bytes are moved bit for bit */
    int conjugate;
    int symmetry; /* copy_symmetry */
    int halved;   /* which dimension, unless SYMMETRY_NONE */
    int rank;     /* at least 1 */
    copy_dimension dims[COPY_MAX_RANK]; /* the first varies fastest */
} copy_job;

)
// clang-format on
