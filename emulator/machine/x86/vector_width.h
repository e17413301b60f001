// Names the copies of code that is built once for each width of vector.
#pragma once

#include "emulator/machine/x86/host_features.h"

namespace margay::machine {

struct Avx2 {};
struct Avx512 {};

/// Calls `use` with the widest that the host has, which must have AVX2.
template <class Use>
auto withWidestVectors(Use use) {
  return hostHasAvx512() ? use(Avx512{}) : use(Avx2{});
}

}  // namespace margay::machine
