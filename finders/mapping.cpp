#include "finders/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace margay::finders {
namespace {

std::span<u8> map(size_t size, int protection, int flags, int file) {
  void* start = mmap(nullptr, size, protection, MAP_PRIVATE | flags, file, 0);
  if (start == MAP_FAILED) return {};
  return {static_cast<u8*>(start), size};
}

}  // namespace

Mapping::Mapping(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return;
  struct stat status {};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
    bytes_ = map(static_cast<size_t>(status.st_size), PROT_READ, 0, file);
  }
  close(file);
}

Mapping::Mapping(size_t size) : bytes_(map(size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1)) {}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace margay::finders
