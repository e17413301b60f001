#include "tools/check/agent/kernel_checks.h"

#include "emulator/base/text.h"
#include "emulator/machine/memory.h"
#include "emulator/machine/ops/tensor_copy.h"
#include "emulator/machine/schedule/wait_loops.h"
#include "emulator/machine/warpgroup.h"

namespace margay::tools::check {
namespace {

using ir::Op;
using machine::Access;
using machine::Fault;
using machine::firstLane;
using machine::Lanes;
using machine::WarpOp;
using Role = Site::Role;

Access accessOf(Op op) {
  if (op == Op::Load || op == Op::LoadMatrix) return Access::Read;
  return op == Op::Atomic ? Access::Update : Access::Write;
}

/// Calls `visit(lanes, place)` for each address among the target's lanes.
template <class Visit>
void forEachPlace(const WarpAccess& access, const Target& target, Visit visit) {
  const bool shared = target.space == ir::Space::Shared;
  for (LaneMask left = target.space <= ir::Space::Shared ? target.lanes : 0; left != 0;) {
    const u64 address = access.addresses[firstLane(left)];
    LaneMask lanes = 0;
    for (const u32 lane : Lanes(left)) lanes |= LaneMask{access.addresses[lane] == address} << lane;
    left &= ~lanes;
    const u64 rank = shared ? u64{target.rank} << kClusterRankShift : 0;
    visit(lanes, ThreadOrder::SyncAddress{address - target.window + rank, shared,
                                          !shared && target.tracked->hostSees});
  }
}

/// Notes what a service writes.
class WatchedCaller final : public machine::Caller {
 public:
  WatchedCaller(Caller& caller, Accesses& accesses, const machine::Block& block)
      : caller_(caller), accesses_(accesses), block_(block) {}

  Dim3 threadId() const override { return caller_.threadId(); }
  Dim3 blockId() const override { return caller_.blockId(); }
  void read(DevicePtr address, std::span<std::byte> into) override { caller_.read(address, into); }
  void write(DevicePtr address, std::span<const std::byte> from) override {
    caller_.write(address, from);
    accesses_.markWritten(block_, address, from.size());
  }

 private:
  Caller& caller_;
  Accesses& accesses_;
  const machine::Block& block_;
};

}  // namespace

KernelChecks::KernelChecks(CheckerState& checker, const CheckedKernel& kernel,
                           const StartedWork& started, const machine::Launch& launch)
    : Plugin(false),
      context_{checker, kernel, started, launch},
      sites_(kernel.sites.data()),
      races_(checker.wants(kRacecheck)),
      syncs_(checker.wants(kSynccheck)) {}

template <void (KernelChecks::*kCheck)(const WarpOp&, const Site&)>
void KernelChecks::handle(const WarpOp& op) {
  auto& self = static_cast<KernelChecks&>(*op.warp().block->cluster->launch->observer);
  const Site& site = self.sites_[op.step().inst->site];
  if constexpr (kCheck != &KernelChecks::compute) {
    self.site_ = &site;
    self.warp_ = &op.warp();
  }
  (self.*kCheck)(op, site);
}

machine::Handler KernelChecks::handlerAt(const Site& site, u32 tools) {
  const bool boundsOnly = (tools & (kInitcheck | kRacecheck | kSynccheck)) == 0;
  switch (site.role) {
    case Role::None:
    case Role::Barrier: return site.handler;
    case Role::Compute: return handle<&KernelChecks::compute>;
    case Role::Access:
      return boundsOnly ? handle<&KernelChecks::checkBounds> : handle<&KernelChecks::accessMemory>;
    case Role::Copy: return handle<&KernelChecks::copy>;
    case Role::MBarrier: return handle<&KernelChecks::mbarrier>;
    case Role::Fence: return handle<&KernelChecks::fence>;
    case Role::Collective:
      return boundsOnly && site.size == 0 ? site.handler : handle<&KernelChecks::collective>;
    case Role::Product: return handle<&KernelChecks::product>;
    case Role::Tmem: return handle<&KernelChecks::tmem>;
    case Role::Service:
    case Role::Other: return handle<&KernelChecks::other>;
    case Role::Branch: return handle<&KernelChecks::branch>;
    default: return handle<&KernelChecks::annotation>;
  }
}

void KernelChecks::compute(const WarpOp& op, const Site& site) {
  if (undefined_.any()) undefined_.compute(op);
  site.handler(op);
}

void KernelChecks::other(const WarpOp& op, const Site& site) {
  undefined_.consume(op, site);
  site.handler(op);
}

void KernelChecks::branch(const WarpOp& op, const Site& site) {
  undefined_.consume(op, site);
  if (site.skips != ir::kNone) syncChecks_.branch(op, site);
}

void KernelChecks::annotation(const WarpOp& op, const Site& site) {
  if (site.role == Role::WarpSync) return syncLanes(op.warp(), op.mask());
  if (!races_) return;
  if (site.role == Role::Sums) return products_.checkRegisters(op, site);
  if (site.role == Role::AwaitProducts) return products_.await(op);
  if (site.role == Role::CommitCopies) return accesses_.commitCopies(op);
  if (site.role == Role::AwaitCopies) return accesses_.awaitCopies(op);
  for (const u32 lane : op.lanes())
    accesses_.proxies().acquireMap(
        *op.warp().block, op.srcCount() != 0 ? std::optional(op.address(0, lane)) : std::nullopt);
}

void KernelChecks::checkBounds(const WarpOp& op, const Site& site) {
  WarpAccess access(op, site, op.mods().space, accessOf(site.inst->op), op.mask());
  gatherAddresses(access, 0);
  for (LaneMask left = access.lanes; left != 0;) bounds_.take(access, left);
  site.handler(op);
}

void KernelChecks::checkAll(const WarpAccess& access) {
  for (LaneMask left = access.lanes; left != 0;) {
    if (const Target target = bounds_.take(access, left); target.lanes != 0)
      accesses_.check(access, target);
  }
}

/// A release comes before the op and an acquire after it, so no worker sees a flag without what
/// it hands over.
void KernelChecks::accessMemory(const WarpOp& op, const Site& site) {
  WarpAccess access(op, site, op.mods().space, accessOf(site.inst->op), op.mask());
  gatherAddresses(access, 0);
  undefined_.consume(op, site);
  LaneMask toRun = access.lanes;
  for (LaneMask left = access.lanes; left != 0;) {
    const Target target = bounds_.take(access, left);
    if (target.lanes == 0) continue;
    if (races_ && site.signals) release(access, target);
    toRun &= ~accesses_.check(access, target);
    if (syncs_ && target.space == ir::Space::Shared && site.inst->op == Op::Store)
      syncChecks_.wroteShared(op.warp(), target.lanes, site);
    if (!races_ || !site.observes) continue;
    if ((toRun & target.lanes) != 0) site.handler(forLanes(op, toRun & target.lanes));
    toRun &= ~target.lanes;
    acquire(access, target);
  }
  if (syncs_ && site.releases) syncChecks_.published(op.warp(), op.mask());
  if (toRun != 0) site.handler(forLanes(op, toRun));
}

void KernelChecks::release(const WarpAccess& access, const Target& target) {
  const machine::Warp& warp = access.op.warp();
  if (access.site.releases) order_.fence(warp, target.lanes, access.site.scope);
  if (!order_.hasFenced(warp)) return;
  forEachPlace(access, target, [&](LaneMask, ThreadOrder::SyncAddress place) {
    order_.release(warp, place, access.site.scope);
    // Before sm_90, machine code waits at an mbarrier by loading its upper word.
    if (!place.shared || !access.site.releases || access.site.size != sizeof(u64)) return;
    place.address += sizeof(u32);
    order_.release(warp, place, access.site.scope);
  });
}

void KernelChecks::acquire(const WarpAccess& access, const Target& target) {
  if (!order_.anyReleased() && (target.tracked == nullptr || !target.tracked->hostSees)) return;
  forEachPlace(access, target, [&](LaneMask lanes, ThreadOrder::SyncAddress place) {
    order_.acquire(access.op.warp(), lanes, place, access.site.scope);
  });
}

void KernelChecks::copy(const WarpOp& op, const Site& site) {
  undefined_.consume(op, site);
  if (site.inst->op == Op::TensorCopy) {
    for (const u32 lane : machine::Lanes(machine::copyingLanes(op))) copyBox(op, site, lane);
  } else {
    copySide(op, site, true);
    copySide(op, site, false);
  }
  site.handler(op);
}

BulkAccess KernelChecks::inBulk(const WarpAccess& access, u32 lane) {
  return {access, lane, [this](const WarpAccess& batch) { checkAll(batch); }};
}

void KernelChecks::copyBox(const WarpOp& op, const Site& site, u32 lane) {
  const ir::TensorForm form = ir::TensorForm::of(op.mods());
  if (form.action == ir::TensorAction::Prefetch) return;
  const DevicePtr map = op.address(ir::TensorSources::kMap, lane);
  WarpAccess ofMap(op, site, ir::Space::Generic, Access::Read, 0);
  ofMap.variable = site.variables[1];
  ofMap.map = races_ && !accesses_.proxies().hasAcquired(*op.warp().block, map)
                  ? WarpAccess::Map::Unacquired
                  : WarpAccess::Map::Acquired;
  BulkAccess fields = inBulk(ofMap, lane);
  fields.add(map, tensor_map::kUsedBytes);
  fields.finish();

  const machine::TensorCopy copy(op, lane);
  WarpAccess ofTensor(op, site, ir::Space::Global, copy.tensorAccess(), 0);
  ofTensor.variable = ir::kNone;
  BulkAccess tensor = inBulk(ofTensor, lane);
  BulkAccess shared = inBulk({op, site, ir::Space::Shared, copy.sharedAccess(), 0}, lane);
  copy.forEachAccess([&](ir::Space space, u64 address, u32 bytes) {
    (space == ir::Space::Shared ? shared : tensor).add(address, bytes);
  });
  tensor.finish();
  shared.finish();
}

void KernelChecks::copySide(const WarpOp& op, const Site& site, bool source) {
  constexpr u32 kBytes = 4, kPresent = 5;
  const u32 address = source ? 2 : 0, length = source ? kPresent : kBytes;
  WarpAccess access(op, site, source ? op.mods().as<ir::Space>() : op.mods().space,
                    source ? Access::Read : Access::Write, op.mask());
  access.variable = site.variables[source ? 1 : 0];
  for (LaneMask left = op.mask(); left != 0 && !site.bulk; left &= ~access.lanes) {
    const u32 bytes = op.src32(length, firstLane(left));
    access.lanes = 0;
    for (const u32 lane : Lanes(left))
      access.lanes |= LaneMask{op.src32(length, lane) == bytes} << lane;
    if (bytes == 0) continue;
    access.bytes = static_cast<u32>(lowBits(std::min<u32>(bytes, site.size)));
    gatherAddresses(access, address);
    checkAll(access);
  }
  for (const u32 lane : Lanes(site.bulk ? op.mask() : 0)) {
    // The machine refuses a longer copy, whose shared side cannot be valid.
    const u32 pieces = std::min(op.src32(length, lane), 2 * cluster_->sharedBytes) / site.size;
    access.soleLane = lane;
    for (u32 done = 0; done < pieces; done += kWarpSize) {
      access.lanes = static_cast<LaneMask>(lowBits(pieces - done));
      for (u32 index = 0; index < kWarpSize; ++index)
        access.addresses[index] =
            op.address(address, lane) + u64{std::min(done + index, pieces - 1)} * site.size;
      checkAll(access);
    }
  }
}

void KernelChecks::mbarrier(const WarpOp& op, const Site& site) {
  using enum ir::MBarrierMode;
  const auto mode = op.mods().as<ir::MBarrierMode>();
  const machine::Warp& warp = op.warp();
  WarpAccess access(op, site, op.mods().space,
                    mode == Init   ? Access::Write
                    : mode == Read ? Access::Read
                                   : Access::Update,
                    op.mask());
  gatherAddresses(access, 0);
  undefined_.consume(op, site);
  const bool arrives = mode == Arrive || mode == Drop || site.releases;
  if (syncs_ && arrives) syncChecks_.published(warp, op.mask());
  LaneMask toRun = access.lanes;
  for (LaneMask left = access.lanes; left != 0;) {
    const Target target = bounds_.take(access, left);
    if (target.lanes == 0 || target.space != ir::Space::Shared) continue;
    accesses_.check(access, target);
    if (!races_) continue;
    forEachPlace(access, target, [&](LaneMask lanes, ThreadOrder::SyncAddress place) {
      const std::byte* word =
          cluster_->blocks[target.rank].shared + (place.address & lowBits(kClusterRankShift));
      const auto phase = [&] { return word[sizeof(u64) - 1] >> ir::kMBarrierPhaseShift % 8; };
      if (arrives) order_.arriveAt(warp, lanes, place.address);
      if (mode == Arrive) accesses_.copies().signal(warp, lanes, site.inst->origin, place.address);
      if (op.mods().proxy == ir::Proxy::Async) tmem_.commit(warp, place.address);
      const std::byte before = phase();
      site.handler(forLanes(op, lanes));
      if (phase() != before) {
        order_.completePhase(place.address);
        accesses_.copies().completePhase(place.address);
        tmem_.completePhase(place.address);
      }
      if (mode == Read && !arrives) order_.awaitPhase(warp, lanes, place.address);
      if (mode == Read) {
        accesses_.copies().awaitPhase(place.address);
        tmem_.awaitPhase(place.address);
      }
      toRun &= ~lanes;
    });
  }
  if (toRun != 0) site.handler(forLanes(op, toRun));
}

void KernelChecks::fence(const WarpOp& op, const Site& site) {
  if (races_) order_.fence(op.warp(), op.mask(), op.mods().ordering.scope);
  if (races_ && op.mods().proxy == ir::Proxy::Async && op.mods().space != ir::Space::Global)
    accesses_.proxies().fence(order_.snapshot(op.warp(), op.mask()));
  if (syncs_) syncChecks_.published(op.warp(), op.mask());
  site.handler(op);
}

void KernelChecks::syncLanes(const machine::Warp& warp, LaneMask lanes) {
  if (races_) order_.syncLanes(warp, lanes);
  if (syncs_) syncChecks_.published(warp, lanes);
}

void KernelChecks::collective(const WarpOp& op, const Site& site) {
  const u32* members = op.srcRow<u32>(0);
  const auto synchronise = [&] {
    for (LaneMask left = site.synchronises ? op.mask() : 0; left != 0;) {
      const LaneMask lanes = (members[firstLane(left)] | (left & -left)) & op.mask();
      syncLanes(op.warp(), lanes);
      left &= ~lanes;
    }
  };
  if (syncs_) syncChecks_.collective(op, site);
  undefined_.exchange(op, site);
  synchronise();
  if (site.size != 0) {
    constexpr u32 kRows = 8, kFirstValue = 3;
    const u32 matrices = std::max(op.dstCount(), op.srcCount() - kFirstValue);
    WarpAccess access(op, site, op.mods().space, accessOf(site.inst->op),
                      op.mask() & static_cast<LaneMask>(lowBits(matrices * kRows)));
    if (access.lanes != 0) gatherAddresses(access, 1);
    checkAll(access);
    synchronise();
  }
  site.handler(op);
}

void KernelChecks::product(const WarpOp& op, const Site& site) {
  if (syncs_) syncChecks_.product(op, site);
  undefined_.consume(op, site);
  const auto operands = machine::sharedOperandsOf(op);
  // If a tile is outside shared memory, this fails and names the descriptor's fields.
  site.handler(op);
  WarpAccess access(op, site, ir::Space::Shared, Access::Read, lowBits(ir::kMmaTile));
  access.soleLane = firstLane(op.mask());
  for (const auto& [name, matrix, top, height, width] : operands) {
    for (u32 tile = 0; tile < height * width; ++tile) {
      const std::array pieces = matrix.tile(top + tile / width, tile % width);
      for (u32 index = 0; index < kWarpSize; ++index)
        access.addresses[index] = pieces[index % pieces.size()];
      checkAll(access);
    }
  }
  if (races_) products_.issue(op, site);
}

/// The op runs before the checks, since its fault names the field that is wrong.
void KernelChecks::tmem(const WarpOp& op, const Site& site) {
  const bool wholeWarp = !site.isTmemInBackground();
  // A store may fill lanes that are never used, so its values may be undefined.
  if (site.inst->op != Op::TmemStore) undefined_.consume(op, site);
  for (const u32 lane : Lanes(wholeWarp ? op.mask() & -op.mask() : op.mask())) {
    const machine::TmemFootprint footprint = machine::footprintOf(op, lane);
    site.handler(wholeWarp ? op : forLanes(op, LaneMask{1} << lane));
    BulkAccess shared = inBulk({op, site, ir::Space::Shared, Access::Read, 0}, lane);
    for (const machine::Panel& panel : footprint.panels) {
      const u32 window =
          panel.rank != op.warp().block->rank ? (panel.rank + 1) << kClusterRankShift : 0;
      panel.forEachPiece([&](u32 address, u32, u32) { shared.add(window + address, site.size); });
    }
    shared.finish();
    if (tmem_.any()) tmem_.check(op, site, lane, footprint);
  }
}

void KernelChecks::blockStarts(const machine::Block& block) {
  if (block.rank != 0) return;
  cluster_ = block.cluster;
  if (races_) order_.start(*cluster_, context_.started);
  if (races_ || context_.checker.wants(kInitcheck)) {
    accesses_.start(*cluster_);
    tmem_.start(*cluster_);
  }
  if (races_) products_.start(*cluster_);
  if (syncs_) syncChecks_.start(*cluster_);
  undefined_.start(*cluster_);
}

void KernelChecks::blockEnds(const machine::Block& block) {
  if (races_ && block.liveWarps == 0) accesses_.endBlock(block);
}

void KernelChecks::barrierReached(const WarpOp& op) {
  const Site& site = *(site_ = &sites_[op.step().inst->site]);
  const machine::Warp& warp = *(warp_ = &op.warp());
  undefined_.consume(op, site);
  if (site.inst->op == Op::WarpgroupCommit) return races_ ? products_.commit(op) : void();
  if (site.inst->op != Op::Barrier) {
    if (syncs_) syncChecks_.published(warp, op.mask());
    if (!races_) return;
    return site.inst->op == Op::ClusterWait ? order_.waitInCluster(warp, op.mask())
                                            : order_.arriveInCluster(warp, op.mask());
  }
  const u32 barrier = op.src32(0, firstLane(op.mask()));
  if (barrier >= kBarrierCount) return;
  if (syncs_) syncChecks_.reachBarrier(op, site);
  if (races_)
    order_.reachBarrier(warp, op.mask(), barrier,
                        op.mods().as<ir::BarrierMode>() != ir::BarrierMode::Arrive);
}

void KernelChecks::barrierOpens(const machine::Block& block, u32 barrier) {
  if (syncs_) syncChecks_.openBarrier(block, barrier);
  if (races_) order_.openBarrier(block, barrier);
}

void KernelChecks::clusterBarrierOpens(const machine::Cluster& cluster) {
  if (races_) order_.openCluster(cluster);
}

/// Work that the thread queues follows what the thread has seen.
u64 KernelChecks::call(machine::Environment& device, ir::Service service,
                       std::span<const u64> arguments, machine::Caller& caller) {
  const Dim3 thread = caller.threadId(), size = context_.launch.block;
  const u32 lane = ((thread.z * size.y + thread.y) * size.x + thread.x) % kWarpSize;
  const Accessor accessor = context_.accessor(*warp_, lane, *site_);
  WorkNode node;
  const bool queues = races_ && service == ir::Service::DeviceRuntime;
  if (queues) {
    node.clock = order_.snapshot(*warp_, LaneMask{1} << lane);
    node.clock.join(context_.started.after);
  }
  const auto leave = [outer = WorkNode::current](const Accessor*) {
    Accessor::served = nullptr;
    WorkNode::current = outer;
  };
  if (queues) WorkNode::current = &node;
  Accessor::served = &accessor;
  const std::unique_ptr<const Accessor, decltype(leave)> serving(&accessor, leave);
  WatchedCaller watched(caller, accesses_, *warp_->block);
  return device.call(service, arguments, watched);
}

/// The first warp that spins, or else waits, is the event. Other kernels' waiters are notes.
Finding KernelChecks::describeDeadlock(std::span<const machine::Waiter> waiters) const {
  Finding finding{Kind::Deadlock, "deadlock"};
  const ir::Kernel& code = context_.kernel.ir();
  for (const machine::Block& block : cluster_->blocks) {
    for (const machine::Warp& warp : block.warps) {
      for (const machine::Strand& strand : warp.strands) {
        const bool spins = strand.state == machine::Strand::State::Ready;
        if (spins ? strand.loop == ir::kNone : strand.step == nullptr) continue;
        const Accessor accessor{
            &context_.kernel,
            spins ? ir::pollOf(code, code.loops[strand.loop]) : strand.step->inst->origin,
            machine::threadId(warp, firstLane(strand.lanes)), block.id};
        Event event = accessor.did(spins ? "spins here for ever" : "waits here for ever");
        if (std::ranges::count(finding.events, event.position, &Event::position) == 0)
          finding.events.insert(spins ? finding.events.begin() : finding.events.end(),
                                std::move(event));
      }
    }
  }
  size_t others = 0;
  while (others < waiters.size() && waiters[others].name == waiters[0].name) ++others;
  for (const std::string& line : machine::listWaiters(waiters, others))
    finding.notes.emplace_back(trim(line));
  return finding;
}

void KernelChecks::runnerFails(const std::exception& error) {
  if (const auto* fault = dynamic_cast<const Fault*>(&error)) reportFault(*fault);
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    context_.checker.log.addIncomplete("a kernel was ended because the checker ran out of memory");
}

void KernelChecks::reportFault(const Fault& fault) {
  using machine::Cause;
  const Cause cause = fault.problem().cause;
  Log& log = context_.checker.log;
  if (fault.isReported() || cause == Cause::Trap || cause == Cause::Breakpoint) return;
  if (fault.kind() == Fault::Kind::Deadlock) {
    log.add(Kind::Deadlock, keyOf(&context_.kernel), 1,
            [&](Finding& finding) { finding = describeDeadlock(fault.waiters()); });
    throw fault.asReported();
  }
  const std::optional<machine::FaultingThread>& by = fault.thread();
  if (!by || site_ == nullptr) return;
  if (!bounds_.explains(*site_) &&
      !(cause == Cause::BadFree && context_.checker.wants(kMemcheck))) {
    const Accessor accessor{&context_.kernel, by->code.origin, by->thread, by->block};
    log.add(Kind::KernelFault, keyOf(site_), 1, [&](Finding& finding) {
      finding.title = titleOf(fault.problem());
      finding.events = {accessor.did(actionOf(fault.problem()))};
    });
  }
  throw fault.asReported();
}

}  // namespace margay::tools::check
