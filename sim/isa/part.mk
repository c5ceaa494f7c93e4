# The shader emulator. The preload opens it when the first dispatch runs.

ISA_LIBRARY := $(PRIVATE_LIB)/librecal-sim-isa.so
ISA_OBJECTS := $(call objects,$(call sources,sim/isa))
PRODUCTS += $(ISA_LIBRARY)

# These let the loops over a wave's lanes become SIMD code. None of them changes a result.
FLAGS_sim/isa := $(LLVM_FLAGS) -fopenmp-simd -fno-math-errno -fno-trapping-math -Wno-pass-failed
# Instrumented loops stay scalar, so under a sanitizer these would only lengthen the build.
FLAGS_sim/isa += $(if $(SANITIZE),,-funroll-loops -DISA_WIDE_CLONES)

$(ISA_LIBRARY): $(ISA_OBJECTS)
	$(call link_library,$(LLVM_LIBS) -lm)
