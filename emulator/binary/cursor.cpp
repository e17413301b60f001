#include "emulator/binary/cursor.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/code_error.h"

namespace margay {
namespace {

/// Many symbols can point into one string, so without a limit their names could take any time.
constexpr size_t kMaxStringBytes = size_t{1} << 20;

}  // namespace

void failDamaged(std::string_view part, std::string_view problem) {
  throw CodeError(CodeError::Kind::BadImage,
                  fmt::format("{}{}: {}", part.starts_with('.') ? "section " : "", part, problem));
}

std::span<const std::byte> Cursor::take(u64 count) {
  if (count > bytes_.size() - position_) {
    fail(fmt::format("it is cut short: {} bytes are needed at offset {:#x}, and {} are left", count,
                     position_, bytes_.size() - position_));
  }
  position_ += count;
  return bytes_.subspan(position_ - count, count);
}

std::string_view Cursor::readString() {
  const std::string_view rest(reinterpret_cast<const char*>(bytes_.data()) + position_,
                              std::min(bytes_.size() - position_, kMaxStringBytes));
  const size_t length = rest.find('\0');
  if (length == std::string_view::npos) {
    fail(fmt::format("the string at offset {:#x} does not end within {} bytes", position_,
                     rest.size()));
  }
  position_ += length + 1;
  return rest.substr(0, length);
}

u64 Cursor::readLeb128(bool isSigned) {
  u64 value = 0;
  for (u32 shift = 0; shift < 64; shift += 7) {
    const u64 byte = read<u8>();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return isSigned && byte >= 0x40 ? value | ~lowBits(shift + 7) : value;
  }
  fail(fmt::format("the number before offset {:#x} has more than 64 bits", position_));
}

}  // namespace margay
