// Preloaded into tally, this stands in for the machine below it. It sees every operation that changes or flushes
// something under one folder, and can record it, fail it, or end the process there. The environment says how:
//
//   RIG_ROOT     the folder
//   RIG_JOURNAL  a file that gets each operation, and what the process prints
//   RIG_SILENT   if set, the journal does not get what the process prints
//   RIG_FAULT    what happens at operation number RIG_AT:
//                  kill-before, kill-after
//                  once   that operation fails with EIO
//                  dead   operations fail with EIO for as long as the file RIG_FLAG exists, which that operation makes
//                  full   likewise with ENOSPC, but only those that need room
//   RIG_BOOT     the id of this boot
//   RIG_CLOCK    a file with the seconds by which the clock is off
//   RIG_PLANT    a defect that a rig must notice: no-flushes, hidden-errors or no-tombstones
//
// Flushes are recorded and not carried out, since the only power cuts are those made from the journal.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// Held through each operation, so that the journal has them in the order in which they happened.
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
// The journal, locked through each operation against other processes that share it.
static int locked_journal = -1;
static long operations;

// A process may exit while another of its threads writes. Waiting for that operation keeps its journal entry whole.
__attribute__((destructor)) static void finish_operation(void) { pthread_mutex_lock(&turn); }

static bool is_set(const char *name, const char *value) {
  return getenv(name) && strcmp(getenv(name), value) == 0;
}

static int open_plainly(const char *path, int flags, int mode) {
  return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

static bool exists(const char *path) { return lstat(path, &(struct stat){0}) == 0; }

static bool is_watched(const char *path) {
  const char *root = getenv("RIG_ROOT");
  return root && strncmp(path, root, strlen(root)) == 0 && strchr("/", path[strlen(root)]);
}

// Finds the path of an open file, and tells whether it is watched.
static bool locate(int file, char path[PATH_MAX]) {
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = 0;
  return is_watched(path);
}

static int open_journal(void) {
  return open_plainly(getenv("RIG_JOURNAL"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

// An entry is a line of four fields, then the data.
static void record(const char *kind, const char *path, long offset, const void *data, size_t size) {
  if (!getenv("RIG_JOURNAL")) return;
  char line[PATH_MAX + 80];
  int length = snprintf(line, sizeof line, "%s\t%s\t%ld\t%zu\n", kind, path, offset, size);
  int journal = open_journal();
  struct iovec parts[] = {{line, length}, {(void *)data, size}};
  if (syscall(SYS_writev, journal, parts, 2) != (long)(length + size)) abort();
  close(journal);
}

static bool is_chosen(void) { return getenv("RIG_AT") && operations == atol(getenv("RIG_AT")); }

// Starts an operation, and gives the error with which it is to fail, or 0.
static int begin(bool needs_room) {
  pthread_mutex_lock(&turn);
  locked_journal = getenv("RIG_JOURNAL") ? open_journal() : -1;
  while (locked_journal >= 0 && flock(locked_journal, LOCK_EX) < 0 && errno == EINTR) continue;
  operations++;
  const char *flag = getenv("RIG_FLAG");
  if (is_chosen() && is_set("RIG_FAULT", "kill-before")) raise(SIGKILL);
  if (is_chosen() && flag) close(open_plainly(flag, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (is_set("RIG_FAULT", "once")) return is_chosen() ? EIO : 0;
  if (!flag || !exists(flag)) return 0;
  return is_set("RIG_FAULT", "dead") ? EIO : is_set("RIG_FAULT", "full") && needs_room ? ENOSPC : 0;
}

// The same for an open file. Its path is found again, since the operation before may have moved or removed it.
static int begin_on(int file, char path[PATH_MAX], bool needs_room) {
  int error = begin(needs_room);
  locate(file, path);
  return error;
}

static long end(long result, int error) {
  if (is_chosen() && is_set("RIG_FAULT", "kill-after")) raise(SIGKILL);
  if (locked_journal >= 0) close(locked_journal);
  pthread_mutex_unlock(&turn);
  if (error) errno = error;
  return error ? -1 : result;
}

// An operation that is one system call. `text` is its second path, if it has one.
#define OPERATION(kind, path, offset, text, needs_room, call)       \
  ({                                                           \
    int error = begin(needs_room);                             \
    long result = error ? -1 : (call);                         \
    if (!error && result < 0) error = errno;                   \
    if (!error) record(kind, path, offset, text, strlen(text)); \
    end(result, error);                                        \
  })

static ssize_t write_watched(int file, char path[PATH_MAX], const void *data, size_t size, off_t offset) {
  struct stat status;
  fstat(file, &status);
  bool is_flushed = (fcntl(file, F_GETFL) & O_DSYNC) && !is_set("RIG_PLANT", "no-flushes");
  int error = begin_on(file, path, offset + (off_t)size > status.st_size);
  bool is_tombstone = size == 128 && *(const char *)data == 'X';
  if (error ? is_set("RIG_PLANT", "hidden-errors") : is_tombstone && is_set("RIG_PLANT", "no-tombstones"))
    return end(size, 0);
  // A full disk takes what fits. A flushed write that fails has still changed what the file reads as.
  if (error == ENOSPC && offset < status.st_size) size = status.st_size - offset, error = 0;
  if (error && !(is_flushed && error == EIO)) return end(-1, error);
  if (syscall(SYS_pwrite64, file, data, size, offset) != (long)size) abort();
  record(error ? "failed-write" : is_flushed ? "flushed-write" : "write", path, offset, data, size);
  return end(size, error);
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
  char path[PATH_MAX];
  return locate(file, path) ? write_watched(file, path, data, size, offset)
                            : syscall(SYS_pwrite64, file, data, size, offset);
}

ssize_t write(int file, const void *data, size_t size) {
  char path[PATH_MAX];
  if (file == STDOUT_FILENO && !getenv("RIG_SILENT")) {
    pthread_mutex_lock(&turn);
    record("print", "", 0, data, size);
    pthread_mutex_unlock(&turn);
  }
  if (file <= STDERR_FILENO || !locate(file, path)) return syscall(SYS_write, file, data, size);
  ssize_t written = write_watched(file, path, data, size, lseek(file, 0, SEEK_CUR));
  if (written > 0) lseek(file, written, SEEK_CUR);
  return written;
}

ssize_t writev(int file, const struct iovec *parts, int count) {
  char path[PATH_MAX];
  if (!locate(file, path)) return syscall(SYS_writev, file, parts, count);
  size_t size = 0;
  for (int index = 0; index < count; index++) size += parts[index].iov_len;
  char *joined = malloc(size), *next = joined;
  for (int index = 0; index < count; index++) next = mempcpy(next, parts[index].iov_base, parts[index].iov_len);
  ssize_t written = write(file, joined, size);
  free(joined);
  return written;
}

int fsync(int file) {
  char path[PATH_MAX];
  if (!locate(file, path)) return syscall(SYS_fsync, file);
  int error = begin_on(file, path, false);
  if (!is_set("RIG_PLANT", "no-flushes")) record(error ? "failed-flush" : "flush", path, 0, "", 0);
  return end(0, error);
}

int fdatasync(int file) { return fsync(file); }

int ftruncate(int file, off_t size) {
  char path[PATH_MAX];
  if (!locate(file, path)) return syscall(SYS_ftruncate, file, size);
  return OPERATION("resize", path, size, "", false, syscall(SYS_ftruncate, file, size));
}

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
  va_end(rest);
  const char *boot = getenv("RIG_BOOT");
  if (boot && strcmp(path, "/proc/sys/kernel/random/boot_id") == 0) {
    int file = memfd_create("boot", MFD_CLOEXEC);
    syscall(SYS_pwrite64, file, boot, strlen(boot), 0);
    return file;
  }
  if (!(flags & O_CREAT) || !is_watched(path) || exists(path)) return open_plainly(path, flags, mode);
  return OPERATION("create", path, 0, "", true, open_plainly(path, flags, mode));
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int mkdir(const char *path, mode_t mode) {
  if (!is_watched(path) || exists(path)) return syscall(SYS_mkdirat, AT_FDCWD, path, mode);
  return OPERATION("mkdir", path, 0, "", true, syscall(SYS_mkdirat, AT_FDCWD, path, mode));
}

int symlink(const char *target, const char *path) {
  if (!is_watched(path)) return symlinkat(target, AT_FDCWD, path);
  return OPERATION("symlink", path, 0, target, true, symlinkat(target, AT_FDCWD, path));
}

int rename(const char *source, const char *path) {
  if (!is_watched(path)) return renameat(AT_FDCWD, source, AT_FDCWD, path);
  return OPERATION("rename", path, 0, source, false, renameat(AT_FDCWD, source, AT_FDCWD, path));
}

static int remove_plainly(const char *path) {
  return unlinkat(AT_FDCWD, path, 0) == 0 ? 0 : errno == EISDIR ? unlinkat(AT_FDCWD, path, AT_REMOVEDIR) : -1;
}

int remove(const char *path) {
  return is_watched(path) ? OPERATION("remove", path, 0, "", false, remove_plainly(path)) : remove_plainly(path);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  int result = syscall(SYS_clock_gettime, clock, time);
  if (clock != CLOCK_REALTIME || !getenv("RIG_CLOCK")) return result;
  char seconds[32] = {0};
  int file = open_plainly(getenv("RIG_CLOCK"), O_RDONLY | O_CLOEXEC, 0);
  if (read(file, seconds, sizeof seconds - 1) > 0) time->tv_sec += atol(seconds);
  close(file);
  return result;
}
