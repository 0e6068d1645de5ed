/* Text that grows as it is printed into: descriptions of plans, and reports. */
#ifndef FFTMOD_COMMON_TEXT_H
#define FFTMOD_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as zeros. Its owner frees `characters`. */
typedef struct {
    char *characters; /* terminated, unless NULL */
    size_t length, capacity;
    bool incomplete; /* memory ran out, and nothing was added from then on */
} text_buffer;

void text_print(text_buffer *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
