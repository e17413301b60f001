// A file descriptor that is closed with its owner.
#pragma once

#include <unistd.h>

#include <utility>

namespace margay::runtime {

class Descriptor {
 public:
  /// A negative number stands for none.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace margay::runtime
