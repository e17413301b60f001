#include "jit/x86/lane_routines.h"

#include <utility>

#include "jit/x86/routine_rows.h"

namespace margay::jit::x86 {
namespace {

using Kind = LaneRoutine::Kind;
using Xbyak::RegExp;
using Xbyak::Xmm;
using Xbyak::Ymm;

/// A routine is mostly AVX2 code on either target, since it spends its time on single lanes.
constexpr u32 kSliceLanes = kLeastSliceLanes;

class RoutineWriter : RoutineRows {
 public:
  using RoutineRows::RoutineRows;

  void write() {
    as_.push(as_.rcx);
    as_.push(as_.rsi);
    keepVectors(true);
    if (as_.hasMasks() && routine_.kind == Kind::Load && routine_.shared && !routine_.stride &&
        routine_.count == 1 && routine_.size == 4) {
      tryWindow();
    }
    if (!routine_.stride && routine_.count == 1 && routine_.size >= 4) tryConsecutive();
    if (routine_.kind == Kind::Load && !routine_.stride && !routine_.unshared) tryOneAddress();
    Xbyak::Label few;
    routine_.kind == Kind::Load ? load(few) : store(few);
    leave();
    as_.L(few);
    oneByOne();
    leave();
    as_.align(32);
    as_.L(steps_);
    for (u32 i = 0; i < kSliceLanes; ++i) as_.dd(i * routine_.size);
    as_.L(shifts_);
    for (u32 lane = 0; lane < kWarpSize; ++lane) as_.dd(kWarpSize - 1 - lane);
    as_.L(outsideWindow_);
    as_.dd(~(kGatherWindow / 4 - 1));
  }

 private:
  static constexpr int kLastVector = 15;

  machine::Lanes slices() const {
    return machine::Lanes(static_cast<u32>(lowBits(routine_.lanes / kSliceLanes))
                          << routine_.firstLane / kSliceLanes);
  }

  /// The vector registers that it may use are the last few.
  static Ymm temporary(int n) { return Ymm(kLastVector - n); }
  void keepVectors(bool saves) {
    const u32 used = routine_.count == 1 ? 0xc000 : 0xf800;
    const u32 kept = used & as_.allocatable(File::Vector);
    const u32 bytes = static_cast<u32>(std::popcount(kept)) * as_.vectorBytes();
    if (saves && kept != 0) as_.sub(as_.rsp, bytes);
    for (size_t at = 0; const u32 number : machine::Lanes(kept)) {
      const Xbyak::Address slot = as_.ptr[as_.rsp + std::exchange(at, at + as_.vectorBytes())];
      const Ymm vector = as_.whole(static_cast<int>(number));
      saves ? as_.vmovups(slot, vector) : as_.vmovups(vector, slot);
    }
    if (!saves && kept != 0) as_.add(as_.rsp, bytes);
  }

  void leave() {
    keepVectors(false);
    as_.pop(as_.rsi);
    as_.pop(as_.rcx);
    as_.ret();
  }

  void spreadLanes(const Ymm& mask, u32 slice) {
    as_.vmovd(Xmm(mask.getIdx()), as_.edx);
    as_.vpbroadcastd(mask, Xmm(mask.getIdx()));
    as_.vpsllvd(mask, mask, as_.ptr[as_.rip + shifts_ + static_cast<int>(slice * 32)]);
  }

  // ---- Addresses of no known shape often turn out to be consecutive within each slice ----

  void tryConsecutive() {
    const Ymm wrong = temporary(0), step = temporary(1);
    Xbyak::Label scattered, some;
    as_.mov(as_.ecx, as_.ptr[offsets(kSliceLanes - 1)]);
    as_.sub(as_.ecx, as_.ptr[offsets(0)]);
    as_.cmp(as_.ecx, (kSliceLanes - 1) * routine_.size);
    as_.jne(scattered);
    for (u32 slice : slices()) {
      const Ymm into = slice == 0 ? wrong : step;
      as_.vpbroadcastd(into, as_.ptr[offsets(slice * kSliceLanes)]);
      as_.vpaddd(into, into, as_.ptr[as_.rip + steps_]);
      as_.vpxor(into, into, as_.ptr[offsets(slice * kSliceLanes)]);
      if (slice != 0) as_.vpor(wrong, wrong, step);
    }
    as_.vptest(wrong, wrong);
    as_.jnz(scattered);
    as_.cmp(as_.edx, allLanes());
    as_.jne(some);
    for (u32 slice : slices()) copySlice(slice);
    leave();
    as_.L(some);
    if (routine_.size == 4 && (routine_.kind == Kind::Load || routine_.unshared)) {
      for (u32 slice : slices()) copyActive(slice);
      leave();
    }
    as_.L(scattered);
  }

  void copySlice(u32 slice) {
    RegExp to = memoryOf(slice * kSliceLanes), from = values(0, slice * kSliceLanes);
    if (routine_.kind == Kind::Load) std::swap(to, from);
    for (size_t at = 0; at < routine_.size * kSliceLanes; at += 32) {
      as_.vmovups(temporary(0), as_.ptr[from + at]);
      as_.vmovups(as_.ptr[to + at], temporary(0));
    }
  }

  void copyActive(u32 slice) {
    const Ymm mask = temporary(0), words = temporary(1);
    const Xbyak::Address memory = as_.ptr[memoryOf(slice * kSliceLanes)],
                         row = as_.ptr[values(0, slice * kSliceLanes)];
    spreadLanes(mask, slice);
    if (routine_.kind == Kind::Load) {
      as_.vmaskmovps(words, mask, memory);
      return as_.vmovups(row, words);
    }
    Xbyak::Label empty;
    as_.test(as_.edx, 0xffU << slice * kSliceLanes);
    as_.jz(empty);
    as_.vmovups(words, memory);
    as_.vblendvps(words, words, row, mask);
    as_.vmovups(memory, words);
    as_.L(empty);
  }

  // ---- Loads ----

  /// The lanes of a scan, a butterfly or a small table lie within a few vectors of shared memory,
  /// from which permutes can pick. k0 keeps the one mask that it needs.
  void tryWindow() {
    constexpr u32 kPairBytes = 2 * kWidestVector;
    static_assert(kGatherWindow == 2 * kPairBytes);
    const Xbyak::Zmm index(kLastVector), words(kLastVector - 1);
    Xbyak::Label far;
    as_.tzcnt(as_.ecx, as_.edx);
    as_.mov(as_.esi, as_.ptr[offsets(0) + as_.rcx * 4]);
    as_.and_(as_.esi, ~(kPairBytes - 1));
    const auto findIndices = [&](u32 lane) {
      as_.vpbroadcastd(words, as_.esi);
      as_.vmovups(index, as_.ptr[offsets(lane)]);
      as_.vpsubd(index, index, words);
      as_.vprord(index, index, 2);
    };
    for (u32 lane = 0; lane < routine_.lanes; lane += kMostSliceLanes) {
      findIndices(lane);
      as_.vptestmd(as_.k0, index, as_.ptr_b[as_.rip + outsideWindow_]);
      as_.kmovw(as_.ecx, as_.k0);
      as_.shl(as_.ecx, static_cast<int>(lane));
      as_.test(as_.ecx, as_.edx);
      as_.jnz(far);
    }
    as_.kmovq(as_.k0, as_.k1);
    const RegExp window = as_.rax + as_.rsi;
    for (u32 lane = 0; lane < routine_.lanes; lane += kMostSliceLanes) {
      findIndices(lane);
      as_.vpslld(words, index, 26);
      as_.vpmovd2m(as_.k1, words);
      // Each permute replaces the indices of its own lanes with their words.
      for (const u32 pair : {kPairBytes, 0U}) {
        as_.vmovups(words, as_.ptr[window + pair]);
        as_.vpermi2d(index | as_.k1, words, as_.ptr[window + pair + kWidestVector]);
        as_.knotw(as_.k1, as_.k1);
      }
      as_.vmovups(as_.ptr[values(0, lane)], index);
    }
    as_.kmovq(as_.k1, as_.k0);
    leave();
    as_.L(far);
  }

  /// Lanes that all load from one address get one value, whatever other workers store meanwhile.
  /// Code that runs a thread in every lane, as GCC's OpenMP does, would otherwise diverge.
  void tryOneAddress() {
    const Ymm different = temporary(0), offset = temporary(1);
    Xbyak::Label several;
    as_.blsr(as_.ecx, as_.edx);
    as_.jz(several);
    as_.bsr(as_.esi, as_.edx);
    as_.tzcnt(as_.ecx, as_.edx);
    as_.mov(as_.esi, as_.ptr[offsets(0) + as_.rsi * 4]);
    as_.cmp(as_.esi, as_.ptr[offsets(0) + as_.rcx * 4]);
    as_.jne(several);
    redirectInactive();
    as_.vpbroadcastd(offset, as_.ptr[offsets(firstLane())]);
    for (u32 slice : slices()) {
      as_.vpxor(different, offset, as_.ptr[offsets(slice * kSliceLanes)]);
      as_.vptest(different, different);
      as_.jnz(several);
    }
    broadcastFrom(as_.ptr[memoryOf(firstLane())]);
    leave();
    as_.L(several);
  }

  void broadcastFrom(const Xbyak::Address& memory) {
    const Ymm value = temporary(0), whole = temporary(1);
    const u32 bytes = routine_.valueSize() * routine_.count;
    bytes == 4   ? as_.vbroadcastss(whole, memory)
    : bytes == 8 ? as_.vbroadcastsd(whole, memory)
                 : as_.vbroadcastf128(whole, memory);
    for (u32 row = 0; row < routine_.count; ++row) {
      if (routine_.count > 1) as_.vpshufd(value, whole, static_cast<u8>(row * 0x55));
      for (u32 at = 0; at < routine_.lanes * routine_.valueSize(); at += 32)
        as_.vmovups(as_.ptr[values(row, firstLane()) + at], routine_.count > 1 ? value : whole);
    }
  }

  void load(const Xbyak::Label& few) {
    constexpr u32 kFewLanes = 6;
    as_.popcnt(as_.ecx, as_.edx);
    as_.cmp(as_.ecx, kFewLanes);
    as_.jbe(few);
    if (!routine_.stride) redirectInactive();
    for (u32 slice : slices()) {
      const u32 first = slice * kSliceLanes;
      if (routine_.count == 4) {
        loadFourWords(first);
      } else if (routine_.count == 2) {
        loadTwoWords(first);
      } else if (routine_.size == 8) {
        for (u32 half : {first, first + 4}) {
          collect(temporary(1), 8, half, {0, 1, 2, 3});
          as_.vmovups(as_.ptr[values(0, half)], temporary(1));
        }
      } else {
        collect(temporary(1), 4, first, {0, 1, 2, 3, 4, 5, 6, 7});
        as_.vmovups(as_.ptr[values(0, first)], temporary(1));
      }
    }
  }

  /// Gives the inactive lanes an active one's address, so that all can load with no branch.
  void redirectInactive() {
    const Ymm mask = temporary(0), valid = temporary(1);
    Xbyak::Label done;
    as_.cmp(as_.edx, allLanes());
    as_.je(done);
    as_.tzcnt(as_.ecx, as_.edx);
    as_.vpbroadcastd(valid, as_.ptr[offsets(0) + as_.rcx * 4]);
    for (u32 slice : slices()) {
      const Xbyak::Address row = as_.ptr[offsets(slice * kSliceLanes)];
      spreadLanes(mask, slice);
      as_.vblendvps(mask, valid, row, mask);
      as_.vmovups(row, mask);
    }
    as_.L(done);
  }

  /// Fills a vector with `size` bytes from each of the lanes.
  void collect(const Ymm& into, u32 size, u32 first, std::initializer_list<u32> lanes) {
    u32 words = static_cast<u32>(lowBits(size / 4));
    for (u32 lane : lanes) {
      const Ymm piece = (words & 1) != 0 ? into : temporary(0);
      const Xbyak::Address from = as_.ptr[memoryOf(first + lane)];
      size == 4   ? as_.vbroadcastss(piece, from)
      : size == 8 ? as_.vbroadcastsd(piece, from)
                  : as_.vbroadcastf128(piece, from);
      if ((words & 1) == 0) as_.vpblendd(into, into, piece, static_cast<u8>(words));
      words <<= size / 4;
    }
  }

  /// Stores the even words of two vectors as one row, and the odd words as the next.
  void storeUnzipped(const Ymm& low, const Ymm& high, u32 row, u32 first) {
    for (u32 odd = 0; odd < 2; ++odd) {
      as_.vshufps(temporary(0), low, high, odd != 0 ? 0xdd : 0x88);
      as_.vmovups(as_.ptr[values(row + odd, first)], temporary(0));
    }
  }

  void loadTwoWords(u32 first) {
    collect(temporary(1), 8, first, {0, 1, 4, 5});
    collect(temporary(2), 8, first, {2, 3, 6, 7});
    storeUnzipped(temporary(1), temporary(2), 0, first);
  }

  void loadFourWords(u32 first) {
    const Ymm a = temporary(1), b = temporary(2), c = temporary(3), d = temporary(4);
    for (u32 i = 0; i < 4; ++i) collect(temporary(1 + static_cast<int>(i)), 16, first, {i, i + 4});
    as_.vunpckhpd(temporary(0), a, b);
    as_.vunpcklpd(a, a, b);
    as_.vunpcklpd(b, c, d);
    as_.vunpckhpd(d, c, d);
    as_.vmovaps(c, temporary(0));
    storeUnzipped(a, b, 0, first);
    storeUnzipped(c, d, 2, first);
  }

  // ---- A lane at a time, from the lowest up ----

  void store(const Xbyak::Label& some) {
    as_.cmp(as_.edx, allLanes());
    as_.jne(some);
    for (u32 lane : machine::Lanes(allLanes())) copyLane(memoryOf(lane), values(0, lane));
  }

  void oneByOne() {
    Xbyak::Label next, done;
    as_.test(as_.edx, as_.edx);
    as_.jz(done);
    as_.push(as_.rdi);
    as_.L(next);
    pickLowestLane();
    copyLane(as_.rax + as_.rsi, currentValues(0));
    as_.blsr(as_.edx, as_.edx);
    as_.jnz(next);
    as_.pop(as_.rdi);
    as_.L(done);
  }

  void copyLane(const RegExp& memory, const RegExp& operands) {
    const Xbyak::Reg value = narrowed(as_.rcx.getIdx(), routine_.valueSize());
    for (size_t i = 0; i < routine_.count; ++i) {
      const Xbyak::Address operand = as_.ptr[operands + i * kRowBytes],
                           target = as_.ptr[memory + i * routine_.pitch];
      as_.mov(value, routine_.kind == Kind::Load ? target : operand);
      as_.mov(routine_.kind == Kind::Load ? operand : target,
              narrowed(value.getIdx(), routine_.size));
    }
  }

  Xbyak::Label steps_, shifts_, outsideWindow_;
};

}  // namespace

void emitLaneRoutine(Assembler& as, const LaneRoutine& routine, u32 contextRows) {
  if (routine.kind == Kind::Atomic) return emitAtomicRoutine(as, routine, contextRows);
  RoutineWriter(as, routine, contextRows).write();
}

}  // namespace margay::jit::x86
