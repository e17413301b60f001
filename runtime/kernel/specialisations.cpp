#include "runtime/kernel/specialisations.h"

#include "jit/compiler.h"
#include "runtime/kernel/variant.h"

namespace margay::runtime {
namespace {

constexpr size_t kMostVariants = 32;
/// After this many, a word is taken for a step's number or a seed, and is left unknown.
constexpr u32 kMostMisses = 2;

}  // namespace

Specialisations::Specialisations(const Variant& general, std::span<const jit::LaunchWord> words)
    : general_(general) {
  for (const jit::LaunchWord word : words) misses_.emplace(word, 0);
}

Variant* Specialisations::find(const machine::Launch& launch) {
  const auto holds = [&](const auto& known) {
    return jit::valueOf(known.first, launch) == known.second;
  };
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_) {
    const jit::KnownWords& known = entry.variant->known();
    if (!std::ranges::all_of(known, holds)) continue;
    if (!std::exchange(entry.reused, true)) {
      for (const auto& [word, value] : known) misses_[word] = 0;
    }
    return entry.variant.get();
  }
  return nullptr;
}

Variant* Specialisations::charge(const machine::Launch& launch, Clock::duration time) {
  const std::lock_guard lock(mutex_);
  // Each variant that has gone to waste makes the next wait twice as long.
  const auto wasted = std::ranges::count(entries_, false, &Entry::reused);
  unserved_ += time;
  if (entries_.size() == kMostVariants ||
      unserved_ / (s64{1} << wasted) < general_.expectedCompileTime())
    return nullptr;
  unserved_ = {};
  if (!entries_.empty() && !entries_.back().reused) {
    for (const auto& [word, value] : entries_.back().variant->known())
      misses_[word] += jit::valueOf(word, launch) != value ? 1U : 0U;
  }
  jit::KnownWords known;
  for (const auto& [word, misses] : misses_) {
    if (misses < kMostMisses) known.emplace(word, jit::valueOf(word, launch));
  }
  if (known.empty()) return nullptr;
  return entries_.emplace_back(Entry{general_.specialised(std::move(known))}).variant.get();
}

}  // namespace margay::runtime
