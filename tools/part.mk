FLAGS_tools := -Icommon -Iil2llvm -Idrv -Itools -I$(INCLUDE)
TOOL_LIBS := -Wl,-rpath,'$$ORIGIN/../lib' -ljansson -lpng -lm

$(BIN)/recal: $(call objects,$(call sources,tools)) $(IL_LOADER) $(IL_FRONT) $(DRV) $(COMMON) \
              $(filter $(CAL_LIBRARIES),$(PRODUCTS))
	$(call link_program,$(filter %.so,$^) $(TOOL_LIBS) $(DRM_LIBS))

PRODUCTS += $(BIN)/recal
