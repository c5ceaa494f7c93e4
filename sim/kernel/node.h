/* An open DRM node: what the libc hooks need of the virtual kernel. */
#ifndef SIM_KERNEL_NODE_H
#define SIM_KERNEL_NODE_H

#include <stdint.h>

struct drm_file;

/* `minor` is that of a card or render node of the session. NULL if memory is short. */
struct drm_file *node_open(uint32_t minor);
uint32_t node_minor(const struct drm_file *file);

/* One reference for each file descriptor. The last release waits for the file's jobs. */
void node_retain(struct drm_file *file);
void node_release(struct drm_file *file);

/* Both return 0 or a negative errno. `fd` is a memfd, which holds the file's buffers. */
int node_ioctl(struct drm_file *file, int fd, unsigned long request, void *argument);
/* Turns an offset from GEM_MMAP into one in the memfd. */
int node_mmap(struct drm_file *file, uint64_t *offset, uint64_t size);

/* Lets every queued job finish. For the end of the process. */
void node_finish_jobs(void);

/* From the hooks: maps part of the memfd itself. Fails as mmap does. */
void *node_map_memfd(int fd, uint64_t offset, uint64_t size);

#endif
