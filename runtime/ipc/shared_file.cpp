#include "runtime/ipc/shared_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>

#include "runtime/base/status.h"
#include "runtime/host/mapping.h"

namespace margay::runtime {
namespace {

std::string pathOf(int file) { return fmt::format("/proc/self/fd/{}", file); }

}  // namespace

IpcHandle IpcHandle::of(Kind kind, int file) {
  struct stat status {};
  require(fstat(file, &status) == 0, Status::OperatingSystem);
  const auto bytes = static_cast<u64>(status.st_size);
  return {kind, getpid(), static_cast<u64>(file), status.st_ino, bytes, 0, bytes};
}

bool IpcHandle::isOwn() const { return process == getpid(); }

Descriptor IpcHandle::open(Kind expected) const {
  require(kind == expected && size != 0 && offset <= fileBytes && size <= fileBytes - offset &&
          fileBytes % kHugePageBytes == 0);
  // O_PATH pins the file without opening it, which for a device or a pipe could have effects.
  const Descriptor pinned(
      ::open(fmt::format("/proc/{}/fd/{}", process, descriptor).c_str(), O_PATH | O_CLOEXEC));
  struct stat status {};
  require(pinned.get() >= 0 && fstat(pinned.get(), &status) == 0 && status.st_ino == inode &&
              static_cast<u64>(status.st_size) == fileBytes && isMemoryFile(pinned.get()),
          Status::InvalidResourceHandle);
  Descriptor file(::open(pathOf(pinned.get()).c_str(), O_RDWR | O_CLOEXEC));
  require(file.get() >= 0, Status::OperatingSystem);
  return file;
}

bool isMemoryFile(int file) {
  std::array<char, 64> target{};
  if (readlink(pathOf(file).c_str(), target.data(), target.size() - 1) < 0) return false;
  const std::string_view name = target.data();
  return name.substr(0, name.find(' ')).ends_with(fmt::format("memfd:{}", kMemoryFileName));
}

}  // namespace margay::runtime
