// Has `stat` find the driver's device files, by which JAX and many scripts decide whether a machine
// has a GPU. Nothing can open them.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cuda_shim/common/export.h"

namespace margay::shim {
namespace {

constexpr unsigned kNvidiaMajor = 195, kControlMinor = 255;

/// The two usual ways to keep a program on the CPU. JAX fails if it finds the files and no device.
bool devicesAreHidden() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  return list != nullptr && (*list == '\0' || *list == '-');
}

/// It needs no constructor to have run, and is safe in a signal handler.
int statusOf(const char* path, struct stat* status) {
  const int savedErrno = errno;
  const int result = fstatat(AT_FDCWD, path, status, 0);
  if (result == 0 || errno != ENOENT) return result;
  const bool isControl = std::strcmp(path, "/dev/nvidiactl") == 0;
  if (!isControl && std::strcmp(path, "/dev/nvidia0") != 0) return result;
  if (devicesAreHidden()) return result;
  *status = {};
  status->st_nlink = 1;
  status->st_mode = S_IFCHR | DEFFILEMODE;
  status->st_rdev = makedev(kNvidiaMajor, isControl ? kControlMinor : 0);
  errno = savedErrno;
  return 0;
}

}  // namespace

// The labels keep these apart from libc's declarations. On x86-64 all four fill the same struct,
// and programs built before glibc 2.33 call the last two.
MARGAY_EXPORT int plainStat(const char* path, struct stat* status) asm("stat");
MARGAY_EXPORT int largeStat(const char* path, struct stat* status) asm("stat64");
int plainStat(const char* path, struct stat* status) { return statusOf(path, status); }
int largeStat(const char* path, struct stat* status) { return statusOf(path, status); }

MARGAY_EXPORT int __xstat(int /*version*/, const char* path, struct stat* status) {
  return statusOf(path, status);
}

MARGAY_EXPORT int __xstat64(int /*version*/, const char* path, struct stat* status) {
  return statusOf(path, status);
}

}  // namespace margay::shim
