#include "emulator/machine/x86/host_features.h"

// Before glibc 2.38, this header uses a name of C that Clang lacks in C++.
#define _Bool bool
#include <sys/platform/x86.h>

namespace margay::machine {

bool hostHasAvx2() {
  static const bool has = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                          CPU_FEATURE_ACTIVE(F16C) && CPU_FEATURE_ACTIVE(BMI1) &&
                          CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT);
  return has;
}

bool hostHasAvx512() {
  static const bool has = hostHasAvx2() && CPU_FEATURE_ACTIVE(AVX512F) &&
                          CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
                          CPU_FEATURE_ACTIVE(AVX512VL) && CPU_FEATURE_ACTIVE(AVX512CD);
  return has;
}

}  // namespace margay::machine
