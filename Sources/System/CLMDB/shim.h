#include <lmdb.h>

// Swift has no way of its own to ask for memory ahead of its use.
static inline void tallybook_prefetch(const void *address) { __builtin_prefetch(address); }
