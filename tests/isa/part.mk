# The shader emulator alone, on assembly text.

FLAGS_tests/isa := -Isim/isa $(LLVM_FLAGS)
ISA_WRAPPED := -Wl,--wrap=malloc,--wrap=aligned_alloc
ISA_RIG := $(call objects,tests/isa/rig.c tests/isa/assemble.c)

$(TEST_BIN)/isa: $(call objects,$(call sources,tests/isa)) $$(ISA_OBJECTS) $(TEST_SUPPORT)
	$(call link_program,$(ISA_WRAPPED) $(LLVM_LIBS) $(TEST_LIBS))

.PHONY: test-isa
TESTS += test-isa
test-isa: $(TEST_BIN)/isa
	$(Q)$(TEST_ENV) $<
