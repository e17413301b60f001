#include "runtime/kernel/specialisations.h"

#include <set>

#include "jit/compiler.h"
#include "runtime/kernel/variant.h"

namespace margay::runtime {
namespace {

constexpr size_t kMostChosen = 16, kMostCandidates = 32;
/// A word with more values than this among the candidates is taken for a step's number or a seed.
constexpr size_t kMostValues = 12;

}  // namespace

std::shared_ptr<Variant> Specialisations::find(const machine::Launch& launch) {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Variant>& variant : chosen_) {
    const auto holds = [&](const auto& known) {
      return jit::valueOf(known.first, launch) == known.second;
    };
    if (std::ranges::all_of(variant->known(), holds)) return variant;
  }
  if (candidates_.size() == kMostCandidates) thinOut();
  if (words_.empty() || chosen_.size() >= kMostChosen) return nullptr;
  std::vector<u32> values;
  values.reserve(words_.size());
  for (const jit::LaunchWord word : words_) values.push_back(jit::valueOf(word, launch));
  const auto [place, fresh] = candidates_.try_emplace(std::move(values));
  if (fresh) {
    jit::KnownWords known;
    for (size_t i = 0; i < words_.size(); ++i)
      known.emplace_hint(known.end(), words_[i], place->first[i]);
    place->second = general_.specialised(std::move(known));
  }
  if (!place->second->isWanted()) return place->second;
  return chosen_.emplace_back(std::move(candidates_.extract(place).mapped()));
}

void Specialisations::thinOut() {
  std::vector<jit::LaunchWord> steady;
  for (size_t i = 0; i < words_.size(); ++i) {
    std::set<u32> values;
    for (const auto& candidate : candidates_) values.insert(candidate.first[i]);
    if (values.size() <= kMostValues) steady.push_back(words_[i]);
  }
  words_ = std::move(steady);
  candidates_.clear();
}

}  // namespace margay::runtime
