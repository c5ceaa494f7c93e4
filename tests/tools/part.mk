TESTS += test-tools test-examples test-install

test-tools: $$(PRODUCTS)
	$(TEST_ENV) bash tests/tools/commands.sh

test-examples: $$(PRODUCTS)
	$(Q)set -e; for example in $(C_EXAMPLES); do \
	    $(ON_CPU) $$example; \
	    $(call on_sim,gfx1030) $$example; \
	done

# Programs that are not built with a sanitizer cannot load libraries that are.
test-install: $$(PRODUCTS)
	$(if $(SANITIZE),,+$(TEST_ENV) MAKE='$(MAKE)' bash tests/tools/install.sh)
