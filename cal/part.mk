FLAGS_cal := -Icommon -Iil2llvm -Idrv -Ical/include -Ical/shared

# Programs spell the headers <cal.h>, <CAL/cal.h> and <cal/cal.h>.
CAL_HEADER_NAMES := $(notdir $(wildcard cal/include/*.h))
CAL_HEADERS := $(foreach folder,$(INCLUDE) $(INCLUDE)/CAL $(INCLUDE)/cal, \
                   $(addprefix $(folder)/,$(CAL_HEADER_NAMES)))
GENERATED += $(CAL_HEADERS)
PRODUCTS += $(CAL_HEADERS)

$(CAL_HEADERS): cal/include/$$(@F)
	@mkdir -p $(@D) && cp $< $@
