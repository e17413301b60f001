// Does with a module all that the runtime does before it runs a kernel.
#pragma once

#include "emulator/ir/kernel.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/module.h"

namespace margay {

/// A few bytes of input can declare gigabytes, which is no fault.
inline constexpr u64 kLargestInitialised = 1 << 20;

/// Runs a step whose refusal does not stop the others.
template <class Step>
void attempt(Step step) {
  try {
    step();
  } catch (const CodeError&) {
    // Refusal is the right answer to most inputs.
  }
}

inline void exercise(const Module& module) {
  Placement placement{.constants = u64{1} << 40};
  for (size_t index = 0; index < module.variables().size(); ++index) {
    placement.variables.push_back((index + 2) << 40);
  }
  for (size_t index = 0; index < module.variables().size(); ++index) {
    if (module.variables()[index].size > kLargestInitialised) continue;
    std::vector<std::byte> storage(module.variables()[index].size);
    attempt([&] { module.initialiseVariable(index, placement, storage); });
  }
  std::vector<std::byte> bank(module.constantBytes());
  attempt([&] { module.initialiseConstants(placement, bank); });
  for (const std::string& kernel : module.kernels()) {
    attempt([&] { ir::prepare(module.lower(kernel, placement).program); });
  }
}

}  // namespace margay
