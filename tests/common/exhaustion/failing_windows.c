/* A DLL that rewrites one module's table of imports. It counts the blocks and mappings that the
 * module allocates, and makes chosen ones fail, as it can the module's new threads. */
#include <process.h>
#include <string.h>
#include <windows.h>

#include "failures.h"

static atomic_bool refusing_threads;

static void *failing_malloc(size_t size)
{
    return refuses(size) ? NULL : remember(malloc(size), size);
}

static void *failing_calloc(size_t count, size_t size)
{
    return refuses(count * size) ? NULL : remember(calloc(count, size), count * size);
}

static void *failing_realloc(void *block, size_t size)
{
    if (refuses(size)) {
        return NULL;
    }
    forget(block);
    return remember(realloc(block, size), size);
}

static void counting_free(void *block)
{
    forget(block);
    free(block);
}

static void *failing_map(void *address, size_t size, DWORD type, DWORD protection)
{
    if (address != NULL) { /* not a new mapping */
        return VirtualAlloc(address, size, type, protection);
    }
    return refuses(size) ? NULL : remember(VirtualAlloc(NULL, size, type, protection), size);
}

static BOOL counting_unmap(void *address, size_t size, DWORD type)
{
    forget(address);
    return VirtualFree(address, size, type);
}

static uintptr_t failing_thread(void *security, unsigned stack, unsigned (*body)(void *),
                                void *context, unsigned flags, unsigned *id)
{
    return refusing_threads ? 0 : _beginthreadex(security, stack, body, context, flags, id);
}

static const struct {
    const char *name;
    void *function;
} REPLACEMENTS[] = {
    {"malloc", failing_malloc},         {"calloc", failing_calloc},
    {"realloc", failing_realloc},       {"free", counting_free},
    {"VirtualAlloc", failing_map},      {"VirtualFree", counting_unmap},
    {"_beginthreadex", failing_thread},
};
enum { REPLACEMENT_COUNT = sizeof REPLACEMENTS / sizeof *REPLACEMENTS };

static bool replace(const char *name, IMAGE_THUNK_DATA *slot)
{
    for (int i = 0; i < REPLACEMENT_COUNT; i++) {
        DWORD protection = 0;
        if (strcmp(name, REPLACEMENTS[i].name) == 0 &&
            VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection)) {
            slot->u1.Function = (uintptr_t)REPLACEMENTS[i].function;
            return VirtualProtect(slot, sizeof *slot, protection, &protection);
        }
    }
    return false;
}

/* True if the module imported every one of the functions above. */
bool shim_watch(char *module)
{
    const IMAGE_NT_HEADERS *headers = (void *)(module + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    int replaced = 0;
    for (const IMAGE_IMPORT_DESCRIPTOR *dll = (void *)(module + table); dll->Name != 0; dll++) {
        const IMAGE_THUNK_DATA *name = (void *)(module + dll->OriginalFirstThunk);
        IMAGE_THUNK_DATA *slot = (void *)(module + dll->FirstThunk);
        for (; name->u1.AddressOfData != 0; name++, slot++) {
            if (!IMAGE_SNAP_BY_ORDINAL(name->u1.Ordinal)) {
                const IMAGE_IMPORT_BY_NAME *import = (void *)(module + name->u1.AddressOfData);
                replaced += replace((const char *)import->Name, slot);
            }
        }
    }
    return replaced == REPLACEMENT_COUNT;
}

void shim_refuse_threads(bool refusing)
{
    refusing_threads = refusing;
}
