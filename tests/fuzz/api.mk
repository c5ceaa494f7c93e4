FUZZERS += api
FLAGS_tests/fuzz/api.c := -Ical/include -Ical/runtime
$(FUZZ_BIN)/api: $$(CAL_INSIDES) | $(IL_PLUGIN)
FUZZ_LIBS_api := $(DRM_LIBS) -rdynamic
FUZZ_RUN_api = $(ON_CPU) RECAL_CPU_THREADS=2
FUZZ_OPTIONS_api := -max_len=1024 -len_control=0
