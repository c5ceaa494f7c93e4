FLAGS_examples := -I$(INCLUDE)
C_EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
PRODUCTS += $(C_EXAMPLES)

$(C_EXAMPLES): $(BUILD)/examples/%: $(OBJ)/examples/%.o $(CAL_LIBRARIES)
	$(call link_program,$(CAL_LIBS))

.PHONY: run

# A Radeon that is there but will not open must show its error, so only "none" goes to the sim.
run: $$(PRODUCTS)
	@if $(BIN)/recal info | grep -q '^No Radeon'; then \
	    echo 'No Radeon here, so this runs on the virtual one.'; \
	    RECAL_DEVICE=gpu $(BIN)/recal sim -- $(BUILD)/examples/matmul; \
	else \
	    echo 'This runs on the Radeon in this machine.'; \
	    RECAL_DEVICE=gpu $(BUILD)/examples/matmul; \
	fi

include $(wildcard examples/*/part.mk)
