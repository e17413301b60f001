// Runs a few machine instructions, given as text, on registers that a test supplies.
#pragma once

#include <string_view>

#include "tests/support/test_device.h"

namespace margay::test {

/// One thread's registers, laid out as in states.py.
struct Registers {
  std::array<u32, 16> r{};
  u32 predicates = 0;
  std::array<u32, 3> padding{};

  u64 pair(u32 first) const { return r[first] | u64{r[first + 1]} << 32; }
  void setPair(u32 first, u64 value) {
    r[first] = static_cast<u32>(value);
    r[first + 1] = static_cast<u32>(value >> 32);
  }
};

/// Instructions are separated by semicolons. The line `loop` starts a loop, and `while` ends it and
/// repeats where P0 holds. R20 and R21 point to the thread's own registers, and c[0x0] is the bank
/// of parameters. Throws CodeError.
ir::Kernel lowerSnippet(std::string_view text, u32 architecture = 90);

/// One block, or a cluster of `blocks`, with a thread for each element. The second parameter is
/// `argument`. Throws machine::Fault.
std::vector<Registers> runSnippet(TestDevice& device, Engine engine, const ir::Kernel& kernel,
                                  const std::vector<Registers>& threads, u64 argument = 0,
                                  u32 blocks = 1);

}  // namespace margay::test
