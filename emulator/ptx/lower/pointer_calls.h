// What a kernel's calls through pointers may lead to.
#pragma once

#include <map>

#include "emulator/ir/program.h"
#include "emulator/ptx/parse/index.h"

namespace margay::ptx {

class KernelState;

class PointerCalls {
 public:
  /// The functions whose addresses are taken, of those that pass their words in one way.
  struct Targets {
    std::vector<const FunctionEntry*> defined, undefined;
    std::optional<u32> dispatcher;
  };

  Targets& targetsLike(const ModuleIndex& module, const Signature& signature);

  /// A call tests for each of its targets, which over many calls would be quadratic. So past a
  /// budget this gives the number of one function that does so for them all. That takes a 64-bit
  /// pointer after the arguments, and gives after the results whether it led to a defined function.
  std::optional<u32> dispatcherFor(KernelState& kernel, Targets& targets, const ir::Origin& call);

 private:
  using Words = std::vector<ir::RegClass>;

  std::map<std::pair<Words, Words>, Targets> targets_;
  size_t tests_ = 0;
};

}  // namespace margay::ptx
