/* The memory of a plan: chunks that small requests share, freed together. */
#include "cpu/steps/planning.h"

#include <stdlib.h>
#include <string.h>

#include "common/blocks.h"

#define CHUNK_BYTES ((size_t)4096)

struct planner_chunk {
    _Alignas(CACHE_LINE) planner_chunk *next;
};

static char *add_chunk(planner *self, size_t bytes)
{
    block *fresh = block_allocate(sizeof(planner_chunk) + bytes);
    if (fresh == NULL) {
        return NULL;
    }
    planner_chunk *chunk = (planner_chunk *)(fresh + 1);
    chunk->next = self->chunks;
    self->chunks = chunk;
    self->bytes += sizeof *fresh + fresh->capacity;
    return (char *)(chunk + 1);
}

void *planner_allocate(planner *self, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) {
        return NULL;
    }
    if (EXACT_BLOCKS) {
        return add_chunk(self, bytes);
    }
    bytes = round_up(larger(bytes, 1), CACHE_LINE);
    if (bytes > self->unused_bytes) {
        if (bytes > CHUNK_BYTES / 2) {
            return add_chunk(self, bytes);
        }
        char *fresh = add_chunk(self, CHUNK_BYTES);
        if (fresh == NULL) {
            return NULL;
        }
        self->unused = fresh;
        self->unused_bytes = CHUNK_BYTES;
    }
    self->unused += bytes;
    self->unused_bytes -= bytes;
    return self->unused - bytes;
}

void *planner_copy(planner *self, const void *original, size_t size)
{
    void *copy = planner_allocate(self, 1, size);
    return copy == NULL ? NULL : memcpy(copy, original, size);
}

void *keep_table(planner *self, const void *table, size_t count)
{
    if (table == NULL) {
        return NULL;
    }
    if (self->kernel->precision != PRECISION_FLOAT) {
        return planner_copy(self, table, count * complex_bytes(self->kernel));
    }
    float *kept = planner_allocate(self, 2 * count, sizeof *kept);
    for (size_t i = 0; kept != NULL && i < 2 * count; i++) {
        kept[i] = (float)((const double *)table)[i];
    }
    return kept;
}

void planner_free(planner *self)
{
    /* The planner may itself live in one of its chunks. */
    planner_chunk *chunk = self->chunks;
    while (chunk != NULL) {
        planner_chunk *next = chunk->next;
        block_free(block_of(chunk));
        chunk = next;
    }
}

bool memory_exists(double bytes)
{
    /* Volatile, or the compiler would take success for granted. */
    void *volatile trial = bytes < (double)PTRDIFF_MAX ? malloc((size_t)bytes) : NULL;
    bool exists = trial != NULL;
    free(trial);
    return exists;
}
