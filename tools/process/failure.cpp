#include "tools/process/failure.h"

#include <cstdio>

#include "emulator/binary/input_file.h"
#include "runtime/config/options.h"

namespace margay::tools {

int reportFailure(const std::exception& error) {
  std::fprintf(stderr, "margay: %s\n", error.what());
  if (const auto* failure = dynamic_cast<const Failure*>(&error))
    return static_cast<int>(failure->status());
  const bool isUsers = dynamic_cast<const InputError*>(&error) != nullptr ||
                       dynamic_cast<const runtime::OptionError*>(&error) != nullptr;
  return static_cast<int>(isUsers ? Failure::Status::Usage : Failure::Status::Internal);
}

}  // namespace margay::tools
