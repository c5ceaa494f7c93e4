# The amdgpu driver, called directly, on virtual Radeons.

FLAGS_tests/drv := -Idrv -Iil2llvm
DRV_TEST := $(TEST_BIN)/drv
DRV_TEST_GROUPS := $(addprefix test-drv-,streams results discovery faults starvation)
# Beside the executed chips, one for each generation or erratum that changes the packets.
DRV_STREAM_CHIPS := gfx600 gfx701 gfx704 gfx802 gfx908 gfx90a gfx942 gfx1013 $(EXECUTED_CHIPS)

DRV_TEST_LINK_tour := $(foreach name,malloc calloc reallocarray free,-Wl,--wrap=$(name))

$(DRV_TEST)-%: $(OBJ)/tests/drv/%.o $(OBJ)/tests/drv/rig.o $(TEST_SUPPORT) $(DRV) $(IL_LOADER) \
               $(COMMON)
	$(call link_program,$(DRV_TEST_LINK_$*) $(DRM_LIBS) $(TEST_LIBS))

$(DRV_TEST)-results $(DRV_TEST)-shuffle: $(OBJ)/tests/drv/adder.o

test-drv-streams: $(DRV_TEST)-streams
test-drv-streams: DRV_TEST_CHIPS = $(DRV_STREAM_CHIPS)
test-drv-results: $(DRV_TEST)-results $(DRV_TEST)-shuffle
test-drv-results: DRV_TEST_CHIPS = $(EXECUTED_CHIPS) gfx802
test-drv-discovery: $(DRV_TEST)-identity $(DRV_TEST)-scenarios
test-drv-faults: $(DRV_TEST)-scenarios
test-drv-starvation: $(DRV_TEST)-tour

.PHONY: $(DRV_TEST_GROUPS)
$(DRV_TEST_GROUPS): test-drv-%: $$(PRODUCTS)
	$(Q)$(TEST_ENV) sh tests/drv/run.sh $* $(DRV_TEST_CHIPS)

test-drv: $(DRV_TEST_GROUPS)
TESTS += test-drv
