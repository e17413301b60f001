#include "emulator/sass/lower/kernel_state.h"

#include <fmt/core.h>

#include "emulator/base/address_map.h"
#include "emulator/recipes/expr.h"
#include "emulator/recipes/specials.h"
#include "emulator/recipes/transfers.h"

namespace margay::sass {
namespace {

using ir::Special;
using ir::recipes::Expr;

constexpr u32 kFirstWithClusters = 90;

OperandKind kindOf(const Guard& guard) {
  return guard.uniform ? OperandKind::UniformPredicate : OperandKind::Predicate;
}

bool names(const Guard& guard, OperandKind kind, u32 number) {
  return kindOf(guard) == kind && guard.number == number;
}

bool implies(const Guard& guard, const Guard& other) {
  return other.always() ||
         (names(guard, kindOf(other), other.number) && guard.inverted == other.inverted);
}

}  // namespace

KernelState::KernelState(ir::Builder& builder, u32 architecture, BankReader& banks, u32 sharedBytes,
                         DevicePtr narrowBase)
    : builder_(builder),
      architecture_(architecture),
      banks_(banks),
      sharedBytes_(sharedBytes),
      narrowBase_(narrowBase),
      groups_(builder) {
  if (architecture < kFirstWithClusters) return;
  const Expr rank = ir::recipes::clusterRank(builder);
  inCluster_ = (ir::recipes::volume(builder, Special::ClusterDimX) > 1).operand();
  clusterRank_ = rank.operand();
  sharedBase_ = (rank << kClusterRankShift).operand();
}

ir::Operand KernelState::reg(OperandKind kind, u32 number) {
  const bool predicate = isPredicate(kind);
  if (number == (predicate ? kTruePredicate : kZeroRegister))
    return predicate ? ir::immPred(true) : ir::imm32(0);
  const auto [place, fresh] = registers_.try_emplace({kind, number});
  if (fresh && predicate && number >= kFirstFlag) {
    place->second = builder_.reg(ir::RegClass::Pred, std::string(kFlagNames[number - kFirstFlag]));
  } else if (fresh) {
    const bool uniform =
        kind == OperandKind::UniformRegister || kind == OperandKind::UniformPredicate;
    place->second =
        builder_.reg(predicate ? ir::RegClass::Pred : ir::RegClass::B32,
                     fmt::format("{}{}{}", uniform ? "U" : "", predicate ? 'P' : 'R', number));
  }
  return place->second;
}

void KernelState::assign(OperandKind kind, u32 number, ir::Operand value) {
  const ir::Operand target = reg(kind, number);
  if (!target.isReg) return;
  builder_.assign(target, value);
  guardedValues_.erase({kind, number});
  if (kind == OperandKind::Register) {
    ++writes_[number];
    products_.erase(number);
  }
  if (!isPredicate(kind)) return;
  std::erase_if(guardedValues_,
                [&](const auto& entry) { return names(entry.second.first, kind, number); });
  std::erase_if(carries_, [&](const auto& entry) {
    const auto& [name, source] = entry;
    return names(source.guard, kind, number) ||
           (name.first == kind && (name.second == number || source.second == number));
  });
}

ir::Operand KernelState::read(OperandKind kind, u32 number, const Guard& guard) {
  const auto found = guardedValues_.find({kind, number});
  const bool known = found != guardedValues_.end() && implies(guard, found->second.first);
  return known ? found->second.second : reg(kind, number);
}

void KernelState::setGuardedValue(OperandKind kind, u32 number, const Guard& guard,
                                  ir::Operand value) {
  guardedValues_[{kind, number}] = {guard, value};
}

ir::Operand KernelState::hidden(Hidden which) {
  const auto [place, fresh] = hidden_.try_emplace(which);
  if (fresh) place->second = builder_.reg(ir::RegClass::B32);
  return place->second;
}

ir::Operand KernelState::condition(const Guard& guard) {
  const Expr holds(builder_, ir::Type::Pred, reg(kindOf(guard), guard.number));
  return (guard.inverted ? ~holds : holds).operand();
}

void KernelState::startBlock() {
  carries_.clear();
  products_.clear();
  guardedValues_.clear();
}

ir::Operand KernelState::members() {
  if (!isGuarded_) return collective_.value_or(groups_.current());
  if (!passing_) passing_ = builder_.reg(ir::RegClass::B32);
  return *passing_;
}

void KernelState::emitGuarded(ir::Operand condition, const std::function<void()>& body) {
  const ir::BlockId before = builder_.block();
  isGuarded_ = true;
  ir::recipes::emitIf(builder_, condition, body);
  isGuarded_ = false;
  if (!passing_) return;
  const ir::BlockId after = builder_.block();
  builder_.moveTo(before);
  builder_.emit(ir::Op::Ballot, {.type = ir::Type::U32, .flags = ir::kImplicit}, {*passing_},
                {members(), condition});
  passing_.reset();
  builder_.moveTo(after);
}

const CarrySource* KernelState::carrySource(const Operand& predicate, const Guard& guard) const {
  const auto found = carries_.find({predicate.kind, predicate.number});
  if (found == carries_.end() || predicate.inverted) return nullptr;
  return implies(guard, found->second.guard) ? &found->second : nullptr;
}

const PartialProduct* KernelState::partialProduct(u32 number) const {
  const auto found = products_.find(number);
  return found != products_.end() ? &found->second : nullptr;
}

void KernelState::setCarrySource(const Operand& predicate, CarrySource source) {
  if (predicate.number != kTruePredicate)
    carries_[{predicate.kind, predicate.number}] = std::move(source);
}

}  // namespace margay::sass
