#include "runtime/calls/allocation.h"

#include "runtime/device/system.h"
#include "runtime/memory/watcher.h"
#include "runtime/work/work.h"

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

Allocation claimInStream(const DeviceStream& stream, const Allocation& allocation) {
  Allocation claimed = claim(stream.device.system(), allocation, Release::InStream);
  if (memoryWatcher != nullptr) {
    stream.device.timeline().submit(
        stream.stream, [claimed](Completion) { memoryWatcher->releaseReached(claimed); });
  }
  return claimed;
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
    const auto allocation = GraphAllocation::create(pool.home(), size);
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
  System& system = stream.device.system();
  checkFreeable(allocation);
  if (system.captures().pointOf(stream)) {
    require(allocation.origin == Origin::Graph);
    system.captures().add(stream, FreeWork{makerOf<GraphAllocation>(allocation)});
    return;
  }
  system.captures().forbidUnsafeCall();
  if (allocation.origin == Origin::Pool)
    return makerOf<MemoryPool>(allocation)->free(claimInStream(stream, allocation), stream);
  Starter starter;
  if (allocation.origin == Origin::Graph) {
    const auto memory = makerOf<GraphAllocation>(allocation);
    memory->end();
    starter = [memory](Completion) { memory->abandonPages(); };
  } else if (allocation.origin == Origin::ImportedPool) {
    starter =
        [held = system.contextOf(*allocation.home).imports().close(allocation.base)](Completion) {};
  } else {
    require(allocation.kind != MemoryKind::Managed, Status::NotSupported);
    require(allocation.kind == MemoryKind::Device);
    starter = [claimed = claimInStream(stream, allocation)](Completion) {
      claimed.home->reclaim(claimed);
    };
  }
  stream.device.timeline().submit(stream.stream, std::move(starter));
}

}  // namespace margay::runtime
