/* A kernel that its author meant to copy a vector. ADDRESS is what it loads from. */
#ifndef TESTS_CAL_CASES_H
#define TESTS_CAL_CASES_H

#define VECTOR_COPY_KERNEL(address)                                                                     \
    "il_cs_2_0\n"                                                                                       \
    "dcl_num_thread_per_group 10\n"                                                                     \
    "dcl_resource_id(0)_type(unknown,unnorm)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)\n" \
    "load_resource(0) r0, " address "\n"                                                                \
    "mov g[vAbsTidFlat.x], r0\n"                                                                        \
    "end\n"

#endif
