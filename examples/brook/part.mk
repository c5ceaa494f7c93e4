BROOK_EXAMPLES := $(patsubst %.br,$(BUILD)/%,$(wildcard examples/brook/*.br))
PRODUCTS += $(BROOK_EXAMPLES)

$(BROOK_EXAMPLES): $(BUILD)/%: $(OBJ)/%.br.o $(LIB)/libbrook.so
	$(call link_program,$(BROOK_LIBS))
