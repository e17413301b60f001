// Pages of the host, which are committed when first touched.
#pragma once

#include <atomic>
#include <span>

#include "emulator/base/scalars.h"

namespace margay::runtime {

inline constexpr u64 kHugePageBytes = u64{2} << 20;

/// What the kernel calls the memory files that hold shared pages.
inline constexpr const char* kMemoryFileName = "margay";

/// How much of some whole pages the host has committed.
u64 residentBytesOf(std::span<std::byte> pages);

/// Has inaccessible pages on both sides. All but a stack start at a multiple of kHugePageBytes.
class Mapping {
 public:
  enum class Use : u8 { AddressesOnly, Data, Sparse, Stack };

  /// `size` is a multiple of the page size. It starts at `preferred` if that is given and free.
  /// Throws Status::MemoryAllocation.
  Mapping(u64 size, Use use, u64 preferred = 0);
  /// The start of a memory file, which it holds open. Throws Status::InvalidValue if the file
  /// cannot be mapped.
  Mapping(u64 size, int file);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::byte* data() const { return reinterpret_cast<std::byte*>(address()); }
  u64 address() const { return alignUp(reinterpret_cast<u64>(outer_) + 1, alignment_); }
  u64 size() const { return size_; }

  /// Moves the pages into a memory file that other processes can map, unless they are in one, and
  /// returns its descriptor. Nothing else may write or share them meanwhile.
  int share() const;
  bool isShared() const { return file_ >= 0; }
  /// Whether any of the process's mappings is, so that another process may write to it.
  static bool anyShared();
  /// Lets the system take the pages back when it wants them. Their contents are then undefined.
  void abandon() const;

 private:
  u64 outerSize() const;
  void replaceWith(int file) const;

  u64 size_;
  u64 alignment_;
  void* outer_;
  mutable std::atomic<int> file_ = -1;
};

}  // namespace margay::runtime
