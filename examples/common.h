/* What the examples share: error checks, and the steps from IL text to a loaded kernel. */
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <cal.h>
#include <calcl.h>

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, calGetErrorString)
#define CHECK_COMPILER(call) check(call, #call, calclGetErrorString)

static inline void check(CALresult result, const char *call, const CALchar *(*explain)(void))
{
    if (result != CAL_RESULT_OK) {
        (void)fprintf(stderr, "%s\n  failed: %s\n", call, explain());
        exit(EXIT_FAILURE);
    }
}

static inline CALmodule load_module(CALcontext context, const char *il)
{
    CALdeviceinfo info;
    CALobject object;
    CALimage image;
    CALmodule module;

    CHECK(calDeviceGetInfo(&info, 0));
    CHECK_COMPILER(calclCompile(&object, CAL_LANGUAGE_IL, il, info.target));
    CHECK_COMPILER(calclLink(&image, &object, 1));
    CHECK(calModuleLoad(&module, context, image));
    CHECK_COMPILER(calclFreeImage(image));
    CHECK_COMPILER(calclFreeObject(object));
    return module;
}

static inline void bind_resource(CALcontext context, CALmodule module, const char *slot,
                                 CALresource resource)
{
    CALname name;
    CALmem memory;

    CHECK(calModuleGetName(&name, context, module, slot));
    CHECK(calCtxGetMem(&memory, context, resource));
    CHECK(calCtxSetMem(context, name, memory));
}

#endif
