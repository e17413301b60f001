#include "runtime/calls/transfer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/device/system.h"
#include "runtime/memory/watcher.h"

namespace margay::runtime {
namespace {

/// What a worker moves at a time. Anything no larger is moved by the thread that starts it.
constexpr u64 kPieceBytes = kHugePageBytes;

/// A box as the host reaches it.
struct HostBox {
  std::byte* start = nullptr;
  u64 rowPitch = 0;
  u64 slicePitch = 0;
  std::optional<MemoryKind> kind;  ///< Nothing for pageable memory.
  std::shared_ptr<const void> owner;
  const Memory* home = nullptr;
  DevicePtr address = 0;     ///< 0 for pageable memory.
  bool synchronous = false;  ///< Its allocation has CU_POINTER_ATTRIBUTE_SYNC_MEMOPS.

  bool isOnHost() const { return kind != MemoryKind::Device && kind != MemoryKind::Managed; }
  Pitched onDevice() const { return {address, rowPitch, slicePitch}; }

  std::byte* row(u64 index, const ByteExtent& extent) const {
    return start + index / extent.height * slicePitch + index % extent.height * rowPitch;
  }
};

u64 volumeOf(const ByteExtent& extent) {
  return checkedProduct(checkedProduct(extent.width, extent.height), extent.depth);
}

using enum MemoryWatcher::Misuse;

HostBox locate(const Memory& memory, const Pitched& box, const ByteExtent& extent,
               MemoryWatcher::Misuse misuse) {
  const u64 reach = checkedSum(checkedSum(checkedProduct(extent.depth - 1, box.slicePitch),
                                          checkedProduct(extent.height - 1, box.rowPitch)),
                               extent.width);
  const auto requireValid = [&](bool valid) {
    if (!valid && memoryWatcher != nullptr) memoryWatcher->refused(misuse, box.address, reach);
    require(valid);
  };
  if (const std::optional<Allocation> allocation = memory.findAllocation(box.address)) {
    requireValid(allocation->holds(box.address, reach));
    requireValid(allocation->origin != Origin::Mapped || memory.space().covers(box.address, reach));
    require(allocation->writable || misuse == CopyFrom);
    return {allocation->hostAt(box.address),
            box.rowPitch,
            box.slicePitch,
            allocation->kind,
            allocation->owner,
            allocation->home,
            box.address,
            allocation->synchronous};
  }
  requireValid(!memory.isDeviceAddress(box.address));
  require(box.address != 0 && box.side < Side::Device);
  checkedSum(box.address, reach);
  return {reinterpret_cast<std::byte*>(box.address), box.rowPitch, box.slicePitch};
}

/// Pieces and rows start on elements, so the pattern always starts with its first byte.
void repeat(u32 pattern, std::byte* into, u64 count) {
  if (pattern == std::rotl(pattern, 8)) {
    std::memset(into, static_cast<u8>(pattern), count);
    return;
  }
  u64 done = 0;
  for (; done + sizeof pattern <= count; done += sizeof pattern)
    std::memcpy(into + done, &pattern, sizeof pattern);
  std::memcpy(into + done, &pattern, count - done);
}

/// A copy, or without a source a fill. Its bytes are numbered row by row.
struct Transfer {
  HostBox to;
  std::optional<HostBox> from;
  u32 pattern = 0;  ///< Four bytes of the fill, from a multiple of its element's size.
  ByteExtent extent;

  void move(u64 begin, u64 end) const {
    while (begin < end) {
      const u64 row = begin / extent.width;
      const u64 column = begin % extent.width;
      const u64 count = std::min(extent.width - column, end - begin);
      std::byte* into = to.row(row, extent) + column;
      if (from) {
        std::memmove(into, from->row(row, extent) + column, count);
      } else {
        repeat(pattern, into, count);
      }
      begin += count;
    }
  }
};

/// A transfer that several workers take pieces of.
struct SharedTransfer {
  PrintfBuffer::Hold hold;
  Completion completion;
  Transfer transfer;
  u64 bytes = 0;
  std::atomic<u64> next = 0;
};

class TransferTask final : public Task {
 public:
  explicit TransferTask(std::shared_ptr<SharedTransfer> shared) : shared_(std::move(shared)) {}

  Outcome resume() noexcept override {
    const u64 begin = shared_->next.fetch_add(kPieceBytes, std::memory_order_relaxed);
    if (begin >= shared_->bytes) return Outcome::Done;
    shared_->transfer.move(begin, std::min(begin + kPieceBytes, shared_->bytes));
    return Outcome::Yielded;
  }

 private:
  std::shared_ptr<SharedTransfer> shared_;
};

Starter starterOf(Device& device, Transfer transfer, int priority) {
  const u64 bytes = volumeOf(transfer.extent);
  return [&device, bytes, priority, transfer = std::move(transfer)](Completion completion) {
    if (device.stickyError().cancelled()) return;
    if (memoryWatcher != nullptr) {
      const Pitched source = transfer.from ? transfer.from->onDevice() : Pitched{};
      memoryWatcher->transfers(transfer.to.onDevice(), transfer.from ? &source : nullptr,
                               transfer.extent);
    }
    if (bytes <= kPieceBytes) return transfer.move(0, bytes);
    const auto shared = std::make_shared<SharedTransfer>();
    shared->completion = std::move(completion);
    shared->transfer = transfer;
    shared->bytes = bytes;
    const u64 tasks = std::min<u64>(device.workers().count(), (bytes - 1) / kPieceBytes + 1);
    for (u64 i = 0; i < tasks; ++i) {
      device.workers().add(std::make_unique<TransferTask>(shared), priority);
    }
  };
}

Transfer transferOf(const Memory& memory, const CopyWork& work) {
  require(volumeOf(work.extent) != 0);
  return {locate(memory, work.to, work.extent, CopyTo),
          locate(memory, work.from, work.extent, CopyFrom), 0, work.extent};
}

Transfer transferOf(const Memory& memory, const FillWork& work) {
  const u32 size = work.elementBytes;
  require((size == 1 || size == 2 || size == 4) && work.to.address % size == 0 &&
          work.extent.width % size == 0);
  require(work.extent.isOneRow() ||
          (work.extent.width <= work.to.rowPitch && work.to.rowPitch % size == 0));
  const HostBox target = locate(memory, work.to, work.extent, CopyTo);
  require(target.kind.has_value());
  const u32 ones = size == 1 ? 0x01010101 : size == 2 ? 0x00010001 : 1;
  return {target, std::nullopt, (work.value & ~u32{0} >> (32 - 8 * size)) * ones, work.extent};
}

/// The host can copy to and from all memory but the blocks of device code's `malloc`.
Transfer hostsTransferOf(Device& device, const CopyWork& work) {
  Transfer transfer = transferOf(device.memory(), work);
  const Heap& heap = device.services().heap();
  require(!heap.contains(work.to.address) && !heap.contains(work.from.address));
  return transfer;
}

/// Whether the program has asked that a call without `Async` in its name return only when done.
bool isSynchronous(Device& device, const Transfer& transfer) {
  return device.preferences().synchronousTransfers() || transfer.to.synchronous ||
         (transfer.from && transfer.from->synchronous);
}

/// In the legacy stream, a transfer is also in order with the legacy stream of another device whose
/// memory it uses. Waits for that stream, and returns whether the transfer must be waited for too.
bool meetOwner(Device& device, const Stream& stream, const HostBox& box) {
  if (!stream.isLegacy() || box.kind != MemoryKind::Device || box.home == &device.memory())
    return false;
  Device& owner = device.system().contextOf(*box.home);
  for (const WorkRef& queued : owner.timeline().pending(stream)) Timeline::synchronize(queued);
  return true;
}

/// Returns whether the work became a node of a graph.
template <class Kind>
bool captured(Device& device, const Stream& stream, const Kind& work, CallStyle style) {
  Captures& captures = device.system().captures();
  if (!captures.any()) return false;
  if (style == CallStyle::Asynchronous) return captures.add({device, stream}, work);
  captures.forbid({device, stream});
  return false;
}

/// A private copy of a box, since the program may reuse pageable memory once the call returns.
HostBox stage(const HostBox& box, const ByteExtent& extent) {
  const u64 bytes = volumeOf(extent);
  const std::shared_ptr<std::byte[]> buffer(new std::byte[bytes]);
  HostBox staged{buffer.get(), extent.width, extent.width * extent.height, std::nullopt, buffer};
  Transfer{staged, box, 0, extent}.move(0, bytes);
  return staged;
}

}  // namespace

Starter copyStarter(Device& device, const CopyWork& work, int priority) {
  return starterOf(device, transferOf(device.memory(), work), priority);
}

Starter fillStarter(Device& device, const FillWork& work, int priority) {
  require(volumeOf(work.extent) != 0);
  return starterOf(device, transferOf(device.memory(), work), priority);
}

void copy(Device& device, const Stream& stream, const CopyWork& work, CallStyle style) {
  if (work.extent.empty()) return;
  Transfer transfer = hostsTransferOf(device, work);
  if (captured(device, stream, work, style)) return;
  const HostBox& target = transfer.to;
  HostBox& source = *transfer.from;
  bool waits = !target.kind || (target.isOnHost() && source.isOnHost());
  if (style == CallStyle::Synchronous) {
    waits |= target.kind != MemoryKind::Device || source.kind != MemoryKind::Device ||
             isSynchronous(device, transfer);
    waits |= meetOwner(device, stream, target);
    waits |= meetOwner(device, stream, source);
  }
  if (!waits && !source.kind) {
    // In an idle stream, making the copy is as quick as staging it.
    waits = device.timeline().pending(stream).empty();
    if (!waits) source = stage(source, work.extent);
  }
  const WorkRef queued =
      device.timeline().submit(stream, starterOf(device, transfer, stream.priority));
  std::optional<PrintfBuffer::Wait> flushing;
  if (style == CallStyle::Synchronous) flushing.emplace(device.services().output());
  // A GPU makes a copy within its memory with a kernel, as it does a fill.
  const bool launches = target.kind == MemoryKind::Device && source.kind == MemoryKind::Device;
  if (waits || (launches && device.launchesBlock())) device.wait({queued});
  if (flushing) device.services().output().flush();
}

void copyBatch(Device& device, const Stream& stream, std::span<const BatchedCopy> copies) {
  std::vector<Starter> starters;
  bool waits = false;
  for (const auto& [work, order] : copies) {
    Transfer transfer = hostsTransferOf(device, work);
    HostBox& source = *transfer.from;
    if (order == SourceOrder::Stream) waits |= !source.kind && !transfer.to.isOnHost();
    if (order == SourceOrder::DuringCall) {
      const bool stages = !source.kind || (source.isOnHost() && !transfer.to.kind);
      if (stages) source = stage(source, work.extent);
      waits |= !stages;
    }
    starters.push_back(starterOf(device, std::move(transfer), stream.priority));
  }
  for (Starter& starter : starters) device.timeline().submit(stream, std::move(starter));
  if (waits) device.wait(device.timeline().pending(stream));
}

void fill(Device& device, const Stream& stream, const FillWork& work, CallStyle style) {
  if (volumeOf(work.extent) == 0) return;
  const Transfer transfer = transferOf(device.memory(), work);
  if (captured(device, stream, work, style)) return;
  const bool waits = style == CallStyle::Synchronous &&
                     (transfer.to.kind != MemoryKind::Device ||
                      meetOwner(device, stream, transfer.to) || isSynchronous(device, transfer));
  const WorkRef queued =
      device.timeline().submit(stream, starterOf(device, transfer, stream.priority));
  if (waits || device.launchesBlock()) device.synchronize({queued});
}

u64 checkedSum(u64 a, u64 b) {
  require(!__builtin_add_overflow(a, b, &a));
  return a;
}

u64 checkedProduct(u64 a, u64 b) {
  require(!__builtin_mul_overflow(a, b, &a));
  return a;
}

}  // namespace margay::runtime
