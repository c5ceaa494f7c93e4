# The shader emulator. The preload opens it when the first dispatch runs.

ISA_LIBRARY := $(PRIVATE_LIB)/librecal-sim-isa.so
