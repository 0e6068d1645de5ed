/* The kernel: all the arithmetic of the CPU engine, in the headers beside this file. The build
 * compiles each C file of this folder once for each precision and instruction set, defining REAL,
 * LANES and KERNEL_NAME. */
#include "cpu/kernel/lines.h"
#include "cpu/kernel/short_rows.h"
#include "cpu/kernel/sweep.h"

extern const prime_kernel OF_KERNEL(primes);
extern const root_kernel OF_KERNEL(roots);

void OF_KERNEL(transform_tile)(const tile_job *job)
{
    transform_tile(job);
}

const cpu_kernel KERNEL_NAME = {
    .precision = PRECISION,
    .lanes = LANES,
    .registers = REGISTERS,
    .cheap_masks = CHEAP_MASKS,
    .places = {EACH_LANE(PLACE_OF)},
    .primes = &OF_KERNEL(primes),
    .roots = &OF_KERNEL(roots),
    .run_sweep = run_sweep,
    .run_lines = run_lines,
    .run_rows = OF_KERNEL(run_rows),
};
