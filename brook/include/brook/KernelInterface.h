/* What the kernel objects that brcc generates are made of. */
#ifndef BROOK_KERNEL_INTERFACE_H
#define BROOK_KERNEL_INTERFACE_H

#include "Stream.h"

namespace brook
{

/* A kernel is a thread-local object, so this has no constructor. */
struct KernelObject {
    /* Both apply to the next call only. x is first. */

    void domainOffset(uint4 offset)
    {
        memcpy(next_call.offset, &offset.x, sizeof(offset));
    }

    void domainSize(uint4 size)
    {
        memcpy(next_call.size, &size.x, sizeof(size));
        next_call.has_size = 1;
    }

    brook_domain next_call;
};

/* Stands for any struct of this size. */
template <size_t Bytes> struct Struct;

/* `Yes` exists if a parameter of type Wanted takes a Given. */
template <bool> struct OnlyIf {
};
template <> struct OnlyIf<true> {
    typedef int Yes;
};
template <class Wanted, class Given> struct Takes {
};
template <class T> struct Takes<T, T> : OnlyIf<true> {
};
template <size_t Bytes, class Given>
struct Takes<Struct<Bytes>, Given>
    : OnlyIf<sizeof(Given) == Bytes && !__is_base_of(StreamHandle, Given)> {
};

/* The types of parameters. Each converts from what a caller may pass. */

struct Argument {
    Argument(brook_stream *handle, const void *data)
    {
        argument.stream = handle;
        argument.data = data;
    }

    brook_argument argument;
};

template <class T> struct Value : Argument {
    template <class Given>
    Value(const Given &value, typename Takes<T, Given>::Yes = 0) : Argument(0, &value)
    {
    }
};

/* A stream. */
template <class T> struct Elements : Argument {
    template <class Given>
    Elements(const Stream<Given> &typed, typename Takes<T, Given>::Yes = 0)
        : Argument(typed.handle(), 0)
    {
    }

    Elements(const stream &untyped) : Argument(untyped.handle(), 0)
    {
    }
};

/* A stream or a C array. */
template <class T> struct Array : Argument {
    template <class Self>
    Array(const StreamViews<Self> &elements)
        : Argument(Elements<T>(static_cast<const Self &>(elements)))
    {
    }

    Array(const void *array) : Argument(0, array)
    {
    }
};

/* A stream or a variable. */
template <class T> struct Target : Argument {
    template <class Self>
    Target(const StreamViews<Self> &elements)
        : Argument(Elements<T>(static_cast<const Self &>(elements)))
    {
    }

    template <class Given>
    Target(Given &variable, typename Takes<T, Given>::Yes = 0)
        : Argument(0, static_cast<void *>(&variable))
    {
    }
};

} // namespace brook

#endif
