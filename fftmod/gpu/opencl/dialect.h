/* The words of gpu/kernels/module.h in OpenCL C 1.2. */
#ifndef FFTMOD_GPU_OPENCL_DIALECT_H
#define FFTMOD_GPU_OPENCL_DIALECT_H

static const char opencl_dialect[] =
    "#if DOUBLE_PRECISION\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#endif\n"
    "typedef long int64_t;\n"
    "typedef ulong uint64_t;\n"
    "#define KERNEL __kernel\n"
    "#define DEVICE_FUNCTION static inline __attribute__((always_inline))\n"
    "#define GLOBAL __global\n"
    "#ifndef TABLE\n" /* a test makes it __constant, to count the reads of tables apart */
    "#define TABLE __global\n"
    "#endif\n"
    "#define LOCAL __local\n"
    "#define LOCAL_ARRAY __local\n"
    "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    /* Given a plain "unroll", Clang unrolls in part before the count is known, and stops there. */
    "#define UNROLLED _Pragma(\"clang loop unroll(full)\")\n"
    /* Unless such an index is a constant, AMD's compiler gives each work-item its own copy of the
     * parameters, in memory, and Mesa's llvmpipe crashes. */
    "#if !defined __x86_64__ && !defined __aarch64__\n"
    "#define IF_AT(a, i, k) k < sizeof a / sizeof *a && (i) == (k) ? a[k] :\n"
    "#define IF_AMONG_3(a, i, k) IF_AT(a, i, k) IF_AT(a, i, k + 1) IF_AT(a, i, k + 2)\n"
    "#define PARAMETER_AT(a, i) (IF_AMONG_3(a, i, 0) IF_AMONG_3(a, i, 3) IF_AMONG_3(a, i, 6) "
    "IF_AMONG_3(a, i, 9) IF_AMONG_3(a, i, 12) a[sizeof a / sizeof *a - 1])\n"
    "#else\n"
    "#define PARAMETER_AT(a, i) a[i]\n"
    "#endif\n"
    "#define GROUP_COUNT ((uint)get_num_groups(0))\n"
    "#define GROUP_INDEX ((uint)get_group_id(0))\n"
    "#define GROUP_SIZE ((uint)get_local_size(0))\n"
    "#define INDEX_IN_GROUP ((uint)get_local_id(0))\n"
    "#define MULTIPLY_HIGH mul_hi\n"
    "#define SINCOSPI(x, s, c) (*(s) = sinpi(x), *(c) = cospi(x))\n";

#endif
