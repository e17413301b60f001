#include "emulator/machine/x86/host_features.h"

#include <sys/platform/x86.h>

namespace margay::machine {

bool hostHasAvx2() {
  static const bool has = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                          CPU_FEATURE_ACTIVE(F16C) && CPU_FEATURE_ACTIVE(BMI1) &&
                          CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT);
  return has;
}

}  // namespace margay::machine
