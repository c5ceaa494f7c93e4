/* Arrays that grow. A zeroed list is empty; free(list.items) releases one. */
#ifndef IL2LLVM_SCALAR_LIST_H
#define IL2LLVM_SCALAR_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIST_OF(type)      \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/* `items` is the address of the array's pointer. On failure nothing changes. */
bool list_grow(void *items, uint32_t *capacity, size_t item_size);

/* Makes room for one more item; false if memory is short. */
#define LIST_RESERVE(list)               \
    ((list)->count < (list)->capacity || \
     list_grow(&(list)->items, &(list)->capacity, sizeof(*(list)->items)))

/* Sets *failed if memory is short. */
#define LIST_PUSH(list, item, failed)                                     \
    (LIST_RESERVE(list) ? (void)((list)->items[(list)->count++] = (item)) \
                        : (void)(*(failed) = true))

#endif
