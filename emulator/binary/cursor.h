// Reads little-endian values from bytes that may be damaged.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay {

/// Throws CodeError, which says that `part` of an image has this problem.
[[noreturn]] void failDamaged(std::string_view part, std::string_view problem);

/// Every read past the end throws CodeError, which names the part.
class Cursor {
 public:
  /// `part` is a section's name, or a phrase such as "the ELF header".
  Cursor(std::span<const std::byte> bytes, std::string_view part) : bytes_(bytes), part_(part) {}

  bool atEnd() const { return position_ == bytes_.size(); }
  size_t position() const { return position_; }

  std::span<const std::byte> take(u64 count);
  /// The next bytes, as a cursor of their own.
  Cursor split(u64 count) { return {take(count), part_}; }
  Cursor& skip(u64 count) {
    take(count);
    return *this;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  /// Up to a NUL, which it passes.
  std::string_view readString();
  u64 readUleb128() { return readLeb128(false); }
  s64 readSleb128() { return static_cast<s64>(readLeb128(true)); }

  [[noreturn]] void fail(std::string_view problem) const { failDamaged(part_, problem); }

 private:
  u64 readLeb128(bool isSigned);

  std::span<const std::byte> bytes_;
  std::string_view part_;
  size_t position_ = 0;
};

}  // namespace margay
