// Bounded reading and searching of raw bytes.
//
// Everything in this folder may run before any constructor, libstdc++'s included. So it uses only
// libc, inline templates and constant-initialised data, and it throws nothing.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::finders {

using Bytes = std::span<const u8>;

inline Bytes asBytes(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline bool holds(Bytes bytes, const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bytes.data()) <
         bytes.size();
}

/// Empty unless the whole range is inside.
inline Bytes slice(Bytes bytes, u64 offset, u64 size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.subspan(offset, size)
                                                                 : Bytes{};
}

/// Element `index` of an array that need not be aligned; zeros if it is outside.
template <class T>
T element(Bytes bytes, u64 index) {
  T value{};
  if (index < bytes.size() / sizeof(T)) std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
  return value;
}

/// The text from `offset` to the next NUL; empty if it is outside.
inline std::string_view stringAt(Bytes bytes, u64 offset) {
  if (offset >= bytes.size()) return {};
  const Bytes rest = bytes.subspan(offset);
  return asText({rest.begin(), std::find(rest.begin(), rest.end(), u8{0})});
}

/// The first occurrence, or null. Not memmem: AddressSanitizer would check that against the red
/// zones between the program's own constants.
inline const u8* search(Bytes haystack, Bytes needle) {
  const auto found = std::search(haystack.begin(), haystack.end(),
                                 std::boyer_moore_horspool_searcher(needle.begin(), needle.end()));
  return found == haystack.end() ? nullptr : &*found;
}

}  // namespace margay::finders
