// What a cubin's kernels take of a GPU, which holds also when the PTX that it was made from runs.
#pragma once

#include "emulator/binary/cubin.h"
#include "emulator/sass/decode/instruction.h"

namespace margay::sass {

inline constexpr u32 kStackPointer = 1;

/// How far an instruction moves the stack pointer down.
u32 frameOf(const Instruction& instruction);

/// Any thread may call any member.
class Resources {
 public:
  /// Throws CodeError.
  explicit Resources(std::string cubin);
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  std::string_view bytes() const { return bytes_; }
  const cubin::Cubin& cubin() const { return cubin_; }
  /// Null if there is no such kernel.
  const cubin::Function* findKernel(std::string_view name) const;
  /// The stack that one call of a function takes in that kernel. For the kernel itself, all that
  /// the compiler could count. Empty if the cubin does not tell.
  std::optional<u32> frameBytes(std::string_view kernel, std::string_view function) const;

 private:
  const cubin::Function* find(std::string_view name) const;
  std::optional<u32> decodeFrame(const cubin::Function& function) const;

  const std::string bytes_;
  const cubin::Cubin cubin_;
  std::map<std::string_view, const cubin::Function*> functions_;
};

}  // namespace margay::sass
