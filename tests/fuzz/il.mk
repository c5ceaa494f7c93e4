FUZZERS += il
FLAGS_tests/fuzz/il.c := -Iil2llvm
$(FUZZ_BIN)/il: $(call objects,$(call sources,il2llvm/scalar il2llvm/lower il2llvm/llvm)) \
                $$(IL_FRONT) $$(COMMON)
FUZZ_LIBS_il := $(LLVM_LIBS)
FUZZ_OPTIONS_il := -max_len=2048
