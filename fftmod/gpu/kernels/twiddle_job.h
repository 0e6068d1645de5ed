/* The parameter block of the kernel that applies the twiddles of a split four-step. This text is
 * both C for the host and source for the device, as element_types.h explains: include twiddle.h
 * instead. */
// clang-format off
DEVICE_SOURCE(

/* The array is dense, with p as its fastest index and q as the next. Each value is multiplied by
 * exp(-2 pi i p q / order), or by its conjugate. */
typedef struct {
    uint64_t offset; /* bytes */
    uint64_t count;
    uint64_t p_count;          /* p starts at 0 */
    uint64_t q_first, q_count;
    uint64_t order;
    int element; /* a complex element_type */
    int backward;
} twiddle_job;

)
// clang-format on
