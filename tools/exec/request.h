// What `margay exec` is asked to do.
#pragma once

#include <optional>

#include "tools/exec/argument.h"
#include "tools/exec/registers.h"

namespace margay::tools::exec {

struct Request {
  /// An argument's index, or else a register's name.
  struct Output {
    std::optional<size_t> argument;
    std::string name;
  };

  std::string file;
  std::optional<std::string> kernel;
  std::optional<u32> architecture;
  Dim3 grid, block;
  u32 dynamicSharedBytes = 0;
  std::vector<Argument> arguments;
  std::vector<RegisterSetting> registers;
  std::vector<RegisterSetting> constants;  ///< Named as c[0x2][0x10].
  std::vector<Output> outputs;
};

}  // namespace margay::tools::exec
