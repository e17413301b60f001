#include "jit/run/code_pages.h"

#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

namespace margay::jit {
namespace {

constexpr size_t kPageBytes = 4096, kChunkBytes = size_t{4} << 20, kLargestShared = kChunkBytes / 8;

void protect(std::span<std::byte> pages, int access) {
  if (mprotect(pages.data(), pages.size(), PROT_READ | access) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make generated code executable; try --engine interp");
  }
}

/// A process may have only so many mappings, and neighbouring pages are one if they allow the same.
/// So kernels lie side by side in chunks that are executable throughout, in use or not. Each has
/// whole pages, since they cannot run while they are written.
class Chunks {
 public:
  /// `bytes` is a power of two.
  std::span<std::byte> take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (std::vector<std::byte*>& free = free_[bytes]; !free.empty()) {
      const std::span room(free.back(), bytes);
      free.pop_back();
      return room;
    }
    if (unused_.size() < bytes) {
      machine::Pages& chunk = chunks_.emplace_back();
      chunk.reserve(kChunkBytes);
      madvise(chunk.data(), kChunkBytes, MADV_NOHUGEPAGE);
      // The parts of a mapping can only join again if it was written before they parted.
      chunk.data()[0] = {};
      protect({chunk.data(), kChunkBytes}, PROT_EXEC);
      unused_ = {chunk.data(), kChunkBytes};
    }
    return std::exchange(unused_, unused_.subspan(bytes)).first(bytes);
  }

  void give(std::span<std::byte> room) {
    madvise(room.data(), room.size(), MADV_DONTNEED);
    const std::lock_guard lock(mutex_);
    free_[room.size()].push_back(room.data());
  }

 private:
  std::mutex mutex_;
  std::deque<machine::Pages> chunks_;
  std::span<std::byte> unused_;                     ///< The rest of the newest.
  std::map<size_t, std::vector<std::byte*>> free_;  ///< By size.
};

Chunks& chunks() {
  static Chunks& chunks = *new Chunks;  // Kernels may still run while the program exits.
  return chunks;
}

}  // namespace

CodePages::~CodePages() {
  if (!room_.empty() && own_.data() == nullptr) chunks().give(room_);
}

void CodePages::install(std::span<const u8> code) {
  if (code.size() <= kLargestShared) {
    room_ = chunks().take(std::bit_ceil(std::max(code.size(), kPageBytes)));
    protect(room_, PROT_WRITE);
  } else {
    own_.reserve(code.size());
    room_ = {own_.data(), code.size()};
  }
  std::memcpy(room_.data(), code.data(), code.size());
  protect(room_, PROT_EXEC);
}

}  // namespace margay::jit
