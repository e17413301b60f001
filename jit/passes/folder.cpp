#include "jit/passes/folder.h"

#include <bit>
#include <utility>

#include "emulator/base/address_map.h"
#include "emulator/ir/builder.h"
#include "emulator/semantics/evaluate.h"
#include "emulator/semantics/integer.h"
#include "jit/analysis/bounds.h"
#include "jit/analysis/emitters.h"
#include "jit/analysis/lone_lanes.h"
#include "jit/passes/expansions.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::RegClass;
using ir::Type;

u32 hashOf(const Node& node) {
  u64 hash = 0;
  const auto mix = [&](u64 word) { hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29); };
  for (auto field : {u64{static_cast<u8>(node.kind)}, u64{static_cast<u8>(node.cls)},
                     u64{static_cast<u8>(node.op)}, u64{static_cast<u8>(node.mods.type)},
                     u64{static_cast<u8>(node.mods.from)}, u64{static_cast<u8>(node.mods.compare)},
                     u64{node.mods.aux}, node.bits}) {
    mix(field + 1);
  }
  std::ranges::for_each(node.args, mix);
  return static_cast<u32>(hash);
}

bool sameValue(const Node& a, const Node& b) {
  return a.kind == b.kind && a.cls == b.cls && a.op == b.op && a.mods == b.mods &&
         a.bits == b.bits && a.args == b.args;
}

bool ignoresSign(Op op) {
  return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::And || op == Op::Or ||
         op == Op::Xor || op == Op::Shl || op == Op::Select || op == Op::Extend;
}

bool isAccess(Op op) { return op == Op::Load || op == Op::Store || op == Op::Atomic; }

}  // namespace

ValueId Folder::add(Node node) {
  node.bound = boundOf(graph_, node);
  graph_.nodes.push_back(std::move(node));
  return static_cast<ValueId>(graph_.nodes.size() - 1);
}

Folder::Latest& Folder::latestLike(const Node& node) {
  const auto probe = [&](u32 hash, auto matches) -> Latest& {
    for (size_t index = hash;; ++index) {
      Latest& entry = latest_[index & (latest_.size() - 1)];
      if (entry.value == kNone || (entry.hash == hash && matches(entry.value))) return entry;
    }
  };
  if (2 * distinct_ > latest_.size()) {
    for (const Latest& entry : std::exchange(latest_, std::vector<Latest>(4 * latest_.size()))) {
      if (entry.value != kNone) probe(entry.hash, [](ValueId) { return false; }) = entry;
    }
  }
  const u32 hash = hashOf(node);
  Latest& entry = probe(hash, [&](ValueId id) { return sameValue(graph_[id], node); });
  if (entry.value == kNone) ++distinct_;
  entry.hash = hash;
  return entry;
}

ValueId Folder::intern(Node node) {
  BlockId latestArg = 0;
  for (ValueId arg : node.args) latestArg = std::max(latestArg, graph_[arg].block);
  node.block = node.args.empty() ? 0 : graph_.hoisted(latestArg, block_);
  ValueId& latest = latestLike(node).value;
  if (latest != kNone && graph_.dominates(graph_[latest].block, node.block) &&
      graph_.inLoopsOf(graph_[latest].block, block_)) {
    return latest;
  }
  const ValueId id = latest = add(std::move(node));
  if (!graph_[id].isConstant()) graph_.blocks[graph_[id].block].nodes.push_back(id);
  return id;
}

ValueId Folder::constant(RegClass cls, u64 bits) {
  return intern({.cls = cls, .bits = bits & lowBits(ir::bitsOf(cls))});
}

ValueId Folder::phi(const std::vector<ValueId>& values, ir::RegId reg) {
  const ValueId id = add({.kind = Node::Kind::Phi,
                          .cls = graph_[values[0]].cls,
                          .block = block_,
                          .bits = reg,
                          .args = values});
  graph_.blocks[block_].phis.push_back(id);
  return id;
}

std::vector<ValueId> Folder::instruction(const ir::Inst& inst, std::vector<ValueId> args,
                                         bool isRetried) {
  if (ir::info(inst.op).kind == ir::OpKind::Pure)
    return {pure(inst.op, inst.mods, std::move(args))};
  if (inst.op == Op::Special) return {special(inst)};
  if (inst.op == Op::ReadLane && isSameInAllLanes(graph_, graph_[args[0]])) return {args[0]};
  if (isAccess(inst.op)) {
    const auto [base, added] = splitConstant(args[0]);
    args[0] = base;
    args[1] = constant(graph_[base].cls, added + graph_[args[1]].bits);
    if (isRetried && joinAtomicSum(inst.mods, args)) return {args[2]};
    if (inst.mods.space == ir::Space::Const && graph_[args[0]].isConstant()) {
      const u64 offset =
          (graph_[args[0]].bits + graph_[args[1]].bits) & lowBits(ir::bitsOf(graph_[args[0]].cls));
      if (offset < kConstantBankBytes &&
          offset % (inst.dsts.size() * ir::bitsOf(inst.mods.type) / 8) == 0)
        return readBank(inst, offset);
    }
  }
  return effect(inst, std::move(args));
}

ValueId Folder::readVariable(const ir::Operand& reg) {
  return effect({Op::ReadVariable, {.aux = reg.id()}, {reg}}, {})[0];
}

void Folder::writeVariable(ir::RegId reg, ValueId value) {
  effect({Op::WriteVariable, {.aux = reg}}, {value});
}

std::vector<ValueId> Folder::effect(const ir::Inst& inst, std::vector<ValueId> args) {
  const ValueId id = add({.kind = Node::Kind::Effect,
                          .op = inst.op,
                          .mods = inst.mods,
                          .block = block_,
                          .bits = inst.dsts.size(),
                          .args = std::move(args),
                          .origin = inst.origin});
  graph_.blocks[block_].nodes.push_back(id);
  std::vector<ValueId> results;
  results.reserve(inst.dsts.size());
  for (const ir::Operand& dst : inst.dsts) {
    results.push_back(add({.kind = Node::Kind::Result,
                           .cls = dst.cls,
                           .op = inst.op,
                           .mods = inst.mods,
                           .block = block_,
                           .args = {id}}));
  }
  return results;
}

std::vector<ValueId> Folder::readBank(const ir::Inst& inst, u64 offset) {
  std::vector<ValueId> results;
  for (const ir::Operand& dst : inst.dsts) {
    results.push_back(readBankWord(inst.mods, dst.cls, offset));
    offset += ir::bitsOf(inst.mods.type) / 8;
  }
  return results;
}

ValueId Folder::readBankWord(const ir::Mods& mods, RegClass cls, u64 offset) {
  const u32 bits = ir::bitsOf(mods.type);
  const auto known = [&](u64 at) {
    return mods.aux == ir::kParamBank ? graph_.known(parameterWord(at)) : std::nullopt;
  };
  if (bits == 64 && (known(offset) || known(offset + 4))) {
    ir::Mods half = mods;
    half.type = Type::U32;
    const ValueId low = readBankWord(half, RegClass::B32, offset);
    return pack(low, readBankWord(half, RegClass::B32, offset + 4));
  }
  if (const std::optional<u32> value = known(offset))
    return constant(cls,
                    semantics::extendBits(*value >> offset % 4 * 8, bits, ir::isSigned(mods.type)));
  return intern(
      {.kind = Node::Kind::Bank, .cls = cls, .op = Op::Load, .mods = mods, .bits = offset});
}

ValueId Folder::special(const ir::Inst& inst) {
  const RegClass cls = inst.dsts[0].cls;
  const auto which = inst.mods.as<ir::Special>();
  if (which >= ir::Special::BlockDimX && which <= ir::Special::BlockDimZ) {
    return constant(
        cls, graph_.geometry.block[inst.mods.aux - static_cast<u32>(ir::Special::BlockDimX)]);
  }
  if (which >= ir::Special::ClusterDimX && which <= ir::Special::ClusterDimZ &&
      !graph_.assumptions.clustered)
    return constant(cls, 1);
  if (which >= ir::Special::GridDimX && which <= ir::Special::GridDimZ) {
    if (const auto size =
            graph_.known(gridWord(inst.mods.aux - static_cast<u32>(ir::Special::GridDimX))))
      return constant(cls, *size);
  }
  Node node{.kind = Node::Kind::Pure, .cls = cls, .op = Op::Special, .mods = inst.mods};
  return boundOf(graph_, node) == 0 ? constant(cls, 0) : intern(std::move(node));
}

ValueId Folder::pure(Op op, const ir::Mods& mods, std::vector<ValueId> args) {
  if (op == Op::Mov) return args[0];
  Node node{.kind = Node::Kind::Pure,
            .cls = ir::resultClass(op, mods),
            .op = op,
            .mods = mods,
            .args = std::move(args)};
  if (ignoresSign(op)) node.mods.type = ir::typeOf(node.cls);
  const auto isConstant = [&](ValueId id) { return graph_[id].isConstant(); };
  if (std::ranges::all_of(node.args, isConstant)) {
    const auto bits = [&](size_t i) { return i < node.args.size() ? graph_.arg(node, i).bits : 0; };
    return constant(node.cls, semantics::evaluate(op, mods, bits(0), bits(1), bits(2)));
  }
  if ((ir::info(op).traits & ir::kCommutative) != 0 && !isConstant(node.args[1]) &&
      (isConstant(node.args[0]) || node.args[0] > node.args[1])) {
    std::swap(node.args[0], node.args[1]);
  }
  const ValueId simpler = rewrite(node);
  if (simpler != kNone) return simpler;
  return hasEmitter(node) ? intern(std::move(node)) : expanded(std::move(node));
}

ValueId Folder::expanded(Node node) {
  ir::Body body;
  ir::Builder builder(body);
  std::vector<ir::Operand> sources;
  for (ValueId arg : node.args) sources.push_back(builder.reg(graph_[arg].cls));
  const std::optional<ir::Operand> result = expand(builder, node.op, node.mods, sources);
  if (!result) return intern(std::move(node));
  std::vector<ValueId> values = node.args;
  values.resize(body.registers.size());
  for (const ir::Inst& inst : body.blocks[0].insts) {
    std::vector<ValueId> args;
    for (const ir::Operand& src : inst.srcs)
      args.push_back(src.isReg ? values[src.id()] : constant(src.cls, src.bits));
    values[inst.dsts[0].id()] = pure(inst.op, inst.mods, std::move(args));
  }
  return values[result->id()];
}

ValueId Folder::withConstant(Op op, Type type, ValueId value, u64 bits) {
  const RegClass cls = op == Op::Shl || op == Op::Shr ? RegClass::B32 : ir::classOf(type);
  return pure(op, {.type = type}, {value, constant(cls, bits)});
}

// Nodes are copied below wherever a new one may be made, since that moves them all.

ValueId Folder::rewrite(const Node& node) {
  if (ir::isFloat(node.mods.type) || node.op == Op::Convert) return kNone;
  if (boundOf(graph_, node) == 0) return constant(node.cls, 0);
  switch (node.op) {
    case Op::Select: return rewriteSelect(node);
    case Op::Compare: return rewriteCompare(node);
    case Op::Extend: return rewriteExtend(node);
    case Op::Pack: return rewritePack(node);
    default: break;
  }
  if (node.args.size() != 2) return kNone;
  if (graph_.arg(node, 1).isConstant()) return rewriteWithConstant(node, graph_.arg(node, 1).bits);
  if (node.cls == RegClass::B32 && (node.op == Op::Add || node.op == Op::Sub))
    return remainderBySum(node);
  // The absolute value of what cannot be negative.
  if (const Node& second = graph_.arg(node, 1);
      node.op == Op::Max && node.mods.type == Type::S32 && graph_.arg(node, 0).isSmall() &&
      second.is(Op::Sub) && graph_.arg(second, 0).bound == 0 && second.args[1] == node.args[0]) {
    return node.args[0];
  }
  // Constants move to the outside of an address, where they become its offset or name its window.
  for (size_t side = 0; side < 2 && node.op == Op::Add && node.cls == RegClass::B64; ++side) {
    const Node inner = graph_.arg(node, side);
    if (!inner.is(Op::Add) || !graph_.arg(inner, 1).isConstant()) continue;
    return pure(Op::Add, node.mods,
                {pure(Op::Add, node.mods, {inner.args[0], node.args[1 - side]}), inner.args[1]});
  }
  return kNone;
}

ValueId Folder::rewriteWithConstant(const Node& node, u64 bits) {
  const ValueId value = node.args[0];
  const Node inner = graph_[value];
  const Type type = node.mods.type, plain = ir::typeOf(node.cls);
  const u64 ones = lowBits(ir::bitsOf(node.cls));
  const bool nonNegative = !ir::isSigned(type) || (inner.bound <= ones / 2 && bits <= ones / 2);
  if (inner.is(node.op) && (ir::info(node.op).traits & ir::kCommutative) != 0 &&
      ignoresSign(node.op) && graph_.arg(inner, 1).isConstant()) {
    return pure(node.op, node.mods,
                {inner.args[0], pure(node.op, node.mods, {inner.args[1], node.args[1]})});
  }
  switch (node.op) {
    case Op::Sub: return withConstant(Op::Add, type, value, 0 - bits);
    case Op::Or: return bits == 0 ? value : bits == ones ? node.args[1] : kNone;
    case Op::Add:
    case Op::Xor:
    case Op::Shl: return bits == 0 ? value : kNone;
    case Op::And:
      return (lowBits(static_cast<u32>(std::bit_width(inner.bound))) & ~bits) == 0 ? value : kNone;
    case Op::Min: return nonNegative && inner.bound <= bits ? value : kNone;
    case Op::Max: return nonNegative && leastOf(graph_, inner) >= bits ? value : kNone;
    case Op::Mul:
      if (inner.is(Op::Sub) && graph_.arg(inner, 0).bound == 0)
        return withConstant(Op::Mul, type, inner.args[1], 0 - bits);
      return std::has_single_bit(bits)
                 ? withConstant(Op::Shl, type, value, static_cast<u64>(std::countr_zero(bits)))
                 : kNone;
    case Op::Shr:
      if (bits == 0) return value;
      if (type != plain && nonNegative) return withConstant(Op::Shr, plain, value, bits);
      return rewriteShiftRight(node, bits);
    case Op::Div:
    case Op::Rem: return nonNegative ? rewriteUnsignedDivision(node, bits) : kNone;
    default: return kNone;
  }
}

/// Of a Div or a Rem whose operands are not negative, whatever their type.
ValueId Folder::rewriteUnsignedDivision(const Node& node, u64 divisor) {
  const ValueId value = node.args[0];
  const Type plain = ir::typeOf(node.cls);
  if (node.op == Op::Rem && graph_[value].bound < divisor) return value;
  if (node.mods.type != plain) return withConstant(node.op, plain, value, divisor);
  if (!std::has_single_bit(divisor)) return kNone;
  if (node.op == Op::Rem) return withConstant(Op::And, plain, value, divisor - 1);
  return withConstant(Op::Shr, plain, value, static_cast<u64>(std::countr_zero(divisor)));
}

ValueId Folder::rewriteShiftRight(const Node& node, u64 count) {
  const Node inner = graph_.arg(node, 0);
  const Type type = node.mods.type;
  const u32 width = ir::bitsOf(node.cls);
  if (type != ir::typeOf(node.cls)) return quotientByShift(inner, count, true);
  if (count < width && graph_.constantOperand(inner, Op::Shl) == count &&
      graph_.arg(inner, 0).bound <= lowBits(width) >> count) {
    return inner.args[0];
  }
  if (width != 64 || count != 32) return quotientByShift(inner, count, false);
  const ValueId high = inner.is(Op::Pack) ? inner.args[1] : highWordOfSum(inner);
  return high == kNone ? kNone : pure(Op::Extend, {.type = type, .from = Type::U32}, {high});
}

ValueId Folder::rewriteExtend(const Node& node) {
  const Node source = graph_.arg(node, 0);
  const u32 from = ir::bitsOf(node.mods.from), to = ir::bitsOf(node.cls);
  const auto extend = [&](Type type, ValueId value) {
    return pure(Op::Extend, {.type = node.mods.type, .from = type}, {value});
  };
  const bool changesNothing =
      from >= to || source.bound <= lowBits(ir::isSigned(node.mods.from) ? from - 1 : from);
  if (changesNothing && source.cls == node.cls) return node.args[0];
  if (source.cls == RegClass::B64 && std::min(from, to) <= 32) {
    const bool widensWord = source.is(Op::Extend) && ir::bitsOf(source.mods.from) == 32 &&
                            graph_.arg(source, 0).cls == RegClass::B32;
    if (source.is(Op::Pack) || widensWord)
      return extend(from > 32 ? Type::U32 : node.mods.from, source.args[0]);
    // The low word of a multiple of a word needs no wide lanes.
    const auto factors = to == 32 && from >= 32 ? factorsOf(node.args[0]) : std::nullopt;
    const ValueId narrow =
        factors && graph_[(*factors)[1]].isConstant() ? wordOf((*factors)[0], false) : kNone;
    if (narrow != kNone)
      return withConstant(Op::Mul, Type::U32, narrow, graph_[(*factors)[1]].bits);
  }
  // One spelling for each change of width, so that the later passes need know only that.
  if (changesNothing && node.mods.from != Type::U32) return extend(Type::U32, node.args[0]);
  if (to == 64 && (from < 32 || source.cls == RegClass::B64)) {
    const ValueId word =
        pure(Op::Extend, {.type = Type::U32, .from = node.mods.from}, {node.args[0]});
    return extend(ir::isSigned(node.mods.from) ? Type::S32 : Type::U32, word);
  }
  return kNone;
}

ValueId Folder::rewritePack(const Node& node) {
  if (graph_.arg(node, 1).bound != 0) return joiner_.join(node.args[0], node.args[1], block_);
  const ValueId whole = wholeOfLowWord(graph_, node.args[0]);
  if (whole != kNone && graph_[whole].bound <= lowBits(32)) return whole;
  return pure(Op::Extend, {.type = Type::U64, .from = Type::U32}, {node.args[0]});
}

/// A guarded instruction of machine code is a selection, and often one of several with its guard.
ValueId Folder::rewriteSelect(const Node& node) {
  const Node& condition = graph_.arg(node, 0);
  if (condition.isConstant()) return node.args[condition.bits != 0 ? 1 : 2];
  if (node.args[1] == node.args[2]) return node.args[1];
  if (node.cls == RegClass::Pred && graph_.arg(node, 1).isConstant() &&
      graph_.arg(node, 2).isConstant())
    return withConstant(Op::Xor, Type::Pred, node.args[0], graph_.arg(node, 2).bits);
  if (condition.is(Op::Xor) && graph_.arg(condition, 1).isConstant())
    return pure(Op::Select, node.mods, {condition.args[0], node.args[2], node.args[1]});
  for (size_t side = 1; side <= 2; ++side) {
    const Node& inner = graph_.arg(node, side);
    if (!inner.is(Op::Select) || inner.args[0] != node.args[0]) continue;
    std::vector<ValueId> args = node.args;
    args[side] = inner.args[side];
    return pure(Op::Select, node.mods, std::move(args));
  }
  return node.cls == RegClass::Pred ? joinCompares(node) : quotientByCorrection(node);
}

ValueId Folder::word(ValueId whole, u32 index) {
  return pure(Op::Extend, {.type = Type::U32, .from = Type::U64},
              {withConstant(Op::Shr, Type::U64, whole, 32 * index)});
}

}  // namespace margay::jit
