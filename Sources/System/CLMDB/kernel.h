// The calls of Linux that Swift's Glibc module lacks.
#ifdef __linux__
#include <fcntl.h>
#include <features.h>
#include <linux/capability.h>
#include <linux/stat.h>
#include <malloc.h>
#include <stdbool.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

// Makes this thread, and no other, use files as this user. It may still pass through any folder that it could.
static inline bool tallybook_use_files_as(uid_t user, gid_t group) {
  setfsgid(group);
  setfsuid(user);
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3] = {{0}};
  if (syscall(SYS_capget, &header, rights) == 0) {
    rights[0].effective |= rights[0].permitted & 1u << CAP_DAC_READ_SEARCH;
    syscall(SYS_capset, &header, rights);
  }
  return (uid_t)setfsuid(-1) == user;
}

struct tallybook_origin {
  unsigned major, minor;
  unsigned long long inode;
  // In nanoseconds, or 0 if the file system does not keep it.
  unsigned long long birth;
  // An id that no other mount of this boot has, or 0 before Linux 6.8.
  unsigned long long mount;
};

static inline bool tallybook_find_origin(int file, struct tallybook_origin *origin) {
  const unsigned empty_path = 0x1000, unique_mount = 0x4000;
  struct statx status = {0};
  if (syscall(SYS_statx, file, "", empty_path, STATX_INO | STATX_BTIME | unique_mount, &status) != 0) return false;
  *origin = (struct tallybook_origin){status.stx_dev_major, status.stx_dev_minor, status.stx_ino, 0, 0};
  if (status.stx_mask & STATX_BTIME) origin->birth = status.stx_btime.tv_sec * 1000000000ull + status.stx_btime.tv_nsec;
  if (status.stx_mask & unique_mount) origin->mount = status.stx_mnt_id;
  return true;
}

// Makes a file in a folder, without a name. The flag O_TMPFILE is spelled so only with _GNU_SOURCE.
static inline int tallybook_open_unnamed(const char *folder) {
  return open(folder, __O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
}

// glibc otherwise reserves 64 MiB of address space for each thread that allocates.
static inline void tallybook_share_one_heap(void) {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
#endif
}
#endif
