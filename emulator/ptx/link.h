// Joins separately compiled PTX modules into one, as a device linker joins objects.
#pragma once

#include <span>

#include "emulator/ptx/parse/source.h"

namespace margay::ptx {

struct LinkInput {
  Source source;
  bool onDemand = false;  ///< As in an archive: it is taken only if it defines a missing name.
};

struct Linked {
  std::string text;  ///< Empty if no input was taken.
  std::vector<std::string>
      undefined;  ///< Used, but neither defined nor part of the device runtime.
};

/// Whether a function of that name is one that no module has to define.
bool inDeviceRuntime(std::string_view name);

/// Names private to an input are kept unless they clash. Throws CodeError for a name with two
/// strong definitions. Other mistakes pass through, to be found when the result is loaded.
Linked link(std::span<const LinkInput> inputs);

}  // namespace margay::ptx
