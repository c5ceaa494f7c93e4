FLAGS_common := -Icommon
COMMON := $(OBJ)/libcommon.a

$(COMMON): $(call objects,$(call sources,common))
	$(archive)
