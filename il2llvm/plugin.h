/* Between the loader and the plug-in, which always come from one build. */
#ifndef IL2LLVM_PLUGIN_H
#define IL2LLVM_PLUGIN_H

#include "backend.h"

typedef int plugin_entry(const struct backend_request *request, struct backend_result *result,
                         struct failure *failure);

/* The plug-in's only export. */
plugin_entry recal_llvm_generate;
#define PLUGIN_ENTRY_NAME "recal_llvm_generate"

#endif
