FUZZERS += il_parser
FLAGS_tests/fuzz/il_parser.c := -Iil2llvm
$(FUZZ_BIN)/il_parser: $$(IL_FRONT) $$(COMMON)
FUZZ_OPTIONS_il_parser := -max_len=2048
