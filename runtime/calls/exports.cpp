#include "runtime/calls/exports.h"

#include <sys/mman.h>

#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

/// All that a pool's file holds: each allocation names its own pages.
struct PoolFile {
  u64 ordinal, name;
};

u64 nameOf(const MemoryPool& pool) {
  return static_cast<u64>(getpid()) << 32 ^ static_cast<u64>(pool.handle());
}

int shareWhileIdle(Device& current, const Mapping& pages) {
  for (Device* context : current.system().contexts()) context->drain();
  int file = -1;
  std::exception_ptr failure;
  Timeline::wait(current.timeline().submitFence([&](Completion) {
    static constinit std::mutex oneAtATime;
    const std::lock_guard lock(oneAtATime);
    try {
      file = pages.share();
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }));
  if (failure) std::rethrow_exception(failure);
  return file;
}

}  // namespace

IpcHandle exportMemory(Device& current, DevicePtr address, IpcHandle::Kind kind) {
  const std::optional<Allocation> found = current.memory().findAllocation(address);
  const Origin origin = kind == IpcHandle::Kind::Memory ? Origin::Memory : Origin::Pool;
  if (!found || found->kind != MemoryKind::Device || found->origin != origin || found->internal)
    throw Error(Status::InvalidValue);
  const auto& pages = *static_cast<const Mapping*>(found->owner.get());
  const auto pool = std::static_pointer_cast<MemoryPool>(found->maker.lock());
  require(origin == Origin::Memory || (pool && pool->exported()));
  IpcHandle handle =
      IpcHandle::of(kind, pages.isShared() ? pages.share() : shareWhileIdle(current, pages));
  handle.offset = static_cast<u64>(found->host - pages.data());
  handle.size = found->size;
  if (pool) handle.pool = nameOf(*pool);
  return handle;
}

int exportPool(MemoryPool& pool) {
  require(pool.properties().sharing == MemoryPool::Sharing::Exportable);
  const PoolFile contents{pool.home().ordinal(), nameOf(pool)};
  Descriptor file(memfd_create(kMemoryFileName, MFD_CLOEXEC));
  require(write(file.get(), &contents, sizeof contents) == sizeof contents,
          Status::OperatingSystem);
  pool.exported() = true;
  return file.release();
}

std::shared_ptr<MemoryPool> importPool(System& system, int file) {
  std::array<PoolFile, 2> read{};
  require(isMemoryFile(file) && pread(file, read.data(), sizeof read, 0) == sizeof(PoolFile));
  return system.pools().create({MemoryKind::Device, static_cast<u32>(read[0].ordinal)},
                               {.sharing = MemoryPool::Sharing::Imported, .source = read[0].name});
}

}  // namespace margay::runtime
