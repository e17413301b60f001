// What a Module also is, if its kernels can launch each other.
#pragma once

#include <optional>
#include <string>

#include "emulator/base/scalars.h"

namespace margay {

class KernelAddresses {
 public:
  /// The kernel that the module's code names by this address.
  virtual std::optional<std::string> kernelAt(u64 address) const = 0;

 protected:
  ~KernelAddresses() = default;
};

}  // namespace margay
