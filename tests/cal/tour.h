#ifndef TESTS_CAL_TOUR_H
#define TESTS_CAL_TOUR_H

enum tour_outcome {
    TOUR_RIGHT,
    TOUR_REFUSED, /* A call failed, and said why. */
    TOUR_WRONG,   /* Every call succeeded and the answer is wrong, or one failed without a word. */
};

/* A whole program, from calInit to calShutdown, that uses every kind of object. */
enum tour_outcome tour(void);

#endif
