#include <lmdb.h>

// LMDB 1.0 has another file format, as have its previews, which call themselves 0.9.90.
// Before 0.9.34, a commit on macOS does not ask the drive to write its pages before its header.
#ifdef __APPLE__
#define TALLYBOOK_OLDEST_LMDB 34
#else
#define TALLYBOOK_OLDEST_LMDB 24
#endif
#define TALLYBOOK_NEWEST_LMDB 89

#if MDB_VERSION_MAJOR != 0 || MDB_VERSION_MINOR != 9 || MDB_VERSION_PATCH < TALLYBOOK_OLDEST_LMDB || \
    MDB_VERSION_PATCH > TALLYBOOK_NEWEST_LMDB
#error "Tallybook needs LMDB 0.9: 0.9.24 or later, and on macOS 0.9.34 or later. LMDB 1.0 cannot read its stores."
#endif

// Swift has no way of its own to ask for memory ahead of its use.
static inline void tallybook_prefetch(const void *address) { __builtin_prefetch(address); }
