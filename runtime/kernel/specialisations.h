// Versions of a compiled kernel for the sizes and parameters with which it spends most time.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/machine/launch.h"
#include "jit/ssa/assumptions.h"

namespace margay::runtime {

class Variant;

/// Any thread may call any member.
class Specialisations {
 public:
  /// `general` must outlast it.
  Specialisations(const Variant& general, std::vector<jit::LaunchWord> words)
      : general_(general), words_(std::move(words)) {}

  /// The variant for a launch's values, which may have yet to earn its compiling; or null.
  std::shared_ptr<Variant> find(const machine::Launch& launch);

 private:
  void thinOut();

  const Variant& general_;
  std::mutex mutex_;
  std::vector<jit::LaunchWord> words_;  ///< Less those that have been seen to keep changing.
  /// Those whose compiling has been asked for.
  std::vector<std::shared_ptr<Variant>> chosen_;
  /// The others, by the values of `words_`.
  std::map<std::vector<u32>, std::shared_ptr<Variant>> candidates_;
};

}  // namespace margay::runtime
