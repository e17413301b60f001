#include "jit/run/runner.h"

#include <cstring>
#include <exception>
#include <utility>

#include "emulator/machine/schedule/convergence.h"
#include "emulator/semantics/evaluate.h"
#include "emulator/semantics/integer.h"
#include "jit/run/call_sites.h"

namespace margay::jit {

using machine::Block;
using machine::Stop;
using machine::Strand;
using machine::Warp;

namespace {

std::byte* bytesOf(void* object) { return static_cast<std::byte*>(object); }
Frame& frameOf(const Strand& strand) { return *static_cast<Frame*>(strand.frame); }

u64 computeLaunchValue(const LaunchValue& value, const std::byte* context) {
  std::array<u64, 3> sources{};
  for (size_t i = 0; i < value.sources.size(); ++i)
    std::memcpy(&sources[i], context + value.sources[i], sizeof(u64));
  return semantics::evaluate(value.op, value.mods, sources[0], sources[1], sources[2]) &
         lowBits(value.wide ? 64 : 32);
}

u64 readLaunchValue(const LaunchValue& value, const Block& block) {
  if (value.op == ir::Op::Special)
    return machine::blockSpecial(block, value.mods.as<ir::Special>());
  const std::span<const std::byte> bank = block.cluster->launch->banks[value.mods.aux];
  const u32 bits = ir::bitsOf(value.mods.type);
  u64 word = 0;
  if (value.address < bank.size())
    std::memcpy(&word, &bank[value.address],
                std::min<size_t>(bits / 8, bank.size() - value.address));
  return semantics::extendBits(word, bits, ir::isSigned(value.mods.type)) &
         lowBits(value.wide ? 64 : 32);
}

/// Generated code holds no address, so that another process can run it.
const machine::SpecialFunction* specialFunctions() {
  static const auto table = [] {
    std::array<machine::SpecialFunction, static_cast<size_t>(ir::Approximation::UpperRsqrt) + 1>
        all{};
    for (size_t which = 0; which < all.size(); ++which)
      all[which] = machine::specialFunction(static_cast<ir::Approximation>(which));
    return all;
  }();
  return table.data();
}

/// Takes the given lanes' part of a slot from another frame.
void mergeSlot(const LiveSlot& slot, std::byte* into, const std::byte* from, LaneMask lanes) {
  if (slot.role == LiveSlot::Role::Bits) {
    auto& bits = *reinterpret_cast<LaneMask*>(into);
    lanes >>= slot.firstLane;
    bits = (bits & ~lanes) | (*reinterpret_cast<const LaneMask*>(from) & lanes);
  } else if (slot.role != LiveSlot::Role::Common) {
    const u32 size = slot.role == LiveSlot::Role::Words ? 4 : 8;
    for (u32 i = 0; i < slot.bytes / size; ++i) {
      if (machine::hasLane(lanes, slot.firstLane + i))
        std::memcpy(into + i * size, from + i * size, size);
    }
  }
}

}  // namespace

class BlockRunner final : public machine::Scheduler {
 public:
  BlockRunner(const ir::Kernel& kernel, const NativeCode& native, SlowPathCounts::Sheet* slowPaths)
      : Scheduler(kernel), native_(native), slowPaths_(slowPaths) {
    wayOut_.resume = native.code.data() + native.leave;
    lapEnd_.resume = native.code.data() + native.lapEnd;
  }

  void bind(const machine::Launch& launch, machine::Parking& parking, u32 slot) override {
    Scheduler::bind(launch, parking, slot);
    const size_t blocks = cluster_.blocks.size(),
                 contextBytes =
                     native_.sharedOffset() + alignUp(cluster_.sharedBytes, kWidestVector);
    const bool fresh =
        std::exchange(contextBytes_, contextBytes) != contextBytes || blocks > preparedBlocks_;
    contexts_.reserve(blocks * contextBytes + kGatherWindow);
    frames_.reserve(blocks * cluster_.blocks[0].warps.size() * native_.frameBytes);
    for (Block& block : cluster_.blocks) {
      if (fresh) std::memcpy(&contextOf(block), native_.data.data(), native_.data.size());
      bindContext(block);
      for (Warp& warp : block.warps) bindFrame(warp, fresh);
    }
    if (fresh) preparedBlocks_ = blocks;
    spare_.clear();
    for (const machine::Pages& copy : copies_)
      spare_.push_back(reinterpret_cast<Frame*>(copy.data()));
  }

  size_t heldBytes() const override {
    return Scheduler::heldBytes() + contexts_.size() + frames_.size() +
           (copies_.empty() ? 0 : copies_.size() * copies_[0].size());
  }

 private:
  ExecutionContext& contextOf(const Block& block) const {
    return *reinterpret_cast<ExecutionContext*>(contexts_.data() + block.rank * contextBytes_);
  }

  Frame& homeFrame(const Warp& warp) const {
    const size_t number = warp.block->rank * warp.block->warps.size() + warp.index;
    return *reinterpret_cast<Frame*>(frames_.data() + number * native_.frameBytes);
  }

  static AccessCache& cacheIn(ExecutionContext& context, const CacheSpec& spec) {
    return *reinterpret_cast<AccessCache*>(bytesOf(&context) + spec.offset);
  }

  void clearWaiting(Frame& frame) const {
    std::memset(bytesOf(&frame) + sizeof(Frame), 0, native_.waitingMasks * sizeof(LaneMask));
  }

  void bindContext(Block& block) {
    ExecutionContext& context = contextOf(block);
    context.runner = this;
    context.call = call;
    context.specialFunctions = specialFunctions();
    block.shared = bytesOf(&context) + native_.sharedOffset();
    for (const CacheSpec& spec : native_.caches) resetCache(spec, block, cacheIn(context, spec));
    for (const LaunchValue& value : native_.launchValues) {
      const u64 scalar = value.sources.empty() ? readLaunchValue(value, block)
                                               : computeLaunchValue(value, bytesOf(&context)),
                pair = value.wide ? scalar : scalar << 32 | scalar;
      auto* words = reinterpret_cast<u64*>(bytesOf(&context) + value.offset);
      *std::fill_n(words, native_.geometry.vectorBytes() / sizeof(u64), pair) = scalar;
    }
  }

  void bindFrame(Warp& warp, bool fresh) {
    Frame& frame = homeFrame(warp);
    frame.warp = &warp;
    frame.local = warp.local;
    frame.warpId = warp.index;
    clearWaiting(frame);
    for (u32 axis = 0; fresh && axis < 3; ++axis) {
      std::memcpy(frame.threadIds[axis], &cluster_.threadIds[axis][warp.index * kWarpSize],
                  sizeof frame.threadIds[axis]);
      for (u32 row = 0; row < native_.geometry.rows; ++row)
        frame.rowIds[axis][row] = frame.threadIds[axis][row * native_.geometry.rowLanes];
    }
  }

  void restart(Frame& frame, LaneMask lanes) const {
    frame.resume = native_.code.data() + native_.start;
    frame.active = frame.lanes = frame.live = lanes;
  }

  ExecutionContext& enterBlock(const Block& block) const {
    ExecutionContext& context = contextOf(block);
    for (u32 axis = 0; axis < 3; ++axis) context.blockId[axis] = block.id[axis];
    return context;
  }

  /// Runs a ring of frames until all have exited, or one stops and is returned.
  Frame* execute(ExecutionContext& context, Frame& first, u32 running) {
    context.running = running;
    context.yielded = 0;
    Frame* last = reinterpret_cast<Frame* (*)(ExecutionContext*, Frame*)>(
        const_cast<u8*>(native_.code.data()))(&context, &first);
    if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
    return context.running == 0 ? nullptr : last;
  }

  /// What follows the last frame of a ring.
  Frame* wayRoundTo(Frame* first) {
    lapEnd_.next = first;
    return native_.hasYieldPoints ? &lapEnd_ : first;
  }

  /// Most blocks run to their end here, and the scheduler never hears of them.
  void runCluster() override {
    if (cluster_.blocks.size() > 1) return Scheduler::runCluster();
    Block& block = cluster_.blocks[0];
    Frame* first = &homeFrame(block.warps[0]);
    Frame* frame = first;
    for (const Warp& warp : block.warps) {
      restart(*frame, warp.threads);
      frame = frame->next = &warp == &block.warps.back()
                                ? wayRoundTo(first)
                                : reinterpret_cast<Frame*>(bytesOf(frame) + native_.frameBytes);
    }
    ExecutionContext& context = enterBlock(block);
    context.budget = {};
    const Frame* stoppedFrame = execute(context, *first, static_cast<u32>(block.warps.size()));
    if (stoppedFrame == nullptr) return;
    startWarps();
    for (Warp& warp : block.warps) adopt(warp.strands[0], homeFrame(warp));
    leaveRing(block, stoppedFrame);
    schedule();
  }

  void runTogether(Block& block) override {
    Frame *first = nullptr, *last = nullptr;
    for (Warp& warp : block.warps) {
      if (warp.strands.empty()) continue;
      Frame* frame = &frameOf(warp.strands[0]);
      frame->live = warp.live;
      (last != nullptr ? last->next : first) = frame;
      last = frame;
    }
    if (last == nullptr) return;
    last->next = wayRoundTo(first);
    leaveRing(block, execute(contextOf(block), *first, block.liveWarps));
  }

  /// Warps before the one that stopped the ring wait at a barrier or a yield point. Those after it
  /// have yet to leave the one before, so they are ready.
  void leaveRing(Block& block, const Frame* stoppedFrame) {
    bool passed = false;
    for (Warp& warp : block.warps) {
      if (warp.strands.empty()) continue;
      Frame& frame = frameOf(warp.strands[0]);
      if (!passed || frame.lanes == 0) {
        const Stop stop = stopOf(frame);
        warp.strands[0].skipsTurn =
            stop.step != nullptr && stop.step->inst->op == ir::Op::YieldPoint;
        stopped(warp, 0, stop);
      } else {
        warp.live = warp.strands[0].lanes = frame.lanes;
      }
      passed |= &frame == stoppedFrame;
    }
  }

  void adopt(Strand& strand, Frame& frame) const {
    strand.frame = &frame;
    strand.registers = bytesOf(&frame) + native_.frameRows;
  }

  void start(Warp& warp, Strand& strand) override {
    enterBlock(*warp.block);
    adopt(strand, homeFrame(warp));
    restart(frameOf(strand), strand.lanes);
  }

  const SuspendPoint& suspendPointOf(const Frame& frame) const {
    u32 number = 0;
    std::memcpy(&number, frame.resume - sizeof number, sizeof number);
    return native_.suspendPoints[number];
  }

  Stop stopOf(const Frame& frame) const {
    if (frame.lanes == 0) return {};
    const SuspendPoint& suspend = suspendPointOf(frame);
    return {suspend.kind, frame.lanes, frame.active,
            suspend.site != ir::kNone ? &native_.sites[suspend.site].step : nullptr, suspend.loop};
  }

  Stop resume(Warp& warp, Strand& strand) override {
    Frame& frame = frameOf(strand);
    frame.next = &wayOut_;
    frame.live = warp.live;
    execute(contextOf(*warp.block), frame, 1);
    return stopOf(frame);
  }

  /// Gives `rest` a copy of the strand's frame, and each of the two its lanes.
  Frame& copyFrame(Strand& strand, Strand& rest) {
    if (spare_.empty()) {
      copies_.emplace_back().reserve(native_.frameBytes);
      spare_.push_back(reinterpret_cast<Frame*>(copies_.back().data()));
    }
    Frame &frame = frameOf(strand), &copy = *spare_.back();
    spare_.pop_back();
    std::memcpy(bytesOf(&copy), &frame, native_.frameBytes);
    frame.active = frame.lanes = strand.lanes;
    copy.active = copy.lanes = rest.lanes;
    adopt(rest, copy);
    return copy;
  }

  void split(Strand& strand, Strand& rest) override {
    Frame& copy = copyFrame(strand, rest);
    copy.resume = native_.code.data() + suspendPointOf(copy).skip;
    copy.active = 0;
    clearWaiting(frameOf(strand));
  }

  void divide(Strand& strand, Strand& rest) override { copyFrame(strand, rest); }

  /// Fails if the strands disagree on something that the code holds once for all its lanes.
  bool merge(Strand& into, Strand& from) override {
    Frame& frame = frameOf(into);
    std::byte *ours = bytesOf(&frame), *theirs = bytesOf(from.frame);
    const SuspendPoint& suspend = suspendPointOf(frame);
    for (const std::span<const LiveSlot> group : suspend.live) {
      for (const LiveSlot& slot : group) {
        if (slot.role == LiveSlot::Role::Common &&
            std::memcmp(ours + slot.offset, theirs + slot.offset, slot.bytes) != 0)
          return false;
      }
    }
    const CallSite& site = native_.sites[suspend.site];
    const machine::WarpOp ourOp(site.step, *frame.warp, into.registers, into.lanes),
        theirOp(site.step, *frame.warp, from.registers, from.lanes);
    for (u32 i = 0; site.flatResults && i < ourOp.dstCount(); ++i) {
      if (ourOp.dst(i, machine::firstLane(into.lanes)) !=
          theirOp.dst(i, machine::firstLane(from.lanes)))
        return false;
    }
    for (u32 i = 0; i < ourOp.dstCount(); ++i) {
      for (u32 lane : theirOp.lanes()) ourOp.setDst(i, lane, theirOp.dst(i, lane));
    }
    for (const std::span<const LiveSlot> group : suspend.live) {
      for (const LiveSlot& slot : group)
        mergeSlot(slot, ours + slot.offset, theirs + slot.offset, from.lanes);
    }
    frame.active = frame.lanes |= from.lanes;
    return true;
  }

  void retire(Warp& warp, Strand& strand) override {
    if (strand.frame != &homeFrame(warp)) spare_.push_back(&frameOf(strand));
  }

  void refillBudget() override {
    for (const Block& block : cluster_.blocks) contextOf(block).budget = fullBudget();
  }

  /// Exceptions cannot unwind through generated code, so they wait here until it has returned.
  static u32 call(ExecutionContext* context, Frame* frame, u32 site, LaneMask lanes) {
    BlockRunner& self = *context->runner;
    try {
      if (self.slowPaths_ != nullptr)
        self.slowPaths_->count(site, *self.native_.sites[site].step.inst);
      return static_cast<u32>(self.runSite(*context, *frame, self.native_.sites[site], lanes));
    } catch (...) {
      self.fault_ = std::current_exception();
      return static_cast<u32>(CallResult::Faulted);
    }
  }

  CallResult runSite(ExecutionContext& context, Frame& frame, const CallSite& site,
                     LaneMask lanes) const {
    std::byte* rows = site.inFrame ? bytesOf(&frame) + native_.frameRows
                                   : bytesOf(&context) + native_.contextRows;
    expandOperands(native_.geometry, site, rows);
    const machine::WarpOp op(site.step, *frame.warp, rows, lanes);
    if (site.step.kind >= ir::OpKind::Collective && machine::mustStop(op, frame.lanes, frame.live))
      return CallResult::MustWait;
    site.step.handler(op);
    for (u32 cache : site.caches) {
      const CacheSpec& spec = native_.caches[cache];
      renewCache(spec, op.mods(), *frame.warp->block, context,
                 op.address(0, machine::firstLane(lanes)), cacheIn(context, spec));
    }
    if (site.flatResults && !site.inFrame) flattenResults(native_.geometry, op);
    return CallResult::Done;
  }

  const NativeCode& native_;
  SlowPathCounts::Sheet* const slowPaths_;
  machine::Pages contexts_, frames_;
  size_t contextBytes_ = 0, preparedBlocks_ = 0;
  std::deque<machine::Pages> copies_;  ///< Frames for strands that were split off.
  std::vector<Frame*> spare_;
  Frame wayOut_{};  ///< The next frame of a strand that runs alone.
  Frame lapEnd_{};
  std::exception_ptr fault_;
};

std::unique_ptr<machine::Runner> makeRunner(const ir::Kernel& kernel, const NativeCode& native,
                                            SlowPathCounts* slowPaths) {
  return std::make_unique<BlockRunner>(kernel, native,
                                       slowPaths != nullptr ? &slowPaths->addSheet() : nullptr);
}

}  // namespace margay::jit
