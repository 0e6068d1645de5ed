/* Pages on POSIX systems. */
#include "common/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef MADV_HUGEPAGE
#define ASK_FOR_HUGE_PAGES(memory, bytes) madvise(memory, bytes, MADV_HUGEPAGE)
#else
#define ASK_FOR_HUGE_PAGES(memory, bytes) ((void)0)
#endif

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t gap_to_multiple(uintptr_t value, size_t power_of_two)
{
    return -value & (power_of_two - 1);
}

void *pages_map(size_t bytes)
{
    bytes += gap_to_multiple(bytes, page_bytes());
    size_t slack = bytes >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *start =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    if (slack == 0) {
        return start;
    }
    size_t before = gap_to_multiple((uintptr_t)start, HUGE_PAGE);
    if (before != 0) {
        munmap(start, before);
    }
    munmap(start + before + bytes, slack - before);
    ASK_FOR_HUGE_PAGES(start + before, bytes);
    return start + before;
}

void pages_unmap(void *memory, size_t bytes)
{
    /* Neighbouring mappings merge, and a process at its limit of them cannot split one again. */
    if (munmap(memory, bytes) != 0) {
        pages_discard(memory, bytes);
    }
}

void pages_discard(void *memory, size_t bytes)
{
    size_t page = page_bytes();
    size_t before = gap_to_multiple((uintptr_t)memory, page);
    if (bytes >= before + page) {
        madvise((char *)memory + before, (bytes - before) / page * page, MADV_DONTNEED);
    }
}
