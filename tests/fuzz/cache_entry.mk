FUZZERS += cache_entry
FLAGS_tests/fuzz/cache_entry.c := -Ical/include -Ical/shared
$(FUZZ_BIN)/cache_entry: $(CAL_SHARED) $(IL_FRONT) $(COMMON)
FUZZ_OPTIONS_cache_entry := -max_len=2048
