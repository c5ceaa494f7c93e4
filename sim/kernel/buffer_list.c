/* The buffers that a submission asks to have resident (amdgpu_bo_list.c). */
#include "kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

static uint32_t handle_at(const struct drm_amdgpu_bo_list_in *in, uint32_t index)
{
    uint32_t handle;
    memcpy(&handle, user_pointer(in->bo_info_ptr + (uint64_t)index * in->bo_info_size),
           sizeof(handle));
    return handle;
}

static int reserve(struct buffer_list *list, uint32_t count)
{
    *list = (struct buffer_list){ .buffers = calloc((size_t)count + 1, sizeof(struct buffer *)) };
    return list->buffers ? 0 : -ENOMEM;
}

static void append(struct buffer_list *list, struct buffer *buffer)
{
    buffer->references++;
    list->buffers[list->count++] = buffer;
}

int buffer_list_read(const struct call *call, const struct drm_amdgpu_bo_list_in *in,
                     struct buffer_list *list)
{
    if (in->bo_number && (!in->bo_info_ptr || in->bo_info_size < sizeof(uint32_t)))
        return REFUSE(call, EFAULT, "the buffer list cannot be read");
    for (uint32_t i = 0; i < in->bo_number; i++) {
        if (!handles_find(&call->file->buffers, handle_at(in, i)))
            return REFUSE(call, ENOENT, "there is no buffer %u to list", handle_at(in, i));
    }
    if (!list)
        return 0;
    int error = reserve(list, in->bo_number);
    for (uint32_t i = 0; !error && i < in->bo_number; i++)
        append(list, handles_find(&call->file->buffers, handle_at(in, i)));
    return error;
}

int buffer_list_copy(const struct buffer_list *list, struct buffer_list *copy)
{
    int error = reserve(copy, list->count);
    for (uint32_t i = 0; !error && i < list->count; i++)
        append(copy, list->buffers[i]);
    return error;
}

void buffer_list_clear(struct buffer_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        buffer_release(list->buffers[i]);
    free(list->buffers);
    *list = (struct buffer_list){ 0 };
}

void buffer_list_destroy(void *list)
{
    buffer_list_clear(list);
    free(list);
}

static int create_list(const struct call *call, const struct drm_amdgpu_bo_list_in *in,
                       uint32_t *handle)
{
    struct buffer_list *list = calloc(1, sizeof(*list));
    if (!list)
        return -ENOMEM;
    int error = buffer_list_read(call, in, list);
    if (!error)
        error = handles_add(&call->file->buffer_lists, list, handle);
    if (error)
        buffer_list_destroy(list);
    return error;
}

static int update_list(const struct call *call, const struct drm_amdgpu_bo_list_in *in,
                       struct buffer_list *list)
{
    struct buffer_list updated;
    int error = buffer_list_read(call, in, &updated);
    if (error)
        return error;
    buffer_list_clear(list);
    *list = updated;
    return 0;
}

int ioctl_bo_list(const struct call *call, void *argument)
{
    union drm_amdgpu_bo_list *request = argument;
    const struct drm_amdgpu_bo_list_in in = request->in;
    memset(request, 0, sizeof(*request));
    if (in.operation == AMDGPU_BO_LIST_OP_CREATE)
        return create_list(call, &in, &request->out.list_handle);
    if (in.operation > AMDGPU_BO_LIST_OP_UPDATE)
        return REFUSE(call, EINVAL, "there is no operation %u", in.operation);

    struct buffer_list *list = handles_find(&call->file->buffer_lists, in.list_handle);
    if (!list)
        return REFUSE(call, ENOENT, "there is no buffer list %u", in.list_handle);
    if (in.operation == AMDGPU_BO_LIST_OP_UPDATE) {
        request->out.list_handle = in.list_handle;
        return update_list(call, &in, list);
    }
    buffer_list_destroy(handles_remove(&call->file->buffer_lists, in.list_handle));
    return 0;
}
