FUZZERS += disassembly
FLAGS_tests/fuzz/disassembly.c := -Isim/isa
$(FUZZ_BIN)/disassembly: $$(ISA_OBJECTS)
FUZZ_LIBS_disassembly := $(LLVM_LIBS)
FUZZ_OPTIONS_disassembly := -max_len=512
