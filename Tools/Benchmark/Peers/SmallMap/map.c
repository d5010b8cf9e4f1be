// Preloaded under valgrind, which has no room for LMDB's maps at their usual size.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <lmdb.h>

int mdb_env_set_mapsize(MDB_env *environment, size_t wanted) {
  const size_t room = 1u << 30;
  __typeof__(mdb_env_set_mapsize) *real = dlsym(RTLD_NEXT, __func__);
  return real(environment, wanted > room ? room : wanted);
}
