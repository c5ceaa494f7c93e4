# A second witness: Mesa's OpenCL (Clover on radeonsi), with piglit's and CLBlast's tests.
# `make setup` installs what these goals need when it is given one of them.

PIGLIT := $(BUILD)/piglit
PIGLIT_CHIPS := gfx803 gfx900 gfx908 gfx90a
CLBLAST_ROUTINES := axpy dot nrm2 amax gemv ger gemm gemm-inlined
# Mesa draws notes, so these are the tests that are not pedantic.
WITNESS_ENV := $(TEST_ENV) RECAL_SIM_PEDANTIC=0 PIGLIT_ROOT=$(abspath $(PIGLIT))

# Installed, piglit takes 2 GB, nearly all of it for OpenGL.
$(PIGLIT)/unpacked:
	$(call say,APT)
	@rm -rf $(@D) && mkdir -p $(@D)
	$(Q)cd $(@D) && apt-get -qq -o APT::Sandbox::User=root download piglit
	$(Q)dpkg-deb --fsys-tarfile $(@D)/piglit_*.deb | tar -x -C $(@D) --strip-components=5 --wildcards \
	    '*/bin/cl-program-tester' '*/lib/libpiglitutil*' '*/tests/cl/program/*' '*/generated_tests/cl/*'
	@mv $(@D)/piglit_*.deb $@

PIGLIT_TESTS := $(addprefix test-sim-opencl-piglit-,$(PIGLIT_CHIPS))
PIGLIT_SAMPLES := $(addprefix test-sim-opencl-sample-,$(PIGLIT_CHIPS))
CLBLAST_TESTS := $(addprefix test-sim-opencl-clblast-,$(CLBLAST_ROUTINES))

.PHONY: test-sim-opencl test-sim-opencl-sample $(PIGLIT_TESTS) $(PIGLIT_SAMPLES) $(CLBLAST_TESTS)
test-sim-opencl: $(PIGLIT_TESTS) $(CLBLAST_TESTS)
test-sim-opencl-sample: $(PIGLIT_SAMPLES) test-sim-opencl-clblast-axpy

$(PIGLIT_TESTS): test-sim-opencl-piglit-%: $(PIGLIT)/unpacked $$(PRODUCTS)
	$(Q)$(WITNESS_ENV) bash tests/sim/opencl/piglit_test.sh $* 1

$(PIGLIT_SAMPLES): test-sim-opencl-sample-%: $(PIGLIT)/unpacked $$(PRODUCTS)
	$(Q)$(WITNESS_ENV) bash tests/sim/opencl/piglit_test.sh $* 29

$(CLBLAST_TESTS): test-sim-opencl-clblast-%: $$(PRODUCTS)
	$(Q)$(WITNESS_ENV) bash tests/sim/opencl/clblast_test.sh gfx900 $*
