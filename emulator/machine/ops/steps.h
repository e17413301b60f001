// Binds instructions to their handlers and operands, for either engine.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>

#include "emulator/machine/warp_op.h"

namespace margay::machine {

constexpr u32 rowBytes(ir::RegClass cls) { return kWarpSize * (cls == ir::RegClass::B64 ? 8 : 4); }

/// Owns what its steps point to.
class StepPool {
 public:
  /// `offsetOf` says where a register operand's row is; results come first in its numbering.
  Step bind(const ir::Inst& inst,
            const std::function<size_t(size_t operand, const ir::Operand&)>& offsetOf);

 private:
  struct alignas(32) Constant {
    std::array<std::byte, rowBytes(ir::RegClass::B64)> bytes;
  };

  Row constantRow(const ir::Operand& immediate);

  std::deque<std::vector<Row>> rows_;
  std::map<std::pair<bool, u64>, Constant> constants_;
};

}  // namespace margay::machine
