// What ends a launch early.
#pragma once

#include <stdexcept>
#include <string>

#include "emulator/base/scalars.h"

namespace margay::machine {

/// As thrown by Runner::run, its text is a whole report of several lines that names the kernel,
/// the thread and the instruction, without the `margay: ` prefix or a last newline. A tool that
/// has reported one itself throws it on with no text.
class Fault : public std::runtime_error {
 public:
  enum class Kind : u8 {
    IllegalAddress,
    MisalignedAddress,
    InvalidAddressSpace,
    IllegalInstruction,
    InvalidPc,
    StackOverflow,
    Trap,
    Assert,  ///< The service has printed CUDA's own message, so it needs no report.
    Deadlock,
    Timeout,  ///< Its text only says where one cluster's warps are, each after a newline.
  };

  Fault(Kind kind, const std::string& text) : std::runtime_error(text), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace margay::machine
