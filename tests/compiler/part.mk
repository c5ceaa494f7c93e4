# The compiler's own parts. tests/il checks what the generated code computes.

FLAGS_tests/compiler := -Iil2llvm $(LLVM_FLAGS) $(if $(SANITIZE),-DSANITIZED)
COMPILER_TESTS := $(addprefix $(TEST_BIN)/compiler-,scalar arguments code assembly)

$(TEST_BIN)/compiler-scalar: $(OBJ)/tests/compiler/test_scalar.o \
                             $(call objects,$(call sources,il2llvm/scalar il2llvm/lower)) \
                             $(IL_FRONT) $(COMMON) $(TEST_SUPPORT)
	$(call link_program,$(addprefix -Xlinker --wrap=,malloc calloc reallocarray) $(TEST_LIBS))

$(TEST_BIN)/compiler-arguments: $(OBJ)/tests/compiler/test_arguments.o \
                                $(OBJ)/il2llvm/llvm/arguments.o $(COMMON) $(TEST_SUPPORT)
	$(call link_program,$(TEST_LIBS))

$(TEST_BIN)/compiler-code $(TEST_BIN)/compiler-assembly: $(TEST_BIN)/compiler-%: \
        $(OBJ)/tests/compiler/test_%.o $(OBJ)/tests/compiler/generate.o $(IL_LOADER) $(COMMON) \
        $(TEST_SUPPORT) | $(IL_PLUGIN)
	$(call link_program,$(TEST_LIBS))

.PHONY: test-compiler
TESTS += test-compiler
test-compiler: $(COMPILER_TESTS) $$(PRODUCTS)
	$(Q)set -e; for test in $(COMPILER_TESTS); do $$test; done
	$(TEST_ENV) bash tests/compiler/command.sh
