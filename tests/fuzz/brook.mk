FUZZERS += brook
FLAGS_tests/fuzz/brook.c := -Ibrook/compiler -Iil2llvm -I$(INCLUDE)
$(FUZZ_BIN)/brook: $$(BRCC_PASSES) $$(IL_FRONT) $$(COMMON)
FUZZ_OPTIONS_brook := -max_len=1024
