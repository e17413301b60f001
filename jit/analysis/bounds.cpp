#include "jit/analysis/bounds.h"

#include <bit>

namespace margay::jit {
namespace {

using ir::Op;
using ir::Special;

constexpr u64 kUnknown = ~u64{0};

u64 boundOfSpecial(const Graph& graph, Special which) {
  if (which >= Special::BlockIdX && which <= Special::BlockIdZ) {
    const u32 axis = static_cast<u32>(which) - static_cast<u32>(Special::BlockIdX);
    if (const std::optional<u32> size = graph.known(gridWord(axis))) return *size - 1;
  }
  const Geometry& geometry = graph.geometry;
  const Dim3 block = geometry.block;
  const u64 lastThread = alignUp(block.volume(), u64{geometry.lanes()}) - 1;
  switch (which) {
    case Special::TidX: return block.volume() == block.x ? lastThread : block.x - 1;
    case Special::TidY: return block.y - 1;
    case Special::TidZ: return block.z - 1;
    case Special::LaneId: return kWarpSize - 1;
    case Special::WarpId: return lastThread / kWarpSize;
    case Special::BlockIdX:
    case Special::GridDimX: return lowBits(31);
    case Special::BlockIdY:
    case Special::BlockIdZ:
    case Special::GridDimY:
    case Special::GridDimZ: return lowBits(16);
    default: return kUnknown;
  }
}

u64 boundOfPure(const Graph& graph, const Node& node) {
  if (node.op == Op::Special) return boundOfSpecial(graph, node.mods.as<Special>());
  const u64 a = graph.arg(node, 0).bound, b = node.args.size() > 1 ? graph.arg(node, 1).bound : 0;
  const bool byConstant = node.args.size() > 1 && graph.arg(node, 1).isConstant();
  const u64 largestPositive = lowBits(ir::bitsOf(node.cls) - 1);
  const bool nonNegative = !ir::isSigned(node.mods.type) || std::max(a, b) <= largestPositive;
  u64 result = 0;
  switch (node.op) {
    case Op::Add: return __builtin_add_overflow(a, b, &result) ? kUnknown : result;
    case Op::Mul: return __builtin_mul_overflow(a, b, &result) ? kUnknown : result;
    case Op::MulHi: return nonNegative && node.cls == ir::RegClass::B32 ? a * b >> 32 : kUnknown;
    case Op::Pack: return b << 32 | a;
    case Op::Shl:
      return b >= 64 || __builtin_mul_overflow(a, u64{1} << b, &result) ? kUnknown : result;
    case Op::Shr: return !nonNegative ? kUnknown : !byConstant ? a : b < 64 ? a >> b : 0;
    case Op::And: return std::min(a, b);
    case Op::Or:
    case Op::Xor: return lowBits(static_cast<u32>(std::bit_width(a | b)));
    case Op::Min: return nonNegative ? std::min(a, b) : kUnknown;
    case Op::Max: return std::max(a, b);
    case Op::Div: return nonNegative && byConstant && b != 0 ? a / b : kUnknown;
    case Op::Rem: return nonNegative && byConstant && b != 0 ? b - 1 : kUnknown;
    case Op::Select: return std::max(b, graph.arg(node, 2).bound);
    case Op::Popc:
    case Op::Clz: return ir::bitsOf(node.mods.type);
    case Op::Extend: {
      const u64 kept = lowBits(ir::bitsOf(node.mods.from));
      return !ir::isSigned(node.mods.from) ? std::min(a, kept) : a <= kept / 2 ? a : kUnknown;
    }
    default: return kUnknown;
  }
}

u64 unclampedBound(const Graph& graph, const Node& node) {
  switch (node.kind) {
    case Node::Kind::Constant: return node.bits;
    case Node::Kind::Pure: return boundOfPure(graph, node);
    case Node::Kind::Bank:
    case Node::Kind::Result:
      if (node.op == Op::ReadLane) return graph.arg(graph.arg(node, 0), 0).bound;
      return node.op == Op::Load && !ir::isSigned(node.mods.type)
                 ? lowBits(ir::bitsOf(node.mods.type))
                 : kUnknown;
    default: return kUnknown;
  }
}

}  // namespace

u64 boundOf(const Graph& graph, const Node& node) {
  return std::min(unclampedBound(graph, node), lowBits(ir::bitsOf(node.cls)));
}

u64 leastOf(const Graph& graph, const Node& node) {
  if (node.isConstant()) return node.bits;
  const std::optional<u64> added = graph.constantOperand(node, Op::Add);
  // A sum that might wrap has no bound.
  return added && node.bound < lowBits(ir::bitsOf(node.cls)) ? *added : 0;
}

}  // namespace margay::jit
