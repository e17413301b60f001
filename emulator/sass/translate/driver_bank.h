// What the driver puts in constant bank 0, ahead of a kernel's parameters.
#pragma once

#include <optional>

#include "emulator/sass/translate/code.h"

namespace margay::sass {

class DriverBank {
 public:
  explicit DriverBank(const Entry& kernel)
      : kernel_(kernel), table_(tableOf(kernel.architecture)) {}

  /// The usual offset of the first parameter.
  static u32 sizeFor(u32 architecture);
  /// What the word at an offset holds, such as `blockDim.x`; empty if that is not known.
  static std::string nameOf(u32 architecture, u32 offset);
  static constexpr std::string_view kUnusedName = "a descriptor or %envreg, here 0";
  u32 size() const { return kernel_.parameterBase.value_or(sizeFor(kernel_.architecture)); }
  /// Fermi has the top of the stack in a bank of its own.
  static bool isStackTop(u32 architecture, u32 bank, s64 offset) {
    return architecture < kFirstKepler && bank == 1 && offset == 0x100;
  }
  void setStackTop(ir::Operand top) { stackTop_ = top; }
  ir::Operand stackTop() const { return stackTop_; }
  /// Emits the word at an offset; empty if its meaning is not known.
  std::optional<ir::Operand> read(ir::Builder& builder, u32 offset);
  /// Whether the hardware holds this word once for each size of cluster, so that code reads it at
  /// an index. Every copy has the launch's value here.
  bool hasCopies(u32 offset) const;
  /// The shared memory after the block's own that the words read so far lead to.
  u32 trailingSharedBytes() const { return trailingSharedBytes_; }

 private:
  enum class Field : u8;
  struct Row;
  struct Table;

  static const Table& tableOf(u32 architecture);
  ir::Operand emit(ir::Builder& builder, Field field, u32 word);
  /// Notes that the code knows of the reserved part of shared memory, and returns its size.
  u32 reserveShared();
  ir::Operand reservedSharedAddress(ir::Builder& builder, u32 offset);

  const Entry& kernel_;
  const Table& table_;
  ir::Operand stackTop_;
  u32 trailingSharedBytes_ = 0;
};

}  // namespace margay::sass
