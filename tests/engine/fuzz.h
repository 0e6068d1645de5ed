#ifndef FFTMOD_TESTS_FUZZ_H
#define FFTMOD_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Runs the trial that the bytes stand for. Aborts if the engine gets it wrong, else gives 0. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

#endif
