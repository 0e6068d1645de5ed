/* The types of element that kernels read and write.
 *
 * Like the job headers, this text is compiled as C for the host, and is also turned into a string
 * for the device's compiler (module.c). So nothing inside DEVICE_SOURCE may be a preprocessor
 * directive, and there is no include guard: include module.h instead. */
// clang-format off
DEVICE_SOURCE(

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
} element_type;

/* The bits of a number in the kernel's precision, so that a job has one layout in both. */
typedef uint64_t real_bits;

)
// clang-format on
