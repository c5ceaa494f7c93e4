/* The host's side of the kernel language's vectors: packed components, and no arithmetic. */
#ifndef BROOK_VECTOR_DATA_TYPE_H
#define BROOK_VECTOR_DATA_TYPE_H

/* Programs count on these coming along. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
// clang-format off
#define BROOK_AS_POINTER(T) \
    operator T *() { return &x; } \
    operator const T *() const { return &x; }

#define BROOK_VECTOR2(T) \
    struct T##2 { \
        T x, y; \
        T##2(T x_ = 0, T y_ = 0) : x(x_), y(y_) {} \
        BROOK_AS_POINTER(T) \
    }

#define BROOK_VECTORS(T) \
    BROOK_VECTOR2(T); \
    struct T##3 { \
        T x, y, z; \
        T##3(T x_ = 0, T y_ = 0, T z_ = 0) : x(x_), y(y_), z(z_) {} \
        BROOK_AS_POINTER(T) \
    }; \
    struct T##4 { \
        T x, y, z, w; \
        T##4(T x_ = 0, T y_ = 0, T z_ = 0, T w_ = 0) : x(x_), y(y_), z(z_), w(w_) {} \
        BROOK_AS_POINTER(T) \
    }
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

BROOK_VECTORS(char);
BROOK_VECTORS(uchar);
BROOK_VECTORS(short);
BROOK_VECTORS(ushort);
BROOK_VECTORS(int);
BROOK_VECTORS(uint);
BROOK_VECTORS(float);
BROOK_VECTOR2(double);

#undef BROOK_VECTORS
#undef BROOK_VECTOR2
#undef BROOK_AS_POINTER

#endif
