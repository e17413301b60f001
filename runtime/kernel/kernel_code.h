// A kernel made ready for one engine, with the runners that earlier launches left.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "emulator/machine/engine.h"

namespace margay::runtime {

/// The idle runners of all kernels share one budget of memory, and past it those that have waited
/// longest are destroyed. Any thread may call any member.
class KernelCode {
 public:
  KernelCode(std::unique_ptr<machine::Executable> executable, bool interpreted);
  KernelCode(const KernelCode&) = delete;
  ~KernelCode();

  bool interpreted() const { return interpreted_; }
  std::unique_ptr<machine::Runner> takeRunner();
  /// It must be unbound.
  void giveRunner(std::unique_ptr<machine::Runner> runner);

 private:
  struct Idle {
    KernelCode* code = nullptr;
    std::unique_ptr<machine::Runner> runner;
    size_t bytes = 0;
  };
  struct Pool;

  Pool& pool_;  ///< Its maker's: a plugin's library has a pool of its own.
  const std::unique_ptr<machine::Executable> executable_;
  const bool interpreted_;
  std::vector<std::list<Idle>::iterator> idle_;  ///< The oldest first. The pool's lock guards it.
};

}  // namespace margay::runtime
