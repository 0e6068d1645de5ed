/* Pages of memory, straight from the operating system. */
#ifndef FFTMOD_COMMON_PAGES_H
#define FFTMOD_COMMON_PAGES_H

#include <stddef.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* A mapping of its own, in huge pages where it is long enough and the system has them; or NULL. */
void *pages_map(size_t bytes);

/* Takes what pages_map was given and gave. */
void pages_unmap(void *memory, size_t bytes);

/* Gives the system the whole pages within any memory. They stay usable, but lose their values. */
void pages_discard(void *memory, size_t bytes);

#endif
