/* One GPU's share of one stage, and the pieces in which it takes that share.
 *
 * On the GPU a piece is a batch of dense signals, padded to their full length. All the pieces of a
 * share have one shape, and so one program: the last along a dimension is filled up with zeros. */
#ifndef FFTMOD_GPU_SPLIT_SHARE_H
#define FFTMOD_GPU_SPLIT_SHARE_H

#include "gpu/split/box.h"
#include "gpu/split/stages.h"
#include "gpu/transfer/piece.h"

typedef struct {
    size_t first, end;              /* along the stage's cut; they may be equal */
    size_t width[PROBLEM_MAX_RANK]; /* of a piece; the whole length in a transformed dimension */
    size_t piece_count;
    int depth; /* how many pieces the GPU holds at once */
    device_program *program;
} stage_share;

typedef enum { SIDE_FROM, SIDE_TO } stage_side;

/* A piece's values before or after its program. */
typedef struct {
    index_box box; /* the indices that lie within the share */
    fftmod_type type;
    placement place;
    size_t bytes;
} piece_array;

/* Chooses pieces of at most `most_points`, or else of one signal, and makes their program. The
 * share is not empty, and has no program. */
fftmod_status share_plan(const gpu_device *device, const split_stage *stage, double most_points,
                         stage_share *share);

/* Enters the device itself. Accepts a share that has no program. */
void share_forget_program(stage_share *share);

double share_piece_points(const split_stage *stage, const stage_share *share);

piece_memory share_piece_memory(const split_stage *stage, const stage_share *share);

void share_piece(const split_stage *stage, const stage_share *share, size_t number, stage_side side,
                 piece_array *piece);

/* Whether its program writes where it reads. */
static inline bool stage_is_in_place(const split_stage *stage)
{
    return stage->halved < 0;
}

#endif
