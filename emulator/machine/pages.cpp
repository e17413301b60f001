#include "emulator/machine/pages.h"

#include <sys/mman.h>

#include <new>

namespace margay::machine {

void Pages::reserve(size_t bytes) {
  if (bytes <= size_) return;
  release();
  bytes = alignUp(bytes, size_t{4096});
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(memory);
  size_ = bytes;
}

void Pages::release() {
  if (data_ != nullptr) munmap(data_, size_);
  data_ = nullptr;
  size_ = 0;
}

}  // namespace margay::machine
