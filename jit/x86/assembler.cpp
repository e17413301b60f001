#include "jit/x86/assembler.h"

#include <cpuid.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace margay::jit::x86 {
namespace {

constexpr size_t kChunkBytes = 32, kJumpBytes = 5, kBranchBytes = 6;

/// The Skylake family decodes a chunk of code anew each time if a jump, with the test that is fused
/// to it, crosses or touches the chunk's end.
bool jumpsMustAvoidChunkEnds() {
  static const bool must = [] {
    constexpr std::array<u32, 7> kModels{0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6};
    u32 signature = 0, b = 0, c = 0, d = 0;
    __get_cpuid(1, &signature, &b, &c, &d);
    const u32 family = signature >> 8 & 0xf,
              model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
    return __builtin_cpu_is("intel") && family == 6 && std::ranges::count(kModels, model) != 0;
  }();
  return must;
}

}  // namespace

AsmLabel Assembler::newAsmLabel() {
  asmLabels_.emplace_back();
  return static_cast<AsmLabel>(asmLabels_.size() - 1);
}

/// Pads before the code from `start` on, if that and `more` bytes would reach the end of a chunk.
void Assembler::keepInOneChunk(size_t start, size_t more) {
  const size_t size = getSize() - start, room = kChunkBytes - start % kChunkBytes;
  if (!jumpsMustAvoidChunkEnds() || size + more < room || size + more >= kChunkBytes) return;
  std::array<u8, kChunkBytes> moved{};
  std::memcpy(moved.data(), getCode() + start, size);
  setSize(start);
  nop(room);
  db(moved.data(), size);
}

void Assembler::link(AsmLabel asmLabel) {
  dd(0);
  links_.push_back({getSize(), asmLabel});
}

void Assembler::jumpTo(AsmLabel asmLabel) {
  keepInOneChunk(getSize(), kJumpBytes);
  db(0xe9);
  link(asmLabel);
}

void Assembler::jumpIf(Condition condition, size_t test, AsmLabel asmLabel) {
  static constexpr u8 kCodes[] = {0x4, 0x5, 0xc, 0xe, 0xf, 0xd, 0x2, 0x6, 0x7, 0x3, 0x4, 0x5};
  keepInOneChunk(test, kBranchBytes);
  db(0x0f);
  db(0x80 | kCodes[static_cast<u8>(condition)]);
  link(asmLabel);
}

void Assembler::callTo(AsmLabel asmLabel) {
  keepInOneChunk(getSize(), kJumpBytes);
  db(0xe8);
  link(asmLabel);
}

void Assembler::linkJumps() {
  for (const auto& [end, asmLabel] : links_)
    rewrite(end - sizeof(u32), asmLabels_[static_cast<u32>(asmLabel)] - end, sizeof(u32));
}

void Assembler::transfer(const Location& to, const Location& from) {
  if (to == from) return;
  if (!to.isRegister() && !from.isRegister()) {
    const int number = to.file == File::Vector ? kSpareVector : 0;
    const Location scratch{Location::Kind::Register, to.file, static_cast<u64>(number)};
    transfer(scratch, from);
    return transfer(to, scratch);
  }
  if (to.file == File::Vector) {
    if (!to.isRegister()) return vmovaps(addressOf(to), whole(from.number()));
    return from.isRegister() ? vmovaps(whole(to.number()), whole(from.number()))
                             : vmovaps(whole(to.number()), addressOf(from));
  }
  if (to.file == File::Mask) {
    using Xbyak::Opmask;
    if (!to.isRegister()) return kmovq(addressOf(to), Opmask(from.number()));
    return from.isRegister() ? kmovq(Opmask(to.number()), Opmask(from.number()))
                             : kmovq(Opmask(to.number()), addressOf(from));
  }
  if (!to.isRegister()) return mov(addressOf(to), Xbyak::Reg64(from.number()));
  const Xbyak::Reg64 target(to.number());
  if (from.kind == Location::Kind::Immediate) return mov(target, from.value);
  from.isRegister() ? mov(target, Xbyak::Reg64(from.number())) : mov(target, addressOf(from));
}

void Assembler::transferAll(std::vector<Transfer> transfers) {
  std::erase_if(transfers, [](const Transfer& t) { return t.to == t.from; });
  if (transfers.size() == 1) return transfer(transfers[0].to, transfers[0].from);
  struct Use {
    u32 readers = 0;
    Transfer* waiting = nullptr;  ///< The transfer to it, if that is held up.
  };
  std::map<Location, Use> uses;
  for (const Transfer& t : transfers) ++uses[t.from].readers;
  // Makes the transfers that waited for a place to be read, and those that waited for them.
  const auto release = [&](Location place) {
    while (--uses[place].readers == 0) {
      const Transfer* next = std::exchange(uses[place].waiting, nullptr);
      if (next == nullptr) return;
      transfer(next->to, next->from);
      place = next->from;
    }
  };
  for (Transfer& t : transfers) {
    if (Use& use = uses[t.to]; use.readers != 0) {
      use.waiting = &t;
      continue;
    }
    transfer(t.to, t.from);
    release(t.from);
  }
  // Only cycles are left. Opening one lets all of it go before the spare is needed again.
  for (Transfer& t : transfers) {
    if (uses[t.to].waiting == nullptr) continue;
    const Location spare{Location::Kind::Context, t.from.file, offsetof(ExecutionContext, spare)};
    transfer(spare, t.from);
    ++uses[spare].readers;
    release(std::exchange(t.from, spare));
  }
}

}  // namespace margay::jit::x86
