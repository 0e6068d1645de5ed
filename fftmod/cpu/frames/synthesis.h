/* From the spectra of frames back to signals, by overlap-add. */
#ifndef FFTMOD_CPU_FRAMES_SYNTHESIS_H
#define FFTMOD_CPU_FRAMES_SYNTHESIS_H

#include "cpu/frames/block.h"

extern const block_work overlap_add_work;

#endif
