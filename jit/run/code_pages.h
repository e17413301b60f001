// Executable memory, which is never writable at the same time.
#pragma once

#include <span>

#include "emulator/machine/pages.h"

namespace margay::jit {

class CodePages {
 public:
  CodePages() = default;
  CodePages(const CodePages&) = delete;
  CodePages& operator=(const CodePages&) = delete;
  ~CodePages();

  /// Call once. Throws std::system_error if the system forbids generated code.
  void install(std::span<const u8> code);
  const u8* data() const { return reinterpret_cast<const u8*>(room_.data()); }

 private:
  std::span<std::byte> room_;
  machine::Pages own_;  ///< Empty unless the code is too large to share a mapping.
};

}  // namespace margay::jit
