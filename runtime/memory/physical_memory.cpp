#include "runtime/memory/physical_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

/// The size cannot change under a process that has mapped the file. This also marks it as ours.
constexpr int kSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

MemoryKind kindOf(PhysicalMemory::Properties properties) {
  return properties.onHost ? MemoryKind::Pinned : MemoryKind::Device;
}

u64 importedSize(int file) {
  struct stat status {};
  require(fcntl(file, F_GET_SEALS) == kSeals && fstat(file, &status) == 0, Status::Unknown);
  const auto size = static_cast<u64>(status.st_size);
  require(size != 0 && size % kHugePageBytes == 0, Status::Unknown);
  return size;
}

}  // namespace

PhysicalMemory::PhysicalMemory(Memory& home, u64 size, Properties properties)
    : home_(home),
      properties_(properties),
      file_(memfd_create(kMemoryFileName, MFD_CLOEXEC | MFD_ALLOW_SEALING)),
      size_(size) {
  require(size <= Options::kMaxMemory && ftruncate(file_.get(), static_cast<off_t>(size)) == 0 &&
              fcntl(file_.get(), F_ADD_SEALS, kSeals) == 0,
          Status::MemoryAllocation);
  mapFile();
  // A program may have more of these than it may have open files.
  if (!properties.exportable) close(file_.release());
}

PhysicalMemory::PhysicalMemory(Memory& home, int descriptor)
    : home_(home),
      properties_{.exportable = true},
      file_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)),
      size_(importedSize(file_.get())) {
  mapFile();
}

PhysicalMemory::~PhysicalMemory() {
  munmap(pages_, size_);
  home_.refund(kindOf(properties_), size_);
}

void PhysicalMemory::mapFile() {
  home_.charge(kindOf(properties_), size_);
  pages_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (pages_ != MAP_FAILED) return;
  home_.refund(kindOf(properties_), size_);
  throw Error(Status::MemoryAllocation);
}

int PhysicalMemory::exportDescriptor() const {
  require(properties_.exportable);
  const int copy = fcntl(file_.get(), F_DUPFD_CLOEXEC, 0);
  require(copy >= 0, Status::OperatingSystem);
  return copy;
}

void PhysicalMemory::aliasAt(void* address, u64 bytes) const {
  // With an old size of 0, the shared pages stay where they are too.
  require(mremap(pages_, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) == address,
          Status::MemoryAllocation);
}

}  // namespace margay::runtime
