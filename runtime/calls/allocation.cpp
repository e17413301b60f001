#include "runtime/calls/allocation.h"

#include "runtime/device/enqueue.h"

namespace margay::runtime {
namespace {

template <class Allocate>
DevicePtr retryingOnce(System& system, u64 size, Allocate attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    if (error.status() != Status::MemoryAllocation || size > system.options().memory) throw;
  }
  system.pools().releaseUnused();
  return attempt();
}

template <class Maker>
std::shared_ptr<Maker> makerOf(const Allocation& allocation) {
  auto maker = std::static_pointer_cast<Maker>(allocation.maker.lock());
  require(maker != nullptr);
  return maker;
}

void checkFreeable(const Allocation& allocation) {
  require(!allocation.internal && allocation.origin != Origin::Mapped &&
          allocation.origin != Origin::Imported);
}

bool mayUse(Device& device, const Allocation& allocation) {
  return device.memory().findRegion(allocation.base).has_value();
}

/// Of two threads that free one allocation, the second fails here.
Allocation claim(System& system, const Allocation& allocation, Release how = Release::Now) {
  std::optional<Allocation> claimed = system.space().unlist(allocation.base, how);
  if (!claimed) throw Error(Status::InvalidValue);
  return *std::move(claimed);
}

/// Takes an allocation from the program now, and gives the starter that ends it. Throws Error.
Starter freeStarter(const DeviceStream& stream, const Allocation& allocation, MemoryPool* pool) {
  System& system = stream.device.system();
  system.captures().forbidUnsafeCall();
  if (allocation.origin == Origin::Graph) {
    const auto memory = makerOf<GraphAllocation>(allocation);
    memory->end();
    return [memory](Completion) { memory->abandonPages(); };
  }
  if (allocation.origin == Origin::ImportedPool) {
    return
        [held = system.contextOf(*allocation.home).imports().close(allocation.base)](Completion) {};
  }
  require(pool != nullptr || allocation.kind != MemoryKind::Managed, Status::NotSupported);
  require(pool != nullptr || allocation.kind == MemoryKind::Device);
  const Allocation claimed = claim(system, allocation, Release::Queued);
  Starter end = pool != nullptr ? pool->free(claimed, stream)
                                : [claimed](Completion) { claimed.home->reclaim(claimed); };
  if (system.plugin() == nullptr) return end;
  return [plugin = system.plugin(), claimed, end](Completion completion) {
    plugin->released(claimed, Release::Reached);
    end(std::move(completion));
  };
}

}  // namespace

DevicePtr allocate(Device& device, const Memory::Request& request) {
  device.system().captures().forbidUnsafeCall();
  return retryingOnce(device.system(), request.size,
                      [&] { return device.memory().allocate(request).base; });
}

DevicePtr allocateAsync(const DeviceStream& stream, MemoryPool& pool, u64 size) {
  System& system = stream.device.system();
  if (system.captures().pointOf(stream)) {
    if (pool.properties().kind != MemoryKind::Device)
      refuse("capturing from a pool of host memory");
    const auto allocation = GraphAllocation::create(pool.home().graphMemory(), size);
    for (u32 ordinal = 0; ordinal < system.deviceCount(); ++ordinal)
      allocation->permissions().set(ordinal, pool.permissions()->of(ordinal));
    return system.captures().addAllocation(stream, {allocation});
  }
  system.captures().forbidUnsafeCall();
  return retryingOnce(system, size, [&] { return pool.allocate(stream, size); });
}

void release(Device& current, const Allocation& allocation) {
  System& system = current.system();
  system.captures().forbidUnsafeCall();
  checkFreeable(allocation);
  for (Device* context : system.contexts()) {
    if (context != &current && mayUse(*context, allocation)) context->drain();
  }
  current.synchronize(current.timeline().pending());
  switch (allocation.origin) {
    case Origin::Pool: return makerOf<MemoryPool>(allocation)->freeNow(claim(system, allocation));
    case Origin::Graph: return makerOf<GraphAllocation>(allocation)->end();
    case Origin::ImportedPool:
      system.contextOf(*allocation.home).imports().close(allocation.base);
      return;
    default: return allocation.home->reclaim(claim(system, allocation));
  }
}

void releaseAsync(const DeviceStream& stream, const Allocation& allocation) {
  checkFreeable(allocation);
  const auto pool = allocation.origin == Origin::Pool ? makerOf<MemoryPool>(allocation) : nullptr;
  // A graph can free only what a graph has allocated.
  const FreeWork work{allocation.origin == Origin::Graph ? makerOf<GraphAllocation>(allocation)
                                                         : nullptr};
  WorkRef queued =
      enqueue(stream, work, [&] { return freeStarter(stream, allocation, pool.get()); });
  if (pool) pool->noteQueued(stream, std::move(queued));
}

}  // namespace margay::runtime
