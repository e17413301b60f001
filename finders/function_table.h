// Where the functions of an object are, which even a stripped one tells its unwinder.
#pragma once

#include <array>

#include "finders/loaded_object.h"

namespace margay::finders {

/// The functions of an object, from the sorted table in its .eh_frame_hdr.
class FunctionTable {
 public:
  explicit FunctionTable(const LoadedObject& object) : object_(object) {
    for (const Elf64_Phdr& segment : object.segments()) {
      if (segment.p_type != PT_GNU_EH_FRAME) continue;
      const Bytes section = object.contents(segment);
      const auto header = element<Header>(section, 0);
      if (header.encodings != kUsualEncodings) continue;
      base_ = section.data();
      rows_ = slice(section, sizeof header, header.count * sizeof(Row));
    }
  }

  size_t size() const { return rows_.size() / sizeof(Row); }

  /// Up to the next function; empty if that is not code.
  Bytes code(size_t index) const {
    const Bytes segment = object_.segmentAround(start(index), PF_X);
    if (segment.empty()) return {};
    const bool last = index + 1 == size() || !holds(segment, start(index + 1));
    return {start(index), last ? segment.data() + segment.size() : start(index + 1)};
  }

  /// Without the padding after it.
  u32 length(size_t index) const {
    // A frame description starts with its own length, its CIE and the function's start.
    const u8* field = base_ + element<Row>(rows_, index).frame + 3 * sizeof(u32);
    const Bytes segment = object_.segmentAround(field);
    return segment.empty()
               ? 0
               : element<u32>(segment.subspan(static_cast<size_t>(field - segment.data())), 0);
  }

  /// Leaves out the functions that are more than `reach` places from one.
  void keepAround(size_t index, size_t reach) {
    const size_t first = index - std::min(index, reach), end = std::min(size(), index + reach);
    rows_ = rows_.subspan(first * sizeof(Row), (end - first) * sizeof(Row));
  }

  bool beginsFunction(const u8* address) const {
    size_t low = 0;
    for (size_t high = size(); low < high;) {
      const size_t middle = (low + high) / 2;
      if (start(middle) < address) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < size() && start(low) == address;
  }

 private:
  /// Version 1, with 32-bit fields, and rows that are relative to the header.
  static constexpr std::array<u8, 4> kUsualEncodings{0x01, 0x1b, 0x03, 0x3b};

  struct Header {
    std::array<u8, 4> encodings;
    s32 frames;
    u32 count;
  };
  struct Row {
    s32 start;
    s32 frame;
  };

  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): without a base there are no rows.
  const u8* start(size_t index) const { return base_ + element<Row>(rows_, index).start; }

  const LoadedObject& object_;
  const u8* base_ = nullptr;
  Bytes rows_;
};

}  // namespace margay::finders
