/* Opens one library alone, again and again, as BOINC does: opener LIBRARY FUNCTION ROUNDS. */
#include <cal.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef CALresult (*version_function)(CALuint *, CALuint *, CALuint *);

int main(int argc, char **argv)
{
    CALuint version[3] = { 0 };
    if (argc != 4)
        return 2;

    for (long round = strtol(argv[3], NULL, 10); round > 0; round--) {
        void *library = dlopen(argv[1], RTLD_NOW);
        version_function get_version = library ? (version_function)dlsym(library, argv[2]) : NULL;
        if (!get_version || get_version(&version[0], &version[1], &version[2]) ||
            dlclose(library)) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
    }
    printf("%u.%u.%u\n", version[0], version[1], version[2]);
    return 0;
}
