/* ThreadSanitizer cannot see what a real GPU does to memory, and must not see this one either. */
#ifndef SIM_CP_UNSEEN_H
#define SIM_CP_UNSEEN_H

/* Only its run-time library defines these. Despite their names they cover writes too. */
void AnnotateIgnoreReadsBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreReadsEnd(const char *file, int line) __attribute__((weak));

static inline void begin_unseen(void)
{
    if (AnnotateIgnoreReadsBegin)
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
}

static inline void end_unseen(void)
{
    if (AnnotateIgnoreReadsEnd)
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}

#endif
