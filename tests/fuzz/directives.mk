FUZZERS += directives
FLAGS_tests/fuzz/directives.c := -Iil2llvm
$(FUZZ_BIN)/directives: $(OBJ)/il2llvm/llvm/amdgpu/directives.o $$(COMMON)
FUZZ_OPTIONS_directives := -max_len=2048
