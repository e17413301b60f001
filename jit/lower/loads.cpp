// Loads: broadcasts, whole vectors, or a lane at a time.
#include "jit/lower/access.h"

namespace margay::jit {
namespace {

using x86::LaneRoutine;
using x86::Words;

/// Splits vectors that hold each lane's words side by side into a vector for each word.
std::vector<Reg> unzip(Builder& b, std::vector<Reg> vectors) {
  const size_t half = vectors.size() / 2;
  for (size_t left = vectors.size(); left > 1; left /= 2) {
    std::vector<Reg> next(vectors.size());
    for (size_t i = 0; i < half; ++i) {
      next[i] = lowWords(b, {vectors[2 * i], vectors[2 * i + 1]});
      next[half + i] = highWords(b, {vectors[2 * i], vectors[2 * i + 1]});
    }
    vectors = std::move(next);
  }
  return vectors;
}

bool isSigned(const MemoryAccess& a) { return ir::isSigned(a.node.mods.type); }

void loadUniform(MemoryAccess& a, u32 index) {
  Builder& b = a.b;
  const u8 size = a.l.values.sizeOf(a.id + 1 + index);
  const bool scalar = a.call.wantsBases(index);
  Bases regs{};
  for (u32 row = 0; row < a.l.geometry.rows; ++row) {
    const Pointer from = a.places.rows[row] + a.offsetOf(index);
    if (row > 0 && from.index == a.places.rows[0].index) {
      regs[row] = regs[0];
    } else if (!scalar && size == a.element) {
      regs[row] = b.loadVector(from, Code::LoadBroadcast, size);
    } else {
      regs[row] = b.load(a.element, from);
      if (isSigned(a) && a.element < size) regs[row] = b.extend(size, regs[row], a.element, true);
      if (!scalar) regs[row] = b.broadcast(size, regs[row]);
    }
  }
  if (scalar) return a.call.give(index, regs);
  a.call.give(index, a.l.eachSlice([&](u32 s) {
    const Reg same = regs[a.l.geometry.rowOf(s)];
    return Slice{same, size == 8 ? same : kNone};
  }));
}

std::vector<Slice> elementsOf(const MemoryAccess& a, const std::vector<Reg>& words) {
  std::vector<Slice> elements;
  for (size_t i = 0; i < a.count; ++i) {
    if (a.element == 8) {
      elements.push_back(interleave(a.b, words[2 * i], words[2 * i + 1]));
      continue;
    }
    const Reg word = words[i * a.element / 4];
    const auto shift = static_cast<s64>(i * a.element % 4 * 8);
    elements.push_back(
        {extendWords(a.b, shift == 0 ? word : a.b.vectorImm(Code::vpsrld, word, shift),
                     a.element * 8U, isSigned(a))});
  }
  return elements;
}

std::vector<Slice> loadDense(const MemoryAccess& a, u32 slice) {
  if (a.places.firstBit != kNone) {
    const Reg words = a.b.loadVector(a.startOf(slice));
    return elementsOf(a, {a.b.vector(Code::vpsrlvd, words, a.b.broadcast(4, a.places.firstBit))});
  }
  if (a.size < 4)
    return {{a.b.loadVector(a.startOf(slice), Code::LoadWidened, a.element, isSigned(a))}};
  std::vector<Reg> vectors;
  for (size_t n = 0; n < a.size / 4; ++n) vectors.push_back(a.b.loadVector(a.vectorOf(slice, n)));
  if (a.places.isLocal()) return elementsOf(a, vectors);
  if (a.element == 8 && a.count == 1) return {{vectors[0], vectors[1]}};
  return elementsOf(a, unzip(a.b, std::move(vectors)));
}

/// Each lane's word at `offset`, or less if the access is smaller, picked out of whole vectors.
/// These stay between the bytes `low` and `end` of the row.
Reg closeWords(const MemoryAccess& a, u32 slice, s64 offset, s64 low, s64 end) {
  Builder& b = a.b;
  const s64 stride = a.places.stride, size = std::min(a.size, 4U), width = b.vectorBytes();
  const auto placeOf = [&](u32 i) { return offset + stride * (a.l.geometry.columnOf(slice) + i); };
  Words picks{}, shifts{};
  std::vector<Reg> vectors;
  for (auto left = static_cast<u32>(lowBits(b.sliceLanes())); left != 0;) {
    const u32 nearest = stride > 0 ? machine::firstLane(left) : std::bit_width(left) - 1;
    const s64 start = std::clamp(placeOf(nearest), low, end - width);
    for (u32 i : machine::Lanes(left)) {
      if (placeOf(i) + size > start + width) continue;
      left &= ~(1U << i);
      picks[i] = static_cast<u32>(placeOf(i) - start + width * std::ssize(vectors)) / 4;
      shifts[i] = static_cast<u32>(placeOf(i) - start) % 4 * 8;
    }
    vectors.push_back(b.loadVector(a.places.rows[a.l.geometry.rowOf(slice)] + start));
  }
  const Reg words = pickWords(b, vectors, picks);
  return shifts == Words{} ? words : b.vector(Code::vpsrlvd, words, b.words(shifts));
}

/// As `gather`, if the lanes are so close that a few vectors hold them all. Otherwise nothing.
std::vector<Slices> gatherClose(const MemoryAccess& a, s64 offset, u32 bytes) {
  const s64 farthest = a.b.hasMasks() ? 32 : 12;
  const s64 span = a.places.stride * (a.l.geometry.rowLanes - 1);
  const s64 low = offset + std::min<s64>(span, 0), end = offset + std::max<s64>(span, 0) + bytes;
  std::vector<Slices> words;
  if (!a.places.isStrided() || std::abs(a.places.stride) > farthest ||
      end - low < a.b.vectorBytes())
    return words;
  for (u32 done = 0; done < bytes; done += 4) {
    words.push_back(
        a.l.eachSlice([&](u32 s) { return Slice{closeWords(a, s, offset + done, low, end)}; }));
  }
  return words;
}

/// The words of `bytes` bytes, from this far into each lane's place. One 64-bit element comes
/// whole.
std::vector<Slices> gather(const MemoryAccess& a, s64 offset, u32 bytes) {
  std::vector<Slices> words = gatherClose(a, offset, bytes);
  if (!words.empty()) return words;
  const bool whole = a.element == 8 && bytes == 8 && !a.places.isLocal();
  const u32 step = a.places.isLocal() ? 4 : std::clamp(bytes, 4U, 16U);
  const LaneRoutine routine{.size = whole ? 8U : 4U, .count = whole ? 1 : step / 4};
  for (u32 done = 0; done < bytes; done += step) {
    a.eachLane(routine, offset + done / 4 * a.places.wordPitch());
    for (u32 n = 0; n < routine.count; ++n) words.push_back(loadRow(a.l, a.routineRow(n), whole));
  }
  return words;
}

std::vector<Slices> gatherWords(const MemoryAccess& a) {
  if (!a.group.fetchedTogether) return gather(a, 0, a.size);
  std::vector<Slices>& words = a.l.sharedChecks[a.group.leader].words;
  const s64 offset = accessOffset(a.l.graph, a.node) - a.group.lowest;
  if (a.id == a.group.leader) words = gather(a, -offset, a.group.span + a.size);
  if (a.size < 4) {
    return {a.l.eachSlice([&](u32 s) {
      return Slice{a.b.vectorImm(Code::vpsrld, words[static_cast<size_t>(offset / 4)][s].low,
                                 offset % 4 * 8)};
    })};
  }
  return {words.begin() + offset / 4, words.begin() + (offset + a.size) / 4};
}

std::vector<Slice> elementsOf(const MemoryAccess& a, const std::vector<Slices>& gathered,
                              u32 slice) {
  if (gathered[0][slice].isWide()) return {gathered[0][slice]};
  std::vector<Reg> words;
  words.reserve(gathered.size());
  for (const Slices& word : gathered) words.push_back(word[slice].low);
  return elementsOf(a, words);
}

void loadFromPlaces(MemoryAccess& a) {
  if (a.isUniform()) {
    for (u32 i = 0; i < a.count; ++i) {
      if (a.call.isUsed(i)) loadUniform(a, i);
    }
    return;
  }
  const std::vector<Slices> gathered = a.isDense() ? std::vector<Slices>{} : gatherWords(a);
  std::vector<Slices> results(a.count);
  a.l.eachSlice([&](u32 s) {
    const std::vector<Slice> elements = a.isDense() ? loadDense(a, s) : elementsOf(a, gathered, s);
    for (u32 i = 0; i < a.count; ++i) {
      const bool widens = a.l.values.sizeOf(a.id + 1 + i) == 8 && !elements[i].isWide();
      results[i][s] = widens ? widenWords(a.b, elements[i].low, isSigned(a)) : elements[i];
    }
    return Slice{};
  });
  for (u32 i = 0; i < a.count; ++i) {
    if (a.call.isUsed(i)) a.call.give(i, results[i]);
  }
}

}  // namespace

void lowerLoad(MemoryAccess& a) {
  a.atPlaces([&] { loadFromPlaces(a); });
}

}  // namespace margay::jit
