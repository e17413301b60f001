// Contracts multiplications and additions into FFma where ptxas does.
//
// ptxas works on one stretch of straight-line code at a time. It fuses a product only if every use,
// through copies and negations, is a fusable addition in that stretch. Products with one use go
// first; of two products in one addition, the one with fewer uses wins, and then the first.
//
// The multiplication itself stays, for ir::simplify to remove if nothing reads it.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/recipes/floats.h"
#include "emulator/semantics/evaluate.h"

namespace margay::ptx {
namespace {

using ir::BlockId;
using ir::Inst;
using ir::kNone;
using ir::Op;
using ir::RegId;

struct GuardedInst {
  Inst* inst;
  bool guarded;
};

/// Instructions that ptxas has in one basic block, in order.
using Stretch = std::vector<GuardedInst>;

/// Cuts a body into stretches. Jumps to a block with no other way in, and guards on pure
/// instructions, do not end one; a call or a fence does.
class StretchFinder {
 public:
  explicit StretchFinder(ir::Body& body) : body_(body), entries_(body.blocks.size()) {
    entries_[0] = 1;
    reachable_ = {0};
    for (size_t next = 0; next < reachable_.size(); ++next) {
      const ir::Terminator& end = body.blocks[reachable_[next]].end;
      for (u32 i = 0; i < end.targetCount(); ++i) {
        if (entries_[end.targets[i]]++ == 0) reachable_.push_back(end.targets[i]);
      }
    }
  }

  std::vector<Stretch> find() {
    std::vector<bool> continues(body_.blocks.size());
    for (const BlockId id : reachable_) {
      const Continuation next = continuation(body_.blocks[id]);
      if (next.guarded != kNone) continues[next.guarded] = true;
      if (next.block != kNone) continues[next.block] = true;
    }
    for (const BlockId first : reachable_) {
      if (continues[first]) continue;
      stretches_.emplace_back();
      for (BlockId id = first; id != kNone;) {
        append(id, false);
        const Continuation next = continuation(body_.blocks[id]);
        if (next.guarded != kNone) append(next.guarded, true);
        id = next.block;
      }
    }
    return std::move(stretches_);
  }

 private:
  struct Continuation {
    BlockId guarded = kNone;
    BlockId block = kNone;
  };

  Continuation continuation(const ir::Block& block) const {
    const auto [first, second] = block.end.targets;
    if (block.end.targetCount() == 1 && entries_[first] == 1) return {kNone, first};
    if (block.end.targetCount() != 2) return {};
    if (isGuarded(block.end, first, second)) return {first, second};
    if (isGuarded(block.end, second, first)) return {second, first};
    return {};
  }

  /// Whether `arm` is the one pure guest instruction that `branch` is the guard of.
  bool isGuarded(const ir::Terminator& branch, BlockId arm, BlockId join) const {
    const ir::Block& block = body_.blocks[arm];
    return entries_[arm] == 1 && entries_[join] == 2 && block.end.targetCount() == 1 &&
           block.end.targets[0] == join && !block.insts.empty() &&
           std::ranges::all_of(block.insts, [&](const Inst& inst) {
             return inst.origin == branch.origin && info(inst.op).kind == ir::OpKind::Pure;
           });
  }

  void append(BlockId id, bool guarded) {
    for (Inst& inst : body_.blocks[id].insts) {
      stretches_.back().push_back({&inst, guarded});
      if (inst.op == Op::Call || inst.op == Op::Fence || inst.mods.has(ir::kSubroutine)) {
        stretches_.emplace_back();
      }
    }
  }

  ir::Body& body_;
  std::vector<BlockId> reachable_;
  std::vector<u32> entries_;  ///< By block: how many ways in it has.
  std::vector<Stretch> stretches_;
};

/// The registers that some stretch reads before it has written them. Any other register's value
/// dies with its stretch.
std::vector<bool> findCarried(const std::vector<Stretch>& stretches, size_t registerCount) {
  std::vector<bool> carried(registerCount);
  std::vector<const Stretch*> writtenIn(registerCount);
  for (const Stretch& stretch : stretches) {
    for (const auto& [inst, guarded] : stretch) {
      for (const ir::Operand& source : inst->srcs) {
        if (source.isReg && writtenIn[source.id()] != &stretch) carried[source.id()] = true;
      }
      for (const ir::Operand& result : inst->dsts) {
        if (!guarded) writtenIn[result.id()] = &stretch;
      }
    }
  }
  return carried;
}

struct Product {
  const Inst* mul;
  u32 time;
  u32 uses = 0;
  bool needsRounding = false;  ///< Something that is not fused with it reads it.
};

/// The product that a register or a source holds, if any.
struct Term {
  u32 product = kNone;
  bool negated = false;
  std::array<bool, 2> overwritten{};  ///< For a source: its factors' registers have changed since.
};

struct Sum {
  Inst* add;
  std::array<Term, 2> terms;
  bool fused = false;
};

class Fuser {
 public:
  explicit Fuser(ir::Body& body)
      : body_(body), holds_(body.registers.size()), lastWrite_(body.registers.size()) {}

  void run() {
    const std::vector<Stretch> stretches = StretchFinder(body_).find();
    const std::vector<bool> carried = findCarried(stretches, body_.registers.size());
    for (const Stretch& stretch : stretches) {
      for (const GuardedInst& step : stretch) visit(step);
      for (const RegId reg : std::exchange(holders_, {})) {
        if (carried[reg]) requireRounded(holds_[reg]);
        holds_[reg] = {};
      }
    }
    for (const u32 mostUses : {1U, kNone}) {
      for (Sum& sum : sums_) choose(sum, mostUses);
    }
    insertPreludes();
  }

 private:
  Term termOf(const ir::Operand& source) const {
    return source.isReg ? holds_[source.id()] : Term{};
  }

  void requireRounded(const Term& term) {
    if (term.product != kNone) products_[term.product].needsRounding = true;
  }

  void visit(const GuardedInst& step) {
    ++time_;
    const Term produced = read(step);
    for (const ir::Operand& result : step.inst->dsts) {
      if (step.guarded) requireRounded(holds_[result.id()]);
      holds_[result.id()] = produced;
      lastWrite_[result.id()] = time_;
      if (produced.product != kNone) holders_.push_back(result.id());
    }
  }

  /// Notes what an instruction does with products, and returns the one that it gives.
  Term read(const GuardedInst& step) {
    Inst& inst = *step.inst;
    if ((inst.op == Op::FAdd || inst.op == Op::FSub) && inst.mods.has(ir::kMayFuse)) {
      noteSum(inst);
      return {};
    }
    if (!step.guarded && (inst.op == Op::Mov || inst.op == Op::FNeg)) {
      Term term = termOf(inst.srcs[0]);
      if (inst.op == Op::Mov || term.product == kNone) return term;
      const ir::Mods& mul = products_[term.product].mul->mods;
      term.negated = !term.negated;
      if (inst.mods.type == mul.type && (mul.has(ir::kFtz) || !inst.mods.has(ir::kFtz)))
        return term;
    }
    for (const ir::Operand& source : inst.srcs) requireRounded(termOf(source));
    const bool fusable = inst.mods.has(ir::kMayFuse) && !inst.mods.has(ir::kSat);
    if (inst.op != Op::FMul || !fusable || step.guarded) return {};
    products_.push_back({&inst, time_});
    return {static_cast<u32>(products_.size() - 1)};
  }

  void noteSum(Inst& add) {
    Sum sum{&add, {termOf(add.srcs[0]), termOf(add.srcs[1])}};
    for (Term& term : sum.terms) {
      if (term.product == kNone) continue;
      Product& product = products_[term.product];
      const Inst& mul = *product.mul;
      ++product.uses;
      if (mul.mods.type != add.mods.type || mul.mods.has(ir::kFtz) != add.mods.has(ir::kFtz) ||
          sum.terms[0].product == sum.terms[1].product) {
        product.needsRounding = true;
      }
      for (size_t i = 0; i < 2; ++i) {
        term.overwritten[i] = mul.srcs[i].isReg && lastWrite_[mul.srcs[i].id()] >= product.time;
      }
    }
    sums_.push_back(sum);
  }

  void choose(Sum& sum, u32 mostUses) {
    const auto uses = [&](size_t side) {
      const u32 product = sum.terms[side].product;
      return product == kNone || products_[product].needsRounding ? kNone : products_[product].uses;
    };
    const size_t side = uses(1) < uses(0) ? 1 : 0;
    if (sum.fused || uses(side) == kNone || uses(side) > mostUses) return;
    sum.fused = true;
    requireRounded(sum.terms[1 - side]);
    rewrite(*sum.add, sum.terms[side], side);
  }

  /// Turns `add` into an FFma of the product on its `side`.
  void rewrite(Inst& add, const Term& term, size_t side) {
    const Inst& mul = *products_[term.product].mul;
    std::vector<ir::Operand> sources{mul.srcs[0], mul.srcs[1], add.srcs[1 - side]};
    for (size_t i = 0; i < 2; ++i) {
      if (term.overwritten[i])
        sources[i] = prepend(mul, Op::Mov, typeOf(sources[i].cls), sources[i]);
    }
    const bool subtracts = add.op == Op::FSub;
    if (term.negated != (subtracts && side == 1)) {
      ir::Operand& factor = sources[sources[1].isReg ? 0 : 1];
      factor = negated(add, factor);
    }
    if (subtracts && side == 0) sources[2] = negated(add, sources[2]);
    add.op = Op::FFma;
    add.srcs = std::move(sources);
  }

  ir::Operand negated(const Inst& user, ir::Operand value) {
    const ir::Mods mods{.type = user.mods.type};
    if (value.isReg) return prepend(user, Op::FNeg, mods.type, value);
    return ir::Operand::imm(value.cls, semantics::evaluate(Op::FNeg, mods, value.bits, 0, 0));
  }

  /// Arranges for a one-source op to run just before `inst`, and returns its result.
  ir::Operand prepend(const Inst& inst, Op op, ir::Type type, ir::Operand source) {
    const ir::Operand result = ir::Builder(body_).reg(source.cls);
    preludes_[&inst].push_back({op, {.type = type}, {result}, {source}, inst.origin});
    return result;
  }

  /// Also clears the flags that lowering left for this pass.
  void insertPreludes() {
    ir::Builder builder(body_);
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      builder.moveTo(id);
      std::vector<Inst> insts = std::exchange(body_.blocks[id].insts, {});
      body_.blocks[id].insts.reserve(insts.size());
      for (Inst& inst : insts) {
        if (const auto found = preludes_.extract(&inst)) {
          for (Inst& prelude : found.mapped()) append(builder, std::move(prelude));
        }
        inst.mods.flags &= static_cast<u16>(~(ir::kMayFuse | ir::kSubroutine));
        append(builder, std::move(inst));
      }
    }
  }

  void append(ir::Builder& builder, Inst inst) {
    if (inst.mods.type != arithmetic::kFusablePair || inst.op < Op::FAdd || inst.op > Op::FNeg)
      return body_.blocks[builder.block()].insts.push_back(std::move(inst));
    builder.setOrigin(inst.origin);
    builder.assign(inst.dsts[0],
                   ir::recipes::onSinglePairs(builder, inst.op, inst.mods, inst.srcs).operand());
  }

  ir::Body& body_;
  std::vector<Term> holds_;     ///< By register.
  std::vector<u32> lastWrite_;  ///< By register.
  std::vector<RegId> holders_;  ///< Those that were given a product in this stretch.
  u32 time_ = 0;
  std::vector<Product> products_;
  std::vector<Sum> sums_;
  std::unordered_map<const Inst*, std::vector<Inst>> preludes_;
};

}  // namespace

void fuseMultiplyAdds(ir::Body& body) { Fuser(body).run(); }

}  // namespace margay::ptx
