BROOK_SUITES := $(addprefix $(TEST_BIN)/brook/,language intrinsics runtime)

# The host code only feeds kernels, and g++ takes three times as long to optimise it.
FLAGS_tests/brook := -O0 -I$(INCLUDE)

$(BROOK_SUITES): $(TEST_BIN)/brook/%: $(OBJ)/tests/brook/%.br.o $(TEST_SUPPORT) $(LIB)/libbrook.so
	$(call link_program,$(BROOK_LIBS) $(TEST_LIBS))

TESTS += test-brook
.PHONY: test-brook-cpu test-brook-radeon test-brook-brcc
test-brook: test-brook-cpu test-brook-radeon test-brook-brcc

test-brook-cpu: $(BROOK_SUITES) $$(PRODUCTS)
	$(Q)set -e; for suite in $(BROOK_SUITES); do \
	    $(ON_CPU) BRT_RUNTIME=cpu EXPECTED_DEVICE=0 $$suite; done

# On the second of two cards, which BRT_ADAPTER picks.
test-brook-radeon: $(BROOK_SUITES) $$(PRODUCTS)
	$(Q)set -e; for suite in $(BROOK_SUITES); do \
	    BRT_RUNTIME=cal BRT_ADAPTER=1 EXPECTED_DEVICE=1 \
	    $(call on_sim,gfx900$(BROOK_COMMA)gfx1030) $$suite; done
BROOK_COMMA := ,

test-brook-brcc: $$(PRODUCTS)
	$(Q)$(ON_CPU) CXX='$(CXX)' CXXFLAGS='$(SANITIZE_FLAGS)' bash tests/brook/brcc.sh
