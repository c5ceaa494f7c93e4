FLAGS_tests/cal := -I$(INCLUDE) -Ical/runtime -Ical/shared
CAL_TEST_BIN := $(TEST_BIN)/cal
CAL_RIG := $(OBJ)/tests/cal/rig.o $(TEST_SUPPORT)

$(CAL_TEST_BIN)/api: $(call objects,tests/cal/api_main.c $(wildcard tests/cal/*_test.c)) $(CAL_RIG) \
                     | $(CAL_LIBRARIES)
	$(call link_program,$(CAL_LIBS) $(TEST_LIBS))

TESTS += test-cal
.PHONY: test-cal-cpu test-cal-radeon
test-cal: test-cal-cpu test-cal-radeon

test-cal-cpu: $(CAL_TEST_BIN)/api $$(PRODUCTS)
	$(Q)$(ON_CPU) $<

# Two Radeons behind another vendor's card.
CAL_TEST_CARDS := intel,gfx1030,gfx900
test-cal-radeon: $(CAL_TEST_BIN)/api $$(PRODUCTS)
	$(Q)$(call on_sim,$(CAL_TEST_CARDS)) $<
