/* What compiled kernels call for the unusual cases. They run in the kernel's floating-point mode.
 */
#ifndef DRV_CPU_SERVICES_H
#define DRV_CPU_SERVICES_H

#include "abi_host.h"

extern abi_host_service *const cpu_services[ABI_HOST_SERVICE_COUNT];

/* One channel of fewer than 32 bits, to and from the word that a kernel sees. */
uint32_t cpu_decode_channel(enum format_channel channel, uint32_t stored);
uint32_t cpu_encode_channel(enum format_channel channel, uint32_t word);

/* Fused multiply-add, for processors that have no such instruction. */
float cpu_fma_f32(float a, float b, float c);
double cpu_fma_f64(double a, double b, double c);

#endif
