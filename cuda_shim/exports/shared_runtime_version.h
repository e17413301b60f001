// The version of the libcudart that a program would have loaded without Margay.
#pragma once

namespace margay::shim {

/// As cudaRuntimeGetVersion gives it. `otherwise`, if the machine has no such library.
int findSharedRuntimeVersion(int major, int otherwise);

template <int kMajor>
int sharedRuntimeVersion() {
  // With no library to ask, it is the newest whose calls the driver has.
  static const int version = findSharedRuntimeVersion(kMajor, kMajor == 12 ? 12090 : 13000);
  return version;
}

}  // namespace margay::shim
