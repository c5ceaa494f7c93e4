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

# The generations that the virtual Radeon does not run.
IL_COMPILED_CHIPS := gfx600 gfx700 gfx90a gfx942 gfx1150
IL_SEEDS ?= 1:200
IL_CHIP_TESTS := $(addprefix test-il-,$(EXECUTED_CHIPS))
IL_RANDOM_TESTS := $(addprefix test-il-random-,$(EXECUTED_CHIPS))
IL_TESTS := test-il-parser test-il-cpu test-il-compile $(IL_CHIP_TESTS)

TESTS += test-il
.PHONY: $(IL_TESTS) test-il-random $(IL_RANDOM_TESTS)
test-il: $(IL_TESTS)
test-il-random: $(IL_RANDOM_TESTS)
$(filter-out test-il-parser,$(IL_TESTS)) $(IL_RANDOM_TESTS): $(IL_RUNNER) $$(PRODUCTS)

test-il-parser: $(TEST_BIN)/il-parser $(TEST_BIN)/il-coverage
	$(Q)$(TEST_BIN)/il-parser
	$(Q)$(TEST_BIN)/il-coverage

test-il-cpu:
	$(Q)$(ON_CPU) $(IL_RUNNER) --devices --random $(IL_SEEDS) $(IL_CASES)

test-il-compile:
	$(Q)$(TEST_ENV) $(IL_RUNNER) --no-variations $(addprefix --compile ,$(IL_COMPILED_CHIPS)) \
	    $(IL_CASES)

# One chip takes all the random programs. Each of the others takes a few that are its own.
il_seeds_for = $(if $(filter gfx1030,$(1)),$(IL_SEEDS),$(patsubst gfx%,%000,$(1)):30)

$(IL_CHIP_TESTS): test-il-%:
	$(Q)$(call on_sim,$*) $(IL_RUNNER) --devices --random $(call il_seeds_for,$*) $(IL_CASES)

$(IL_RANDOM_TESTS): test-il-random-%:
	$(Q)$(call on_sim,$*) $(IL_RUNNER) --devices --random $(IL_SEEDS)
