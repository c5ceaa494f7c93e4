FLAGS_tests/il := -Iil2llvm -Itests/il -I$(INCLUDE)

IL_CASES := $(sort $(wildcard tests/il/cases/*.case))
IL_RUNNER := $(TEST_BIN)/il-cases
IL_RUNNER_OBJECTS := $(call objects,$(call sources,$(addprefix tests/il/,reference runner random)))

$(IL_RUNNER): $(IL_RUNNER_OBJECTS) $$(IL_FRONT) $$(COMMON) | $$(PRODUCTS)
	$(call link_program,$(CAL_LIBS) -lm)

$(TEST_BIN)/il-parser: $(OBJ)/tests/il/test_parser.o $$(IL_FRONT) $$(COMMON) $(TEST_SUPPORT)
	$(call link_program,$(IL_WRAPS) $(TEST_LIBS))
IL_WRAPS := -Wl,--wrap=calloc,--wrap=reallocarray,--wrap=arena_alloc
