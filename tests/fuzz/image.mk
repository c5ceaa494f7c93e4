FUZZERS += image
FLAGS_tests/fuzz/image.c := -Ical/include -Ical/shared
$(FUZZ_BIN)/image: $(CAL_SHARED) $(IL_FRONT) $(COMMON)
FUZZ_OPTIONS_image := -max_len=2048
