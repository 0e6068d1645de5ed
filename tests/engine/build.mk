# Builds the engine without Python, and the programs that check it, with any compiler:
#     make -f tests/engine/build.mk BUILD=build/arm CC=aarch64-linux-gnu-gcc RUN=qemu-aarch64 trials
BUILD ?= build/engine
CFLAGS ?= -O2
TRIALS ?= 2000

# As in setup.py.
FLAGS = -std=c11 -g1 -Wall -Wextra -ffp-contract=fast -fvisibility=hidden -pthread -D_GNU_SOURCE \
	-Ifftmod -fPIC -MMD
ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
VARIANTS := scalar_long_double $(ISAS:=_float) $(ISAS:=_double)
AVX2 := -mavx2 -mfma
AVX512 := $(AVX2) -mavx512f -mavx512dq -mavx512vl
scalar_long_double := '-DREAL=long double' -DLANES=1
baseline_float := -DREAL=float -DLANES=4
baseline_double := -DREAL=double -DLANES=2
avx2_float := -DREAL=float -DLANES=8 $(AVX2)
avx2_double := -DREAL=double -DLANES=4 $(AVX2)
avx512_float := -DREAL=float -DLANES=16 $(AVX512)
avx512_double := -DREAL=double -DLANES=8 $(AVX512)

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
KERNELS := $(VARIANTS:%=$(BUILD)/kernel_%.o)
ENGINE := $(KERNELS) $(call objects,$(filter-out fftmod/_core.c fftmod/binding/% fftmod/cpu/kernel.c, \
	$(shell find fftmod -name '*.c')))
BINDING := $(call objects,$(wildcard fftmod/_core.c fftmod/binding/*.c))
CHECKER := $(call objects,$(addprefix tests/engine/,trial.c elements.c reference.c))
FUZZ_TARGET := $(BUILD)/tests/engine/fuzz.o $(CHECKER) $(ENGINE)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ -lm -ldl -o $@

.PHONY: trials
.SILENT:

trials: $(BUILD)/random_trials
	$(RUN) $< $(TRIALS)

$(BUILD)/random_trials: $(BUILD)/tests/engine/random_trials.o $(FUZZ_TARGET)
	$(LINK)

$(BUILD)/fuzzer: override LDFLAGS += -fsanitize=fuzzer
$(BUILD)/fuzzer: $(FUZZ_TARGET)
	$(LINK)

$(BUILD)/stress: $(BUILD)/tests/engine/stress.o $(CHECKER) $(ENGINE)
	$(LINK)

$(BUILD)/python/fftmod/_core.so: override LDFLAGS += -shared
$(BUILD)/python/fftmod/_core.so: $(BINDING) $(ENGINE)
	mkdir -p $(@D)
	$(LINK)

$(BINDING): override CPPFLAGS += $(shell $(PYTHON) -c 'import numpy, sysconfig; \
	print("-isystem", numpy.get_include(), "-isystem", sysconfig.get_path("include"))')

$(KERNELS): $(BUILD)/kernel_%.o: fftmod/cpu/kernel.c
	mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) $(KERNEL_FLAGS) $($*) -DKERNEL_NAME=kernel_$* -c $< -o $@

# The checker would take most of the time if it were instrumented too.
$(CHECKER): override CFLAGS := $(filter-out -fsanitize% -O%,$(CFLAGS)) -O2

$(BUILD)/%.o: %.c
	mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) $(CPPFLAGS) -c $< -o $@

-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
