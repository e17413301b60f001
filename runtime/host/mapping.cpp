#include "runtime/host/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "runtime/base/status.h"
#include "runtime/host/descriptor.h"

namespace margay::runtime {
namespace {

constexpr u64 kPageBytes = 4096;

constinit std::atomic<u64> sharedCount = 0;

/// Skips pages of zeros, so that memory that was never touched stays uncommitted.
bool writeSparsely(int file, const std::byte* bytes, u64 size) {
  for (u64 offset = 0; offset < size; offset += kPageBytes) {
    const std::byte* page = bytes + offset;
    if (page[0] == std::byte{} && std::equal(page, page + kPageBytes - 1, page + 1)) continue;
    if (pwrite(file, page, kPageBytes, static_cast<off_t>(offset)) != kPageBytes) return false;
  }
  return true;
}

}  // namespace

u64 residentBytesOf(std::span<std::byte> pages) {
  std::array<u8, 4096> states{};
  u64 count = 0;
  while (!pages.empty()) {
    const u64 bytes = std::min<u64>(pages.size(), states.size() * kPageBytes);
    if (mincore(pages.data(), bytes, states.data()) != 0) break;
    for (const u8 state : std::span(states).first(bytes / kPageBytes)) count += state & 1;
    pages = pages.subspan(bytes);
  }
  return count * kPageBytes;
}

Mapping::Mapping(u64 size, Use use, u64 preferred)
    : size_(size),
      alignment_(use == Use::Stack ? kPageBytes : kHugePageBytes),
      outer_(mmap(preferred != 0 ? reinterpret_cast<void*>(preferred - kPageBytes) : nullptr,
                  outerSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  require(outer_ != MAP_FAILED, Status::MemoryAllocation);
  if (use == Use::AddressesOnly) return;
  if (mprotect(data(), size, PROT_READ | PROT_WRITE) != 0) {
    munmap(outer_, outerSize());
    throw Error(Status::MemoryAllocation);
  }
  madvise(data(), size, use == Use::Data ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

Mapping::Mapping(u64 size, int file) : Mapping(size, Use::AddressesOnly) {
  struct stat status {};
  require(fstat(file, &status) == 0 && static_cast<u64>(status.st_size) >= size);
  replaceWith(file);
}

Mapping::~Mapping() {
  munmap(outer_, outerSize());
  if (!isShared()) return;
  close(file_);
  --sharedCount;
}

bool Mapping::anyShared() { return sharedCount != 0; }

int Mapping::share() const {
  if (isShared()) return file_;
  const Descriptor file(memfd_create(kMemoryFileName, MFD_CLOEXEC));
  require(file.get() >= 0 && ftruncate(file.get(), static_cast<off_t>(size_)) == 0 &&
              writeSparsely(file.get(), data(), size_),
          Status::MemoryAllocation);
  replaceWith(file.get());
  return file_;
}

void Mapping::abandon() const { madvise(data(), size_, MADV_FREE); }

void Mapping::replaceWith(int file) const {
  Descriptor own(fcntl(file, F_DUPFD_CLOEXEC, 0));
  require(own.get() >= 0, Status::MemoryAllocation);
  require(mmap(data(), size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) !=
          MAP_FAILED);
  file_ = own.release();
  ++sharedCount;
}

u64 Mapping::outerSize() const { return size_ + alignment_ + kPageBytes; }

}  // namespace margay::runtime
