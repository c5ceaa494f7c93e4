FLAGS_drv := -Icommon -Idrv
FLAGS_drv/amdgpu := $(DRM_FLAGS)
DRV := $(OBJ)/libdrv.a

$(DRV): $(call objects,$(call sources,drv))
	$(archive)
