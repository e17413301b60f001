// The error that every reader and front end throws.
#pragma once

#include <stdexcept>
#include <string>

#include "emulator/base/scalars.h"

namespace margay {

/// Device code that cannot be used. The message says where and why.
class CodeError : public std::runtime_error {
 public:
  enum class Kind : u8 { BadImage, BadPtx, Unsupported };

  CodeError(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace margay
