/* Finds the plug-in in the tree that holds this code, wherever that tree has been put. */
#include "plugin.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    IDENTITY_SIZE = 256
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char plugin_path[PATH_MAX]; /* Empty if there is none. */
static char identity[IDENTITY_SIZE];
static plugin_entry *entry;

/* The shared object or the executable that this file is linked into. */
static bool find_own_file(char path[PATH_MAX])
{
    Dl_info info;
    struct link_map *map = NULL;
    if (!dladdr1(&entry, &info, (void **)&map, RTLD_DL_LINKMAP) || !map)
        return false;
    return realpath(map->l_name[0] ? map->l_name : "/proc/self/exe", path) != NULL;
}

/* Runs when we are loaded, since the name that we were loaded by may be relative. */
__attribute__((constructor)) static void find_plugin(void)
{
    static const char *const folders[] = { "recal", "../lib/recal" };
    int saved_errno = errno;
    char own[PATH_MAX];
    const char *slash = find_own_file(own) ? strrchr(own, '/') : NULL;

    for (size_t i = 0; slash && i < ARRAY_LEN(folders); i++) {
        int length = snprintf(plugin_path, sizeof(plugin_path), "%.*s/%s/librecal-llvm.so",
                              (int)(slash - own), own, folders[i]);
        if (length < PATH_MAX && access(plugin_path, R_OK) == 0)
            break;
        plugin_path[0] = '\0';
    }
    errno = saved_errno;
}

static int load_plugin(struct failure *failure)
{
    if (!plugin_path[0])
        return FAIL(failure, -ENOENT,
                    "the code generator, recal/librecal-llvm.so, is missing from the folder of "
                    "recal's libraries; install recal again");

    /* It stays for good: LLVM keeps a pointer to its fatal-error handler. */
    void *plugin = dlopen(plugin_path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!plugin)
        return FAIL(failure, -ENOENT, "the code generator cannot be loaded: %s", dlerror());

    entry = (plugin_entry *)dlsym(plugin, PLUGIN_ENTRY_NAME);
    dlclose(plugin);
    if (!entry)
        return FAIL(failure, -ENOENT, "%.900s is not recal's code generator", plugin_path);
    return 0;
}

int backend_generate(const struct backend_request *request, struct backend_result *result,
                     struct failure *failure)
{
    *result = (struct backend_result){ 0 };

    pthread_mutex_lock(&mutex);
    int error = entry ? 0 : load_plugin(failure);
    pthread_mutex_unlock(&mutex);
    return error ? error : entry(request, result, failure);
}

/* An upgrade of either file changes its size or its time. */
static void describe_files(void)
{
    struct stat plugin;
    struct stat llvm = { 0 };
    if (stat(plugin_path, &plugin) != 0)
        return;
    if (stat(LLVM_LIBRARY_PATH, &llvm) != 0)
        llvm.st_size = -1;

    snprintf(identity, sizeof(identity), "recal %s %lld %lld.%09ld, LLVM %lld %lld", RECAL_VERSION,
             (long long)plugin.st_size, (long long)plugin.st_mtim.tv_sec, plugin.st_mtim.tv_nsec,
             (long long)llvm.st_size, (long long)llvm.st_mtim.tv_sec);
}

const char *backend_identity(void)
{
    pthread_mutex_lock(&mutex);
    if (!identity[0])
        describe_files();
    const char *text = identity[0] ? identity : NULL;
    pthread_mutex_unlock(&mutex);
    return text;
}
