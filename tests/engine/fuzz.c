/* The fuzz target: any problem on the CPU engine, against the reference. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    trial self;
    trial_open(&self, bytes, count);
    reference expected = reference_for(&self);
    char *before = memcpy(allocate(self.in.bytes, 1), self.in.memory, self.in.bytes);

    isa_set_cap(self.isa);
    trial_run(&self, NULL);
    trial_require(&self,
                  self.problem.in_place || memcmp(before, self.in.memory, self.in.bytes) == 0,
                  "the input is unchanged");
    require_result(&self, expected);

    plan_cache_clear();
    free(before);
    free(expected.values);
    trial_close(&self);
    return 0;
}
