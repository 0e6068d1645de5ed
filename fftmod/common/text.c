/* C has no portable stream that prints into memory. */
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool make_room(text_buffer *text, size_t added)
{
    size_t needed = text->length + added + 1;
    if (needed <= text->capacity) {
        return true;
    }
    char *grown = realloc(text->characters, 2 * needed);
    if (grown == NULL) {
        return false;
    }
    text->characters = grown;
    text->capacity = 2 * needed;
    return true;
}

void text_print(text_buffer *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (text->incomplete || added < 0 || !make_room(text, (size_t)added)) {
        text->incomplete = true;
        return;
    }
    va_start(arguments, format);
    vsnprintf(text->characters + text->length, (size_t)added + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)added;
}
