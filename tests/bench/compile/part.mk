# Compile time, beside that of LLVM's code generator alone.

FLAGS_tests/bench/compile := -Iil2llvm $(LLVM_FLAGS)
STATEMENTS ?= 1000 3000 10000

$(TEST_BIN)/bench-compile: $(OBJ)/tests/bench/compile/compile.o $(IL_LOADER) $(COMMON)
	$(call link_program,$(LLVM_LIBS))

.PHONY: bench-compile
BENCHES += bench-compile
bench-compile: $(TEST_BIN)/bench-compile $(IL_PLUGIN)
	$(Q)$< $(STATEMENTS)
