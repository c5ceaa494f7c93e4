FLAGS_tests/cpu := -Idrv -Iil2llvm -Itests/bench/kernels
TESTS += test-cpu

CPU_TESTS := $(addprefix $(TEST_BIN)/cpu-,parts queue kernel)
CPU_CASES := $(wildcard tests/cpu/*.case)
CPU_OLDEST_LEVEL_CASES := $(CPU_CASES) $(addprefix tests/il/cases/,$(addsuffix .case, \
                             double float integer memory threads))

$(CPU_TESTS): $(TEST_BIN)/cpu-%: $(OBJ)/tests/cpu/%_test.o $(OBJ)/tests/cpu/rig.o $(TEST_SUPPORT) \
                                 $(OBJ)/tests/bench/kernels/kernels.o $(DRV) $(IL_LOADER) $(COMMON)
	$(call link_program,$(TEST_LIBS))

# tests/il covers the level that the machine has. The oldest has no FMA and four lanes.
test-cpu: $(CPU_TESTS) $$(IL_RUNNER) $$(PRODUCTS)
	$(Q)set -e; for test in $(CPU_TESTS); do $(TEST_ENV) $$test; done
	$(Q)$(ON_CPU) $(IL_RUNNER) --devices $(CPU_CASES)
ifeq ($(shell uname -m),x86_64)
	$(Q)$(TEST_ENV) RECAL_CPU_TARGET=x86-64-v2 RECAL_CPU_THREADS=5 $(TEST_BIN)/cpu-kernel
	$(Q)$(ON_CPU) RECAL_CPU_TARGET=x86-64-v2 $(IL_RUNNER) --devices $(CPU_OLDEST_LEVEL_CASES)
endif
