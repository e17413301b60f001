#include "runtime/calls/transfer.h"

#include <optional>
#include <vector>
#include "runtime/routine/transfer.h"

namespace margay::runtime {
namespace {

/// The host can copy to and from all memory but the blocks of device code's `malloc`.
Transfer hostsTransferOf(Device& device, const CopyWork& work) {
  Transfer transfer(device.memory(), work);
  const Heap& heap = device.services().heap();
  require(!heap.contains(work.to.address) && !heap.contains(work.from.address));
  return transfer;
}

/// Whether the program has asked that a call without `Async` in its name return only when done.
bool isSynchronous(Device& device, const Transfer& transfer) {
  return device.preferences().synchronousTransfers() || transfer.target().synchronous ||
         transfer.source().synchronous;
}

/// In the legacy stream, a transfer is also in order with the legacy stream of another device whose
/// memory it uses. Waits for that stream, and returns whether the transfer must be waited for too.
bool meetOwner(const DeviceStream& user, const Transfer::End& box) {
  const auto& [device, stream] = user;
  if (!stream.isLegacy() || box.kind != MemoryKind::Device || box.home == &device.memory())
    return false;
  Device& owner = device.system().contextOf(*box.home);
  for (const WorkRef& queued : owner.timeline().pending(stream)) Timeline::synchronize(queued);
  return true;
}

}  // namespace

void copy(const DeviceStream& stream, const CopyWork& work, CallStyle style) {
  if (work.extent.empty()) return;
  Device& device = stream.device;
  Transfer transfer = hostsTransferOf(device, work);
  const Transfer::End source = transfer.source(), target = transfer.target();
  bool waits = !target.kind || (target.isOnHost() && source.isOnHost());
  if (style == CallStyle::Synchronous) {
    device.system().captures().forbid(stream);
    waits |= target.kind != MemoryKind::Device || source.kind != MemoryKind::Device ||
             isSynchronous(device, transfer);
    waits |= meetOwner(stream, target);
    waits |= meetOwner(stream, source);
  }
  const WorkRef queued = enqueue(stream, work, [&] {
    if (!waits && !source.kind) {
      // In an idle stream, making the copy is as quick as staging it.
      waits = device.timeline().pending(stream.stream).empty();
      if (!waits) transfer.stageSource();
    }
    return routineStarter(device, std::move(transfer), stream.stream.priority);
  });
  if (!queued) return;
  std::optional<PrintfBuffer::Wait> flushing;
  if (style == CallStyle::Synchronous) flushing.emplace(device.services().output());
  // A GPU makes a copy within its memory with a kernel, as it does a fill.
  const bool launches = target.kind == MemoryKind::Device && source.kind == MemoryKind::Device;
  if (waits || (launches && device.launchesBlock())) device.wait({queued});
  if (flushing) device.services().output().flush();
}

void copyBatch(const DeviceStream& stream, std::span<const BatchedCopy> copies) {
  Device& device = stream.device;
  std::vector<Starter> starters;
  bool waits = false;
  for (const auto& [work, order] : copies) {
    Transfer transfer = hostsTransferOf(device, work);
    const Transfer::End source = transfer.source(), target = transfer.target();
    if (order == SourceOrder::Stream) waits |= !source.kind && !target.isOnHost();
    if (order == SourceOrder::DuringCall) {
      const bool stages = !source.kind || (source.isOnHost() && !target.kind);
      if (stages) transfer.stageSource();
      waits |= !stages;
    }
    starters.push_back(timed(device.timeline(), timerFor(stream, work),
                             routineStarter(device, std::move(transfer), stream.stream.priority)));
  }
  for (Starter& starter : starters)
    enqueue(stream, Uncapturable{}, [&] { return std::move(starter); });
  if (waits) device.wait(device.timeline().pending(stream.stream));
}

void fill(const DeviceStream& stream, const FillWork& work, CallStyle style) {
  if (work.extent.volume() == 0) return;
  Device& device = stream.device;
  Transfer transfer(device.memory(), work);
  bool waits = device.launchesBlock();
  if (style == CallStyle::Synchronous) {
    device.system().captures().forbid(stream);
    waits |= transfer.target().kind != MemoryKind::Device || meetOwner(stream, transfer.target()) ||
             isSynchronous(device, transfer);
  }
  const WorkRef queued = enqueue(stream, work, [&] {
    return routineStarter(device, std::move(transfer), stream.stream.priority);
  });
  if (queued && waits) device.synchronize({queued});
}

}  // namespace margay::runtime
