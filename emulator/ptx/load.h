// The way in to the PTX front end.
#pragma once

#include <memory>

#include "emulator/module.h"

namespace margay::ptx {

/// How much of a module is read as it loads.
enum class Validation : u8 {
  None,     ///< A mistake in a function fails the kernels that use it, when they are lowered.
  ForLink,  ///< Any mistake fails the load.
  Whole,    ///< So does a call of a function that the module does not define.
};

/// Indexes a module. `name` is what errors call it, as in `name:12:7: ...`. Both throw CodeError.
std::unique_ptr<Module> load(std::string text, std::string name);
std::unique_ptr<Module> loadWith(std::string text, std::string name, Validation validation,
                                 GpuFrames frames = {});

}  // namespace margay::ptx
