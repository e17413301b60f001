// The engines finish a loop before they run any lane that has left it. A GPU runs each departure by
// itself, as far as the point where the ways out of the loop join. Only ActiveMask can tell.
//
// So each lane notes who was with it at the branch by which it left. Two lanes that hold the same
// note were each with the other, and so left together.
#include <algorithm>
#include <set>

#include "emulator/ir/builder.h"
#include "emulator/ir/passes/passes.h"

namespace margay::ir {
namespace {

/// For each block of the kernel. A mask is right for any program, so the search may be cut short.
constexpr size_t kVisitsPerBlock = 32;

bool readsActiveMask(const Block& block) {
  return std::ranges::count(block.insts, Op::ActiveMask, &Inst::op) != 0;
}

/// Whether it leaves a warp whole.
bool gathersWarp(const Inst& inst) {
  return inst.op == Op::Barrier ||
         (info(inst.op).kind == OpKind::Collective && inst.srcs[0] == imm32(kAllLanes));
}

class ExitSeparator {
 public:
  explicit ExitSeparator(Kernel& kernel)
      : kernel_(kernel),
        onlyExits_(kernel.blocks.size()),
        leaves_(kernel.blocks.size()),
        apart_(kernel.blocks.size()),
        budget_(kernel.blocks.size() * kVisitsPerBlock) {
    for (auto id = static_cast<BlockId>(kernel.blocks.size()); id-- > 0;) {
      const Block& block = kernel.blocks[id];
      onlyExits_[id] = std::ranges::all_of(block.insts, isInert, &Inst::op) &&
                       std::ranges::all_of(block.end.successors(),
                                           [&](BlockId next) { return onlyExits_[next]; });
    }
  }

  void run() {
    for (const Loop& loop : kernel_.loops) follow(loop);
    Builder builder(kernel_);
    const Operand note = builder.reg(RegClass::B32);
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      builder.moveTo(id);
      if (apart_[id]) rewrite(builder, note);
      builder.setOrigin(kernel_.blocks[id].end.origin);
      if (leaves_[id]) builder.emit(Op::ActiveMask, {.type = Type::U32}, {note}, {});
    }
  }

 private:
  bool spend() { return budget_ != 0 && --budget_ != 0; }

  /// Marks the blocks between a loop and its post-dominator. A plain return does not count as a way
  /// out, since ptxas makes an EXIT of it.
  void follow(const Loop& loop) {
    std::set<BlockId> frontier;
    std::vector<BlockId> sources;
    for (BlockId id = loop.header; id < loop.latch && spend(); ++id) {
      for (const BlockId next : kernel_.blocks[id].end.successors()) {
        if (loop.contains(next) || onlyExits_[next]) continue;
        frontier.insert(next);
        sources.push_back(id);
      }
    }
    bool someEnded = false, isRead = false;
    while (frontier.size() > (someEnded ? 0 : 1) && spend()) {
      const BlockId id = frontier.extract(frontier.begin()).value();
      apart_[id] = true;
      isRead |= readsActiveMask(kernel_.blocks[id]);
      bool ends = true;
      for (const BlockId next : kernel_.blocks[id].end.successors()) {
        ends &= onlyExits_[next];
        if (next > id && !onlyExits_[next]) frontier.insert(next);
      }
      someEnded |= ends;
    }
    for (const BlockId id : sources) leaves_[id] = leaves_[id] || isRead;
  }

  void rewrite(Builder& builder, Operand note) {
    std::vector<Inst>& insts = kernel_.blocks[builder.block()].insts;
    for (const Inst& inst : std::exchange(insts, {})) {
      builder.setOrigin(inst.origin);
      if (inst.op == Op::ActiveMask) {
        builder.emit(Op::Match, {.type = Type::U32, .flags = kImplicit}, inst.dsts,
                     {builder.value(Op::ActiveMask, Type::U32, {}), note});
        continue;
      }
      insts.push_back(inst);
      if (gathersWarp(inst)) builder.assign(note, imm32(0));
    }
  }

  Kernel& kernel_;
  std::vector<bool> onlyExits_;
  std::vector<bool> leaves_;  ///< Its branch leaves a loop whose departures must be told apart.
  std::vector<bool> apart_;   ///< Lanes that reach it may have left a loop at different times.
  size_t budget_;
};

}  // namespace

void separateLoopExits(Kernel& kernel) {
  if (!kernel.loops.empty() && std::ranges::any_of(kernel.blocks, readsActiveMask))
    ExitSeparator(kernel).run();
}

}  // namespace margay::ir
