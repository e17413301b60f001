// A kernel made ready for one engine, with the runners that earlier launches left.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "emulator/machine/engine.h"

namespace margay::runtime {

/// Whether a launch may leave some code for the JIT's, once interpreting it has cost enough.
enum class Promotion : u8 { Never, Allowed };

/// The idle runners of all kernels share one budget of memory, and past it those that have waited
/// longest are destroyed. Any thread may call any member.
class KernelCode {
 public:
  explicit KernelCode(std::unique_ptr<machine::Executable> executable,
                      Promotion promotion = Promotion::Never);
  KernelCode(const KernelCode&) = delete;
  ~KernelCode();

  bool mayBePromoted() const { return promotion_ == Promotion::Allowed; }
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
  const Promotion promotion_;
  std::vector<std::list<Idle>::iterator> idle_;  ///< The oldest first. The pool's lock guards it.
};

}  // namespace margay::runtime
