// Memory from the kernel, for code that runs too early to use the heap.
#pragma once

#include "finders/bytes.h"

namespace margay::finders {

/// Empty if it could not be made.
class Mapping {
 public:
  /// A whole regular file, for reading.
  explicit Mapping(const char* path);
  /// Zeros, for writing.
  explicit Mapping(size_t size);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::span<u8> bytes() const { return bytes_; }

 private:
  std::span<u8> bytes_;
};

}  // namespace margay::finders
