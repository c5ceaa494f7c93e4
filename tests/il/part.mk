# README.md describes these tests.

FLAGS_tests/il := -Iil2llvm -Itests/il -I$(INCLUDE)

IL_CASES := $(sort $(wildcard tests/il/cases/*.case))
IL_RUNNER := $(TEST_BIN)/il-cases
IL_HARNESS := $(OBJ)/libilharness.a
IL_WRAPS := -Wl,--wrap=calloc,--wrap=reallocarray,--wrap=arena_alloc

$(IL_HARNESS): $(call objects,$(filter-out %/main.c, \
                   $(call sources,tests/il/reference tests/il/runner tests/il/random)))
	$(archive)

$(IL_RUNNER): $(OBJ)/tests/il/runner/main.o $(IL_HARNESS) $$(IL_FRONT) $$(COMMON) \
              | $$(CAL_LIBRARIES) $$(IL_PLUGIN)
	$(call link_program,$(CAL_LIBS) -lm)

$(TEST_BIN)/il-parser: $(OBJ)/tests/il/test_parser.o $$(IL_FRONT) $$(COMMON) $(TEST_SUPPORT)
	$(call link_program,$(IL_WRAPS) $(TEST_LIBS))

$(TEST_BIN)/il-coverage: $(OBJ)/tests/il/test_coverage.o $(IL_HARNESS) $$(IL_FRONT) $$(COMMON) \
                         $(TEST_SUPPORT)
	$(call link_program,$(TEST_LIBS))

TESTS += test-il
.PHONY: test-il test-il-parser
test-il: test-il-parser

test-il-parser: $(TEST_BIN)/il-parser $(TEST_BIN)/il-coverage
	$(TEST_BIN)/il-parser
	$(TEST_BIN)/il-coverage
