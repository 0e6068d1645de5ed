/* Copies between short rows of complex values and a contiguous line for each of their columns. */
#ifndef FFTMOD_CPU_KERNEL_CHANNELS_H
#define FFTMOD_CPU_KERNEL_CHANNELS_H

#include "cpu/kernel/chunks.h"
#include "cpu/kernel/transpose.h"

typedef struct {
    char *rows, *lines;
    size_t channels;
    size_t line_pitch;
} channel_copy;

/* Moves PAIRS rows of as many channels as a chunk holds. */
INLINE void copy_band(channel_copy copy, size_t row, size_t channel, bool to_lines)
{
    size_t row_bytes = copy.channels * sizeof(scalar);
    char *in_rows = copy.rows + row * row_bytes + channel * sizeof(scalar);
    char *in_lines = copy.lines + channel * copy.line_pitch + row * sizeof(scalar);
    vec band[2];
    UNROLLED
    for (size_t i = 0; i < PAIRS_IN_CHUNK; i++) {
        band[i] = to_lines ? load_chunks(in_rows + i * row_bytes, PAIRS_IN_CHUNK * row_bytes)
                           : load(in_lines + i * copy.line_pitch);
    }
    if (PAIRS_IN_CHUNK == 2) {
        shuffle_rows(band, 2, 1, TRADE_HALF_CHUNKS);
    }
    UNROLLED
    for (size_t i = 0; i < PAIRS_IN_CHUNK; i++) {
        if (to_lines) {
            store(in_lines + i * copy.line_pitch, band[i]);
        } else {
            store_chunks(in_rows + i * row_bytes, PAIRS_IN_CHUNK * row_bytes, band[i]);
        }
    }
}

/* Rows first to last - 1 of at least two channels. */
INLINE void copy_channels(channel_copy copy, size_t first, size_t last, bool to_lines)
{
    size_t row = first;
    for (; row + PAIRS <= last; row += PAIRS) {
        for (size_t channel = 0; channel < copy.channels; channel += PAIRS_IN_CHUNK) {
            copy_band(copy, row, smaller(channel, copy.channels - PAIRS_IN_CHUNK), to_lines);
        }
    }
    for (; row < last; row++) {
        for (size_t channel = 0; channel < copy.channels; channel++) {
            char *in_rows = copy.rows + (row * copy.channels + channel) * sizeof(scalar);
            char *in_lines = copy.lines + channel * copy.line_pitch + row * sizeof(scalar);
            memcpy(to_lines ? in_lines : in_rows, to_lines ? in_rows : in_lines, sizeof(scalar));
        }
    }
}

/* As copy_channels to lines, from rows in single precision. */
INLINE void widen_channels(channel_copy copy, size_t first, size_t last)
{
    const float *parts = (const float *)copy.rows + 2 * first * copy.channels;
    for (size_t row = first; row < last; row++) {
        for (size_t channel = 0; channel < copy.channels; channel++, parts += 2) {
            scalar *line = (scalar *)(copy.lines + channel * copy.line_pitch);
            line[row] = (scalar){parts[0], parts[1]};
        }
    }
}

#endif
