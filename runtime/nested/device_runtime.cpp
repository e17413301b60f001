// The runtime API as kernels call it.
#include <bit>
#include <utility>

#include "emulator/ir/device_calls.h"
#include "emulator/machine/fault.h"
#include "runtime/device/system.h"
#include "runtime/kernel/occupancy.h"
#include "runtime/nested/parent_grid.h"
#include "runtime/routine/transfer.h"

namespace margay::runtime {
namespace {

using ir::DeviceCall;

constexpr int kRuntimeVersion = 13000;
constexpr u32 kStreamNonBlocking = 1;
constexpr u32 kEventDisableTiming = 2;
constexpr u32 kDeviceToDevice = 3;
constexpr u32 kDefaultDirection = 4;
constexpr int kFourByteBanks = 1;

/// The part of cudaFuncAttributes that device code is given.
struct FuncAttributes {
  u64 sharedBytes, constBytes, localBytes;
  u32 maxThreadsPerBlock, registers, ptxVersion, binaryVersion;
};

/// cudaPitchedPtr.
struct PitchedArray {
  DevicePtr address;
  u64 pitch, width, height;

  Pitched at(const ByteExtent& place) const {
    const u64 slicePitch = checkedProduct(pitch, height);
    const u64 offset = checkedSum(checkedProduct(place.depth, slicePitch),
                                  checkedSum(checkedProduct(place.height, pitch), place.width));
    return {checkedSum(address, offset), pitch, slicePitch, Side::Device};
  }
};

/// cudaMemcpy3DParms.
struct Copy3D {
  struct End {
    u64 array;
    ByteExtent place;
    PitchedArray memory;
  } from, to;
  ByteExtent extent;
  u32 kind;
};

/// One call by one thread. Each member takes its arguments in order.
class Call {
 public:
  Call(ParentGrid& parent, std::span<const u64> arguments, machine::Caller& caller)
      : parent_(parent), device_(parent.device()), arguments_(arguments), caller_(caller) {}

  u64 serve() {
    const auto call = static_cast<DeviceCall>(word());
    try {
      return answer(call);
    } catch (const Error& error) {
      parent_.setLastError(thread(), error.status());
      const bool givesPointer =
          call == DeviceCall::GetParameterBuffer || call == DeviceCall::GetParameterBufferV2;
      return givesPointer ? 0 : static_cast<u64>(error.status());
    }
  }

 private:
  u64 answer(DeviceCall call) {
    using enum DeviceCall;
    switch (call) {
      case GetLastError: return static_cast<u64>(parent_.lastError(thread(), true));
      case PeekAtLastError: return static_cast<u64>(parent_.lastError(thread(), false));
      case GetErrorName: return device_.childGrids().deviceString(nameOf(status()));
      case GetErrorString: return device_.childGrids().deviceString(descriptionOf(status()));
      case GetParameterBuffer: next(); return parent_.addBuffer(next(), {});
      case GetParameterBufferV2: return bufferForLaunch();
      case RuntimeGetVersion: store(next(), kRuntimeVersion); break;
      case GetDeviceCount: store(next(), device_.system().deviceCount()); break;
      case GetDevice: store(next(), device_.ordinal()); break;
      case DeviceGetAttribute: getAttribute(); break;
      case DeviceGetLimit: getLimit(); break;
      case DeviceGetCacheConfig: store(next(), device_.preferences().cacheConfig.load()); break;
      case DeviceGetSharedMemConfig: store(next(), kFourByteBanks); break;
      case FuncGetAttributes: getFuncAttributes(); break;
      case OccupancyMaxActiveBlocksPerMultiprocessor:
      case OccupancyMaxActiveBlocksPerMultiprocessorWithFlags: getOccupancy(); break;
      case Malloc: allocate(); break;
      case Free: release(); break;
      case StreamCreateWithFlags: createStream(); break;
      case StreamDestroy: parent_.destroyStream(next()); break;
      case StreamWaitEvent: waitForEvent(); break;
      case EventCreateWithFlags: createEvent(); break;
      case EventRecord:
      case EventRecordWithFlags: recordEvent(); break;
      case EventDestroy: parent_.destroyEvent(next()); break;
      case MemcpyAsync: copy({box(), box(), {next()}}); break;
      case Memcpy2DAsync: copy({rows(), rows(), {next(), next()}}); break;
      case Memcpy3DAsync: copy3D(); break;
      case MemsetAsync: fill({box(), word(), 1, {next()}}); break;
      case Memset2DAsync: fill({rows(), word(), 1, {next(), next()}}); break;
      case Memset3DAsync:
        fill({byValue<PitchedArray>().at({0, 0, 0}), word(), 1, byValue<ByteExtent>()});
        break;
      case LaunchDevice: launchDescribed(); break;
      case LaunchDeviceV2: launchPrepared(); break;
      case GraphLaunch: launchGraph(); break;
      case GraphSetConditional: setCondition(); break;
    }
    return static_cast<u64>(Status::Success);
  }

  u64 next() { return arguments_[next_++]; }
  u32 word() { return static_cast<u32>(next()); }
  Status status() { return static_cast<Status>(word()); }
  Pitched box() { return {next(), 0, 0, Side::Device}; }
  Pitched rows() { return {next(), next(), 0, Side::Device}; }
  ParentGrid::Target target() { return {next(), caller_.blockId()}; }

  template <class T>
  T byValue() {
    std::array<u32, sizeof(T) / sizeof(u32)> words{};
    for (u32& each : words) each = word();
    return std::bit_cast<T>(words);
  }

  template <class T>
  void store(DevicePtr address, const T& value) {
    require(address != 0);
    caller_.write(address, std::as_bytes(std::span(&value, 1)));
  }

  ParentGrid::GridIndex thread() const {
    const Dim3 block = caller_.blockId(), thread = caller_.threadId();
    return {block.x, block.y, block.z, thread.x, thread.y, thread.z};
  }

  std::shared_ptr<DeviceKernel> kernel() {
    std::shared_ptr<DeviceKernel> found = parent_.kernel().owner().kernelAt(next());
    require(found != nullptr, Status::InvalidDeviceFunction);
    return found;
  }

  LaunchConfig config() { return {byValue<Dim3>(), byValue<Dim3>(), word()}; }

  void getAttribute() {
    const DevicePtr into = next();
    const std::optional<int> value = device_.specification().find(static_cast<Attribute>(word()));
    device_.system().device(static_cast<int>(word()));
    if (!value) throw Error(Status::InvalidValue);
    store(into, *value);
  }

  void getLimit() {
    const DevicePtr into = next();
    store(into, device_.limits().get(static_cast<Limit>(word())));
  }

  void getFuncAttributes() {
    const DevicePtr into = next();
    const std::shared_ptr<DeviceKernel> found = kernel();
    const Specification& device = device_.specification();
    const Occupancy occupancy(device, *found);
    store(into, FuncAttributes{found->traits().staticSharedBytes, found->constants().size(),
                               found->stackBytes(), occupancy.maxThreadsPerBlock(),
                               occupancy.registersPerThread(), found->format().virtualArchitecture,
                               found->binaryVersion()});
  }

  void getOccupancy() {
    const DevicePtr into = next();
    const std::shared_ptr<DeviceKernel> found = kernel();
    const u32 threads = word();
    require(static_cast<int>(threads) > 0);
    store(into, Occupancy(device_.specification(), *found).blocksPerSm(threads, next()));
  }

  void allocate() {
    const DevicePtr into = next();
    const DevicePtr address = device_.services().heap().allocate(next());
    require(address != 0, Status::MemoryAllocation);
    store(into, address);
  }

  void release() {
    const DevicePtr address = next();
    require(address == 0 || device_.services().heap().release(address));
  }

  void createStream() {
    const DevicePtr into = next();
    require((word() & ~kStreamNonBlocking) == 0);
    store(into, parent_.createStream());
  }

  void createEvent() {
    const DevicePtr into = next();
    require(word() == kEventDisableTiming);
    store(into, parent_.createEvent());
  }

  void recordEvent() {
    const u64 event = next();
    parent_.record(event, target());
  }

  void waitForEvent() {
    const ParentGrid::Target stream = target();
    parent_.wait(stream, next());
  }

  void copy(const CopyWork& work) { copy(work, word()); }

  void copy(const CopyWork& work, u32 kind) {
    require(kind == kDeviceToDevice || kind == kDefaultDirection, Status::InvalidMemcpyDirection);
    if (!work.extent.empty()) submit(transferStarter(device_, work, parent_.priority()));
  }

  void copy3D() {
    Copy3D p{};
    caller_.read(next(), std::as_writable_bytes(std::span(&p, 1)));
    require(p.from.array == 0 && p.to.array == 0);
    copy({p.to.memory.at(p.to.place), p.from.memory.at(p.from.place), p.extent}, p.kind);
  }

  void fill(FillWork work) {
    if (static_cast<u8>(std::exchange(work.value, 0)) != 0)
      device_.childGrids().reportIgnoredValue();
    if (!work.extent.empty()) submit(transferStarter(device_, work, parent_.priority()));
  }

  DevicePtr bufferForLaunch() {
    KernelWork work{kernel(), config()};
    const u64 size = work.kernel->traits().parameterBytes;
    return parent_.addBuffer(size, std::move(work));
  }

  void launchDescribed() {
    KernelWork work{kernel()};
    if (const DevicePtr buffer = next(); buffer != 0)
      work.parameters = parent_.takeBuffer(buffer).parameters;
    work.config = config();
    // A GPU takes these streams only from the other form, which is the one that nvcc emits.
    require(!ParentGrid::isTailOrUnordered(arguments_[next_]));
    launch(std::move(work));
  }

  void launchPrepared() {
    KernelWork work = parent_.takeBuffer(next());
    require(work.kernel != nullptr);
    launch(std::move(work));
  }

  void launch(KernelWork work) {
    work.parameters = packParameters(*work.kernel, work.parameters);
    work.check(device_.specification());
    work.deadline = parent_.deadline();
    const ParentGrid::Target stream = target();
    GridPlan plan = planGrid(device_, std::move(work), parent_.priority());
    ParentGrid::Admission admission = parent_.admit(thread(), stream, plan);
    parent_.submit(stream, ParentGrid::starter(device_, std::move(plan), parent_.conditions(),
                                               std::move(admission)));
  }

  void launchGraph() {
    const auto exec = device_.system().graphExecs().find(Handle{next()});
    const ParentGrid::Target stream = target();
    require(exec != nullptr);
    parent_.checkTarget(stream);
    parent_.submit(stream, exec->launchFromDevice(parent_.deadline()));
  }

  void submit(Starter starter) { parent_.submit(target(), std::move(starter)); }

  void setCondition() {
    const Handle handle{next()};
    Conditions* conditions = parent_.conditions().get();
    if (conditions == nullptr || !conditions->values.contains(handle)) {
      throw machine::Fault({machine::Cause::BadConditional});
    }
    conditions->values.at(handle).value = word();
  }

  ParentGrid& parent_;
  Device& device_;
  const std::span<const u64> arguments_;
  machine::Caller& caller_;
  size_t next_ = 0;
};

}  // namespace

u64 serveDeviceCall(ParentGrid& parent, std::span<const u64> arguments, machine::Caller& caller) {
  return Call(parent, arguments, caller).serve();
}

}  // namespace margay::runtime
