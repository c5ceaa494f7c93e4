FLAGS_il2llvm := -Icommon -Iil2llvm
FLAGS_il2llvm/llvm := $(LLVM_FLAGS)
LLVM_LIBRARY := $(shell $(LLVM_CONFIG) --link-shared --libfiles 2>/dev/null)
FLAGS_il2llvm/loader := -DLLVM_LIBRARY_PATH='"$(LLVM_LIBRARY)"'

# Three layers: the parser, the code that loads the plug-in, and the plug-in itself.
IL_FRONT := $(OBJ)/libilfront.a
IL_LOADER := $(OBJ)/libilloader.a
IL_PLUGIN := $(PRIVATE_LIB)/librecal-llvm.so

$(IL_FRONT): $(call objects,$(call sources,il2llvm/front))
	$(archive)

$(IL_LOADER): $(call objects,$(call sources,il2llvm/loader))
	$(archive)

$(IL_PLUGIN): $(call objects,$(call sources,il2llvm/scalar il2llvm/lower il2llvm/llvm)) \
              $(IL_FRONT) $(COMMON)
	$(call link_library,$(LLVM_LIBS) -lm)

PRODUCTS += $(IL_PLUGIN)
