FLAGS_tests/cal := -I$(INCLUDE) -Ical/runtime -Ical/shared
CAL_TEST_BIN := $(TEST_BIN)/cal
CAL_RIG := $(OBJ)/tests/cal/rig.o $(TEST_SUPPORT)
# Both libraries, for linking into a program.
CAL_INSIDES := $(call objects,$(call sources,cal/runtime cal/compiler)) $(CAL_SHARED) $(DRV) \
               $(IL_LOADER) $(IL_FRONT) $(COMMON)

$(CAL_TEST_BIN)/api: $(call objects,tests/cal/api_main.c $(wildcard tests/cal/*_test.c)) $(CAL_RIG)
$(CAL_TEST_BIN)/soak: $(OBJ)/tests/cal/soak.o $(CAL_RIG)
$(CAL_TEST_BIN)/client: $(call objects,tests/cal/client.c tests/cal/tour.c)
$(addprefix $(CAL_TEST_BIN)/,api soak client): | $(CAL_LIBRARIES)
	$(call link_program,$(CAL_LIBS) $(TEST_LIBS))

$(CAL_TEST_BIN)/cache: $(OBJ)/tests/cal/cache.o $(CAL_SHARED) $(COMMON)
$(CAL_TEST_BIN)/opener: $(OBJ)/tests/cal/opener.o
$(addprefix $(CAL_TEST_BIN)/,cache opener):
	$(call link_program,$(TEST_LIBS) -ldl)

# One folder up, where the loader that is linked in finds the plug-in.
CAL_WRAPPED := malloc calloc aligned_alloc realloc reallocarray free
$(TEST_BIN)/cal-allocations: $(call objects,tests/cal/allocations.c tests/cal/tour.c) $(CAL_INSIDES)
	$(call link_program,$(addprefix -Xlinker --wrap=,$(CAL_WRAPPED)) $(DRM_LIBS) $(TEST_LIBS))

CAL_TESTS := $(addprefix test-cal-,cpu radeon cache allocations libraries soak)
.PHONY: $(CAL_TESTS) soak
TESTS += test-cal
test-cal: $(CAL_TESTS)

test-cal-cpu: $(CAL_TEST_BIN)/api $$(PRODUCTS)
	$(Q)$(ON_CPU) $<

# Two Radeons behind another vendor's card.
CAL_TEST_CARDS := intel,gfx1030,gfx900
test-cal-radeon: $(CAL_TEST_BIN)/api $$(PRODUCTS)
	$(Q)$(call on_sim,$(CAL_TEST_CARDS)) $<

test-cal-cache: $(CAL_TEST_BIN)/cache
	$(Q)$(TEST_ENV) $<

test-cal-allocations: $(TEST_BIN)/cal-allocations $$(PRODUCTS)
	$(Q)$(ON_CPU) $<
	$(Q)$(call on_sim,gfx1030) $<

test-cal-libraries: $(addprefix $(CAL_TEST_BIN)/,api client opener) $$(PRODUCTS)
	$(Q)$(TEST_ENV) COMPILE='$(CC) $(SANITIZE_FLAGS)' tests/cal/libraries.sh

# $(call cal_soak,LAUNCHES CYCLES)
cal_soak = $(TEST_ENV) $(if $(SANITIZE),SOAK_SANITIZED=1) RECAL_DEVICE=gpu $(BIN)/recal sim --null \
           -- $(CAL_TEST_BIN)/soak $(1)

test-cal-soak: $(CAL_TEST_BIN)/soak $$(PRODUCTS)
	$(Q)$(call cal_soak,1000000 50)

# Enough launches to take the events through their 32-bit wrap. It takes minutes.
soak: $(CAL_TEST_BIN)/soak $$(PRODUCTS)
	$(Q)$(call cal_soak,4300000000 1000)
