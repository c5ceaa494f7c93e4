FLAGS_tests/cpu := -Idrv -Iil2llvm
TESTS += test-cpu

CPU_TESTS := $(addprefix $(TEST_BIN)/cpu-,parts queue kernel)
CPU_CASES := $(wildcard tests/cpu/*.case)
CPU_OTHER_LEVEL_CASES := $(CPU_CASES) $(addprefix tests/il/cases/,$(addsuffix .case, \
                             double float integer memory threads))

$(CPU_TESTS): $(TEST_BIN)/cpu-%: $(OBJ)/tests/cpu/%_test.o $(OBJ)/tests/cpu/rig.o $(TEST_SUPPORT) \
                                 $(DRV) $(IL_LOADER) $(COMMON)
	$(call link_program,$(TEST_LIBS))

# tests/il covers the level that the machine has. The oldest has no FMA and four lanes, and the
# newest may be one that the machine cannot run.
test-cpu: $(CPU_TESTS) $$(IL_RUNNER) $$(PRODUCTS)
	$(Q)set -e; for test in $(CPU_TESTS); do $(TEST_ENV) $$test; done
	$(Q)$(ON_CPU) $(IL_RUNNER) --devices $(CPU_CASES)
ifeq ($(shell uname -m),x86_64)
	$(Q)$(TEST_ENV) RECAL_CPU_TARGET=x86-64-v2 RECAL_CPU_THREADS=5 $(TEST_BIN)/cpu-kernel
	$(Q)$(ON_CPU) RECAL_CPU_TARGET=x86-64-v2 $(IL_RUNNER) --devices $(CPU_OTHER_LEVEL_CASES)
	$(Q)$(TEST_ENV) $(IL_RUNNER) --no-variations --compile x86-64-v4 $(CPU_OTHER_LEVEL_CASES)
endif
