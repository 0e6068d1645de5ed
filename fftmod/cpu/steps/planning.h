/* What all parts of the planner share: the kernel planned for, and the plan's memory.
 *
 * Everything that a plan needs is allocated here and freed at once with it. So a function that
 * builds part of a plan simply returns NULL when memory runs out or it is interrupted, and accepts
 * NULL for a part. */
#ifndef FFTMOD_CPU_STEPS_PLANNING_H
#define FFTMOD_CPU_STEPS_PLANNING_H

#include "common/backend.h"
#include "cpu/kernel/interface.h"
#include "cpu/steps/costs.h"
#include "cpu/steps/nest_plan.h"

/* The caches that plans are shaped for. They are fixed rather than measured, so that one
 * instruction set gives the same bits on every machine. */
#define L1_BYTES ((size_t)32 << 10)
#define L2_BYTES ((size_t)1 << 20)

#define ENTRIES_PER_LOOK ((size_t)1 << 16) /* a few milliseconds of filling a table */

typedef struct planner_chunk planner_chunk;
typedef struct root_table root_table;

typedef struct planner planner;
typedef struct line_task line_task;
typedef struct recipe recipe;
typedef struct step step;

/* Planning is recursive: an algorithm leaves smaller transforms to whichever is cheapest, and a
 * table may itself be a transform. These lead back to the top, which backend.c fills in. */
typedef struct {
    /* The cheapest way to do all of the task's lines together. */
    recipe (*choose)(const planner *self, const line_task *task);
    /* The steps for a task, in blocks of lines where that keeps the data in cache between them. */
    step *(*plan)(planner *self, const line_task *task);
    /* Replaces a scalar table by its forward transform, times scale / length. */
    bool (*transform_table)(const planner *self, void *table, size_t length, long double scale);
    /* Runs steps on a table, in place. Accepts NULL for them. */
    bool (*run_on_table)(const planner *self, const step *root, void *table);
} planner_recursion;

struct planner {
    const cpu_kernel *kernel;
    const cpu_kernel *wide_kernel; /* the same, but of double precision at least */
    const planner_recursion *recursion;
    const fftmod_call *call; /* that is waiting for the plan */
    planner_chunk *chunks;
    char *unused;
    size_t unused_bytes;
    size_t bytes;            /* of all chunks */
    const root_table *roots; /* the latest made; it serves every divisor of its length too */
};

/* Another planner, with memory of its own, for what is needed only while a plan is made. */
static inline planner planner_for_scratch(const planner *self, const cpu_kernel *kernel)
{
    return (planner){.kernel = kernel,
                     .wide_kernel = self->wide_kernel,
                     .recursion = self->recursion,
                     .call = self->call};
}

/* One in which to compute the fixed operand of a convolution. It works in double for a plan in
 * float, which removes a third of the convolution's squared error. */
static inline planner wide_planner(const planner *self)
{
    return planner_for_scratch(self, self->wide_kernel);
}

/* Uncleared, and aligned to a cache line. */
void *planner_allocate(planner *self, size_t count, size_t size);

void *planner_copy(planner *self, const void *original, size_t size);

void planner_free(planner *self);

/* Whether so much memory could be had at all. It is asked before long work, not after. */
bool memory_exists(double bytes);

/* For each turn of a loop that fills a table as long as a line, with `entries` to a turn. */
static inline bool is_interrupted_at(const planner *self, size_t turn, size_t entries)
{
    return (turn + 1) * entries % ENTRIES_PER_LOOK < entries && call_is_interrupted(self->call);
}

static inline size_t real_bytes(const cpu_kernel *kernel)
{
    return kernel->precision == PRECISION_FLOAT    ? sizeof(float)
           : kernel->precision == PRECISION_DOUBLE ? sizeof(double)
                                                   : sizeof(long double);
}

static inline size_t complex_bytes(const cpu_kernel *kernel)
{
    return 2 * real_bytes(kernel);
}

static inline size_t point_bytes(const cpu_kernel *kernel)
{
    return kernel->lanes * complex_bytes(kernel);
}

/* A value on its way into a table, where it is rounded once. */
typedef struct {
    long double re, im;
} exact;

static inline void put_parts(const cpu_kernel *kernel, void *table, size_t re, size_t im,
                             exact value)
{
    if (kernel->precision == PRECISION_FLOAT) {
        ((float *)table)[re] = (float)value.re;
        ((float *)table)[im] = (float)value.im;
    } else if (kernel->precision == PRECISION_DOUBLE) {
        ((double *)table)[re] = (double)value.re;
        ((double *)table)[im] = (double)value.im;
    } else {
        ((long double *)table)[re] = value.re;
        ((long double *)table)[im] = value.im;
    }
}

static inline void put_scalar(const cpu_kernel *kernel, void *table, size_t index, exact value)
{
    put_parts(kernel, table, 2 * index, 2 * index + 1, value);
}

static inline void put_lane(const cpu_kernel *kernel, void *table, size_t point, size_t lane,
                            exact value)
{
    size_t re = 2 * point * kernel->lanes + kernel->places[lane];
    put_parts(kernel, table, re, re + kernel->lanes, value);
}

/* Lane `first` of each group of lanes. */
static inline void put_lanes(const cpu_kernel *kernel, void *table, size_t point, size_t first,
                             size_t group, exact value)
{
    for (size_t lane = first; lane < kernel->lanes; lane += group) {
        put_lane(kernel, table, point, lane, value);
    }
}

static inline exact get_scalar(const cpu_kernel *kernel, const void *table, size_t index)
{
    size_t re = 2 * index;
    if (kernel->precision == PRECISION_FLOAT) {
        return (exact){((const float *)table)[re], ((const float *)table)[re + 1]};
    }
    if (kernel->precision == PRECISION_DOUBLE) {
        return (exact){((const double *)table)[re], ((const double *)table)[re + 1]};
    }
    return (exact){((const long double *)table)[re], ((const long double *)table)[re + 1]};
}

static inline exact exact_scaled(exact value, long double factor)
{
    return (exact){value.re * factor, value.im * factor};
}

static inline exact exact_conjugate(exact value)
{
    return (exact){value.re, -value.im};
}

#endif
