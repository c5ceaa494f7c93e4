FLAGS_tests/cpu := -Idrv -Iil2llvm
TESTS += test-cpu

CPU_TESTS := $(addprefix $(TEST_BIN)/cpu-,parts queue kernel)
# The oldest level has paths of its own: no FMA, and four lanes to a register.
CPU_OLDEST_TARGET := $(if $(filter x86_64,$(shell uname -m)),x86-64-v2)

$(CPU_TESTS): $(TEST_BIN)/cpu-%: $(OBJ)/tests/cpu/%_test.o $(OBJ)/tests/cpu/rig.o $(TEST_SUPPORT) \
                                 $(DRV) $(IL_LOADER) $(COMMON)
	$(call link_program,$(TEST_LIBS))

test-cpu: $(CPU_TESTS) $(IL_PLUGIN)
	$(Q)set -e; for test in $(CPU_TESTS); do $(TEST_ENV) $$test; done
	$(Q)$(TEST_ENV) RECAL_CPU_TARGET=$(CPU_OLDEST_TARGET) RECAL_CPU_THREADS=5 $(TEST_BIN)/cpu-kernel
