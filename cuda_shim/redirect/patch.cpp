#include "cuda_shim/redirect/patch.h"

#include <sys/mman.h>

#include <array>

namespace margay::shim {
namespace {

using finders::LoadedObject;

constexpr uintptr_t kPageBytes = 4096;

/// `jmp *0(%rip)` and the address. It changes no register, and functions lie 16 bytes apart or
/// more.
using JumpCode = std::array<u8, 14>;

JumpCode encode(const void* target) {
  JumpCode code{0xff, 0x25};
  std::memcpy(&code[code.size() - sizeof target], &target, sizeof target);
  return code;
}

bool protect(const u8* begin, const u8* end, int protection) {
  const u8* page = begin - reinterpret_cast<uintptr_t>(begin) % kPageBytes;
  return mprotect(const_cast<u8*>(page), static_cast<size_t>(end - page), protection) == 0;
}

}  // namespace

bool writeJumps(const LoadedObject& object, std::span<Jump> jumps) {
  if (jumps.empty()) return true;
  std::ranges::sort(jumps, {}, &Jump::from);
  const u8* begin = jumps.front().from;
  const u8* end = jumps.back().from + sizeof(JumpCode);
  const auto overlap = [](Jump a, Jump b) { return a.from + sizeof(JumpCode) > b.from; };
  if (!finders::holds(object.segmentAround(begin, PF_X), end - 1) ||
      std::ranges::adjacent_find(jumps, overlap) != jumps.end()) {
    return false;
  }
  if (!protect(begin, end, PROT_READ | PROT_WRITE)) return false;
  for (const Jump jump : jumps) std::ranges::copy(encode(jump.to), const_cast<u8*>(jump.from));
  return protect(begin, end, PROT_READ | PROT_EXEC);
}

bool hasJump(const LoadedObject& object, Jump jump) {
  if (!finders::holds(object.segmentAround(jump.from, PF_X), jump.from + sizeof(JumpCode) - 1))
    return false;
  return std::ranges::equal(encode(jump.to), finders::Bytes(jump.from, sizeof(JumpCode)));
}

}  // namespace margay::shim
