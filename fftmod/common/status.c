/* The per-thread sentence that explains a failed status. */
#include "common/status.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static _Thread_local char message[STATUS_MESSAGE_BYTES];
static _Thread_local bool message_waiting;

fftmod_status status_fail(fftmod_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    message_waiting = true;
    return status;
}

const char *status_take_message(void)
{
    bool waiting = message_waiting;
    message_waiting = false;
    return waiting ? message : "";
}
