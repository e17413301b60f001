#include "cuda_shim/libraries/tracing.h"

#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/driver/contexts.h"
#include "runtime/work/tracer.h"

namespace margay::shim {
namespace {

using libraries::ResourceEvent;
using libraries::TracedContext;
using libraries::TracedMemory;
using libraries::TracedWork;
using runtime::Lifetime;

/// A small number, which is 0 only for the null handle.
u32 numberOf(Handle handle) {
  if (handle == Handle::Null) return 0;
  return static_cast<u32>(static_cast<u64>(handle) / runtime::kHandleSpacing + 1);
}

TracedContext describe(Device& context) {
  return {static_cast<u64>(driver::handleOf(context)), numberOf(Handle{context.id()}),
          context.ordinal()};
}

TracedWork::End describe(Device& device, const runtime::Pitched& box) {
  const std::optional<runtime::Allocation> found = device.memory().findAllocation(box.address);
  if (box.side == runtime::Side::Array) return {TracedMemory::Array, describe(device)};
  if (!found) return {};
  switch (found->kind) {
    case runtime::MemoryKind::Device:
      return {TracedMemory::Device, describe(device.system().contextOf(*found->home))};
    case runtime::MemoryKind::Managed: return {TracedMemory::Managed, describe(device)};
    default: return {TracedMemory::Pinned};
  }
}

TracedWork describe(Device& /*device*/, const runtime::KernelWork& work) {
  const runtime::DeviceKernel& kernel = *work.kernel;
  return {.name = kernel.name().c_str(),
          .grid = work.config.grid,
          .block = work.config.block,
          .cluster = work.cluster.value_or(Dim3{0, 0, 0}),
          .registers = kernel.traits().registerCount,
          .staticShared = kernel.traits().staticSharedBytes,
          .dynamicShared = static_cast<u32>(work.config.dynamicSharedBytes),
          .localBytes = kernel.stackBytes(),
          .cooperative = work.config.cooperative};
}

TracedWork describe(Device& /*device*/, const runtime::RoutineWork& work) {
  return {.name = work.name};
}

TracedWork describe(Device& device, const runtime::CopyWork& work) {
  return {.kind = TracedWork::Kind::Copy,
          .source = describe(device, work.from),
          .target = describe(device, work.to),
          .bytes = work.extent.volume()};
}

TracedWork describe(Device& device, const runtime::FillWork& work) {
  return {.kind = TracedWork::Kind::Fill,
          .target = describe(device, work.to),
          .bytes = work.extent.volume(),
          .value = work.value};
}

TracedWork::Kind kindOf(runtime::Tracer::Traced work) {
  if (std::holds_alternative<const runtime::CopyWork*>(work)) return TracedWork::Kind::Copy;
  const bool fills = std::holds_alternative<const runtime::FillWork*>(work);
  return fills ? TracedWork::Kind::Fill : TracedWork::Kind::Kernel;
}

class Timer final : public runtime::WorkTimer {
 public:
  Timer(libraries::Tracer& tracer, const TracedWork& work) : tracer_(tracer), work_(work) {
    tracer_.workQueued(work_);
  }

  void starts() noexcept override { start_ = tracer_.now(); }
  void ends() noexcept override {
    if (!runtime::driverUnloaded()) tracer_.workEnds(work_, start_);
  }

 private:
  libraries::Tracer& tracer_;
  TracedWork work_;
  u64 start_ = 0;
};

class Bridge final : public runtime::Tracer, public libraries::Tracing {
 public:
  u32 currentCall() override {
    libraries::Tracer* tracer = callTracer;
    return tracer != nullptr ? tracer->correlation() : 0;
  }

  std::shared_ptr<runtime::WorkTimer> timerFor(Device& device, Traced work,
                                               const runtime::WorkOrigin& origin) override {
    libraries::Tracer* tracer = callTracer;
    if (tracer == nullptr || !tracer->records(kindOf(work))) return nullptr;
    TracedWork traced = std::visit([&](const auto* each) { return describe(device, *each); }, work);
    traced.context = describe(device);
    traced.stream = static_cast<u32>(origin.stream);
    traced.correlation = origin.call;
    traced.graph = numberOf(origin.graph);
    traced.node = numberOf(origin.node);
    return std::make_shared<Timer>(*tracer, traced);
  }

  void contextChanges(Lifetime change, Device& context) override {
    tell(change == Lifetime::Begins ? ResourceEvent::ContextCreated : ResourceEvent::ContextEnding,
         context, Handle::Null);
  }

  void streamChanges(Lifetime change, Device& context, Handle stream) override {
    tell(change == Lifetime::Begins ? ResourceEvent::StreamCreated : ResourceEvent::StreamEnding,
         context, stream);
  }

  void setTracer(libraries::Tracer* tracer) noexcept override {
    callTracer = tracer;
    setActive(tracer != nullptr ? this : nullptr);
  }

  TracedContext findContext(u64 handle) noexcept override {
    TracedContext found;
    inContext(handle, [&](Device& context) { found = describe(context); });
    return found;
  }

  u32 findStream(u64 context, u64 stream) noexcept override {
    u32 found = 0;
    inContext(context, [&](Device& owner) {
      found = static_cast<u32>(streamOf(owner, StreamHandle{stream}).stream.id);
    });
    return found;
  }

  void nameKernel(const void* handle,
                  libraries::FunctionRef<void(std::string_view)> take) noexcept override {
    if (runtime::startedSystem() == nullptr) return;
    try {
      take(nameOfKernel(runtime::currentDevice(), handle).name);
    } catch (const std::exception&) {
    }
  }

 private:
  template <class Body>
  static void inContext(u64 handle, Body body) {
    if (runtime::startedSystem() == nullptr) return;
    if (handle == 0 && runtime::chosenDevice() == nullptr) return;
    try {
      body(handle != 0 ? driver::contextOf(Handle{handle}) : *runtime::chosenDevice());
    } catch (const std::exception&) {
    }
  }

  static void tell(ResourceEvent event, Device& context, Handle stream) {
    if (libraries::Tracer* tracer = callTracer)
      tracer->resourceChanges(event, describe(context).handle, static_cast<u64>(stream));
  }
};

constinit Bridge theBridge;

}  // namespace

libraries::Tracing& libraryTracing() { return theBridge; }

}  // namespace margay::shim
