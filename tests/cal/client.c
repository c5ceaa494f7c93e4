/* A whole program for the shell tests. It says how it went, and whether LLVM was loaded. */
#include "tour.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

static int is_llvm(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strstr(library->dlpi_name, "libLLVM") != NULL;
}

int main(void)
{
    static const char *const words[] = {
        [TOUR_RIGHT] = "right",
        [TOUR_REFUSED] = "refused",
        [TOUR_WRONG] = "wrong",
    };
    enum tour_outcome outcome = tour();

    printf("%s, %s LLVM\n", words[outcome], dl_iterate_phdr(is_llvm, NULL) ? "with" : "without");
    return outcome == TOUR_WRONG;
}
