# Brook+ stands on the public CAL headers alone.
FLAGS_brook := -I$(INCLUDE)
FLAGS_brook/compiler := -I$(OBJ)/brook
FLAGS_brook/brcc := -Ibrook/compiler

BRCC := $(BIN)/brcc
BRCC_PASSES := $(OBJ)/libbrcc.a
BROOK_HEADERS := $(patsubst brook/include/%,$(INCLUDE)/%,$(wildcard brook/include/brook/*))

GENERATED += $(BROOK_HEADERS) $(OBJ)/brook/library.inc
PRODUCTS += $(BRCC) $(BROOK_HEADERS)

$(BROOK_HEADERS): $(INCLUDE)/%: brook/include/%
	@mkdir -p $(@D) && cp $< $@

$(OBJ)/brook/library.inc: brook/compiler/library.br
	@mkdir -p $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(BRCC_PASSES): $(call objects,$(call sources,brook/compiler))
	$(archive)

$(BRCC): $(call objects,$(call sources,brook/brcc)) $(BRCC_PASSES)
	$(link_program)
