// All that decides which image of some device code runs, and how it is read.
#pragma once

#include "emulator/binary/code_target.h"
#include "emulator/ptx/load.h"
#include "emulator/ptx/tune.h"
#include "runtime/config/options.h"

namespace margay::runtime {

/// What becomes of code in which the device presented finds nothing that it can run.
enum class ForeignCode : u8 { Accept, Announce, Refuse };

struct LoadOptions {
  u32 architecture = Options{}.architecture;
  IsaChoice isa = IsaChoice::Auto;
  ForeignCode foreign = ForeignCode::Accept;
  bool forcePtx = false, disablePtx = false;

  // These three concern only PTX that a driver would compile.
  ptx::Validation validation = ptx::Validation::None;
  ptx::TuningOptions tuning;
  std::optional<CodeTarget> compileFor;  ///< By default, the device.

  static LoadOptions of(const Options& options) {
    return {options.architecture, options.isa,
            options.explicitArchitecture ? ForeignCode::Refuse : ForeignCode::Announce,
            options.forcePtx, options.disablePtx};
  }
};

}  // namespace margay::runtime
