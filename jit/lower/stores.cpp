// Stores: one for the warp, whole vectors, or a lane at a time.
#include "jit/lower/access.h"

namespace margay::jit {
namespace {

using x86::kActive;
using x86::LaneRoutine;

/// Joins a vector for each word into vectors that hold each lane's words side by side.
std::vector<Reg> zip(Builder& b, std::vector<Reg> vectors) {
  const size_t half = vectors.size() / 2;
  for (size_t left = vectors.size(); left > 1; left /= 2) {
    std::vector<Reg> next;
    for (size_t i = 0; i < half; ++i) {
      const Slice pair = interleave(b, vectors[i], vectors[half + i]);
      next.insert(next.end(), {pair.low, pair.high});
    }
    vectors = std::move(next);
  }
  return vectors;
}

void storeOnce(MemoryAccess& a) {
  std::vector<Reg> values;
  for (u32 i = 0; i < a.count; ++i) values.push_back(a.l.values.base(a.node.args[2 + i]));
  a.place();
  for (u32 i = 0; i < a.count; ++i)
    a.b.store(a.element, a.places.rows[0] + a.offsetOf(i), values[i]);
}

class StoreLowering {
 public:
  /// The values are fetched first, so that what is made for them lasts beyond the fast path.
  explicit StoreLowering(MemoryAccess& access) : a_(access), l_(access.l), b_(access.b) {
    for (u32 i = 0; i < a_.count; ++i) values_.push_back(l_.values.slices(a_.node.args[2 + i]));
  }

  void store() {
    if (!a_.isDense()) return eachLane();
    if (a_.places.firstBit != kNone) return storeIntoWords();
    const Label some = b_.newLabel(), done = b_.newLabel();
    b_.branch(Condition::NotEqual, 4, kActive, b_.constant(l_.geometry.allLanes()), some);
    {
      const Values::Skippable cold(l_.values, true);
      b_.mark(some, true);
      a_.size < 4 && !b_.hasMasks() ? eachLane() : storeActive();
      b_.jump(done);
    }
    for (u32 s = 0; s < l_.geometry.slices; ++s) storeSlice(s, kNone);
    b_.mark(done);
  }

 private:
  /// A slice's words, from the first to the last of each lane's bytes.
  std::vector<Reg> wordsOf(u32 slice) {
    std::vector<Reg> words;
    for (u32 i = 0; i < a_.count; ++i) {
      const Slice value = values_[i][slice];
      Reg word = value.isWide() ? lowWords(b_, value) : value.low;
      if (a_.element < 4 && a_.count > 1) word = extendWords(b_, word, a_.element * 8U, false);
      if (const s64 shift = i * a_.element % 4 * 8; shift != 0) {
        words.back() = b_.vector(Code::vpor, words.back(), b_.vectorImm(Code::vpslld, word, shift));
        continue;
      }
      words.push_back(word);
      if (a_.element == 8) words.push_back(highWords(b_, value));
    }
    return words;
  }

  std::vector<Reg> vectorsOf(u32 slice) {
    if (a_.places.isLocal()) return wordsOf(slice);
    if (a_.element == 8 && a_.count == 1) return {values_[0][slice].low, values_[0][slice].high};
    return zip(b_, wordsOf(slice));
  }

  /// In the lanes where a predicate holds, or if that is kNone in all.
  void storeSlice(u32 slice, Reg predicate) {
    const std::vector<Reg> vectors = vectorsOf(slice);
    if (a_.size < 4) return storeNarrow(a_.startOf(slice), vectors[0], predicate);
    std::vector<Reg> masks(vectors.size(), predicate);
    if (predicate != kNone && vectors.size() > 1 && !a_.places.isLocal()) {
      masks = zip(b_, std::vector(vectors.size(), vectorOf(b_, 4, predicate)));
      for (Reg& mask : masks) mask = whereNegative(b_, 4, mask);
    }
    // AVX2's masked stores are slow on some CPUs. Memory that only this worker sees can be
    // rewritten whole.
    const bool rewrites = predicate != kNone && a_.places.isUnshared() && !b_.hasMasks();
    for (size_t n = 0; n < vectors.size(); ++n) {
      const Pointer to = a_.vectorOf(slice, n);
      rewrites ? b_.storeVector(to, b_.blend(4, masks[n], vectors[n], b_.loadVector(to)))
               : b_.storeVector(to, vectors[n], masks[n]);
    }
  }

  void storeIntoWords() {
    const Slices active = l_.values.active();
    const Reg shift = b_.broadcast(4, a_.places.firstBit);
    const Reg field =
        b_.vector(Code::vpsllvd, b_.splat(static_cast<u32>(lowBits(a_.size * 8))), shift);
    for (u32 s = 0; s < l_.geometry.slices; ++s) {
      const Reg old = b_.loadVector(a_.startOf(s));
      const Reg changes = b_.vector(
          Code::vpand, b_.vector(Code::vpxor, b_.vector(Code::vpsllvd, wordsOf(s)[0], shift), old),
          field);
      b_.storeVector(a_.startOf(s),
                     b_.blend(4, active[s].low, b_.vector(Code::vpxor, old, changes), old));
    }
  }

  void storeNarrow(Pointer to, Reg words, Reg predicate) {
    const auto size = static_cast<u8>(a_.size);
    if (b_.hasMasks()) return b_.storeNarrowed(size, to, words, predicate);
    Reg packed = lowShorts(b_, words);
    if (size == 1) packed = b_.vector(Code::vpshufb, packed, b_.words({0x06040200, 0x0e0c0a08}));
    b_.store(static_cast<u8>(size * b_.sliceLanes()), to, packed);
  }

  void storeActive() {
    const Slices active = l_.values.active();
    for (u32 s = 0; s < l_.geometry.slices; ++s) {
      const Label empty = b_.newLabel();
      if (!b_.hasMasks()) {
        b_.branch(Condition::Disjoint, 4, kActive,
                  b_.constant(lowBits(b_.sliceLanes()) << s * b_.sliceLanes()), empty);
      }
      storeSlice(s, active[s].low);
      b_.mark(empty);
    }
  }

  void eachLane() {
    LaneRoutine routine{.kind = LaneRoutine::Kind::Store, .size = 8, .pitch = 8};
    std::vector<Slices> pieces = values_;
    if (a_.element != 8 || a_.places.isLocal()) {
      routine.size = std::min(a_.size, 4U);
      routine.pitch = static_cast<u32>(a_.places.wordPitch());
      pieces.resize((a_.size + 3) / 4);
      for (u32 s = 0; s < l_.geometry.slices; ++s) {
        const std::vector<Reg> words = wordsOf(s);
        for (size_t n = 0; n < words.size(); ++n) pieces[n][s] = {words[n]};
      }
    }
    routine.count = static_cast<u32>(pieces.size());
    for (u32 n = 0; n < routine.count; ++n) storeRow(l_, a_.routineRow(n), pieces[n]);
    a_.eachLane(routine);
  }

  MemoryAccess& a_;
  Lowering& l_;
  Builder& b_;
  std::vector<Slices> values_;
};

}  // namespace

void lowerStore(MemoryAccess& a) {
  const bool allUniform =
      std::ranges::all_of(a.node.args, [&](ValueId arg) { return a.l.shapes[arg].isUniform(); });
  if (allUniform &&
      (likelySpace(a.l.graph, a.node) != ir::Space::Local || a.l.shapes.isLoneLocal(a.node)))
    return storeOnce(a);
  StoreLowering lowering(a);
  a.atPlaces([&] { lowering.store(); });
}

}  // namespace margay::jit
