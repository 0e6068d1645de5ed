/* The fuzz target on seeded random bytes, for any compiler. Usage: random_trials COUNT [FIRST] */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"
#include "trial.h"

int main(int argc, char **argv)
{
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    if (count == 0) {
        fprintf(stderr, "usage: %s COUNT [FIRST_SEED]\n", argv[0]);
        return EXIT_FAILURE;
    }
    for (uint64_t seed = first; seed < first + count; seed++) {
        uint8_t bytes[TRIAL_BYTES];
        fill_randomly(bytes, sizeof bytes, &(uint64_t){seed});
        LLVMFuzzerTestOneInput(bytes, sizeof bytes);
    }
    printf("%llu random trials passed, on instruction sets up to %s\n", (unsigned long long)count,
           isa_name(isa_supported()));
    return EXIT_SUCCESS;
}
