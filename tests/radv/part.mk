# Calibration: unmodified RADV on each virtual chip, with both of its compilers.
#
# Debian 12's RADV does not know gfx12. To test that too, name the root of an unpacked Mesa 25 or
# later: make test-radv NEWER_RADV=DIR (or /, if the installed one is new enough).

RADV_TEST := $(TEST_BIN)/radv_test
RADV_SHADERS := $(patsubst tests/radv/shaders/%.comp,$(TEST_BIN)/radv-shaders/%.spv, \
                           $(wildcard tests/radv/shaders/*.comp))

$(RADV_TEST): $(call objects,$(addprefix tests/radv/,radv_test.c texels.c vulkan.c)) $(TEST_SUPPORT)
	$(call link_program,-lvulkan $(TEST_LIBS))

$(TEST_BIN)/radv-shaders/%.spv: tests/radv/shaders/%.comp tests/radv/shaders/common.glsl
	$(call say,GLSL)
	@mkdir -p $(@D)
	$(Q)glslangValidator --quiet -V -o $@ $<

test-radv: $(RADV_TEST) $(RADV_SHADERS) $$(PRODUCTS)
	$(Q)$(TEST_ENV) NEWER_RADV=$(NEWER_RADV) sh tests/radv/calibrate.sh $(EXECUTED_CHIPS)
	$(Q)$(TEST_ENV) NEWER_RADV=$(NEWER_RADV) sh tests/radv/compare.sh $(EXECUTED_CHIPS)

TESTS += test-radv
