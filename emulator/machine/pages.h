// Zeroed memory that costs nothing until it is touched.
#pragma once

#include "emulator/base/scalars.h"

namespace margay::machine {

class Pages {
 public:
  Pages() = default;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { release(); }

  /// Makes it at least this large, losing its contents if it grows. Throws std::bad_alloc.
  void reserve(size_t bytes);
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  void release();

  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace margay::machine
