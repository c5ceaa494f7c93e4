#include "chip.h"

#include "util.h"

const struct chip chips[] = {
    { "gfx600", CHIP_GFX6 },     { "gfx601", CHIP_GFX6 },     { "gfx602", CHIP_GFX6 },
    { "gfx700", CHIP_GFX7 },     { "gfx701", CHIP_GFX7 },     { "gfx703", CHIP_GFX7 },
    { "gfx704", CHIP_GFX7 },     { "gfx801", CHIP_GFX8 },     { "gfx802", CHIP_GFX8 },
    { "gfx803", CHIP_GFX8 },     { "gfx810", CHIP_GFX8 },     { "gfx900", CHIP_GFX9 },
    { "gfx902", CHIP_GFX9 },     { "gfx904", CHIP_GFX9 },     { "gfx906", CHIP_GFX9 },
    { "gfx908", CHIP_GFX9 },     { "gfx909", CHIP_GFX9 },     { "gfx90c", CHIP_GFX9 },
    { "gfx90a", CHIP_GFX90A },   { "gfx942", CHIP_GFX90A },   { "gfx1010", CHIP_GFX10 },
    { "gfx1011", CHIP_GFX10 },   { "gfx1012", CHIP_GFX10 },   { "gfx1013", CHIP_GFX10 },
    { "gfx1030", CHIP_GFX10_3 }, { "gfx1031", CHIP_GFX10_3 }, { "gfx1032", CHIP_GFX10_3 },
    { "gfx1033", CHIP_GFX10_3 }, { "gfx1034", CHIP_GFX10_3 }, { "gfx1035", CHIP_GFX10_3 },
    { "gfx1036", CHIP_GFX10_3 }, { "gfx1100", CHIP_GFX11 },   { "gfx1101", CHIP_GFX11 },
    { "gfx1102", CHIP_GFX11 },   { "gfx1103", CHIP_GFX11 },   { "gfx1150", CHIP_GFX11 },
    { "gfx1151", CHIP_GFX11 },   { "gfx1152", CHIP_GFX11 },   { "gfx1153", CHIP_GFX11 },
    { "gfx1200", CHIP_GFX12 },   { "gfx1201", CHIP_GFX12 },
};

const size_t chip_count = ARRAY_LEN(chips);

const struct chip *chip_find(const char *name)
{
    for (size_t i = 0; i < chip_count; i++) {
        if (strcmp(chips[i].name, name) == 0)
            return &chips[i];
    }
    return NULL;
}
