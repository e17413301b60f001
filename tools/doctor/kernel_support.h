// Finds the kernels that cannot run, by lowering them.
#pragma once

#include <map>
#include <set>

#include "tools/dump/device_code.h"

namespace margay::tools::doctor {

enum class Depth : u8 {
  EveryKernel,
  NewForms,  ///< Only the kernels that have a new form of instruction.
};

struct KernelSupport {
  std::set<std::string> kernels;
  std::map<std::string, std::string> failures;  ///< Why each kernel cannot run.
  std::set<std::string> moduleFailures;
  bool skippedSome = false;
};

/// It uses that many threads.
KernelSupport findSupport(const std::vector<dump::Image>& images, Depth depth, u32 threads);

}  // namespace margay::tools::doctor
