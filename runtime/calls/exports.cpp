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

DevicePtr Imports::open(const IpcHandle& handle, IpcHandle::Kind kind,
                        std::shared_ptr<const Permissions> access) {
  const Descriptor file = handle.open(kind);
  require(!handle.isOwn() || kind != IpcHandle::Kind::Memory, Status::DeviceUninitialized);
  const std::lock_guard lock(mutex_);
  for (auto& [address, known] : imports_) {
    if (known.handle.inode != handle.inode || known.handle.offset != handle.offset) continue;
    ++known.opens;
    return address;
  }
  AddressSpace& space = memory_.space();
  const std::shared_ptr<const machine::Region> region(
      new machine::Region(space.map(std::make_shared<Mapping>(handle.fileBytes, file.get()),
                                    MemoryKind::Device, std::move(access))),
      [&space](const machine::Region* mapped) {
        space.unmap(mapped->base);
        delete mapped;
      });
  const DevicePtr address = region->base + handle.offset;
  space.list({.base = address,
              .size = handle.size,
              .host = region->host + handle.offset,
              .owner = region->owner,
              .home = &memory_,
              .origin = kind == IpcHandle::Kind::Memory ? Origin::Imported : Origin::ImportedPool});
  imports_.emplace(address, Import{handle, region});
  return address;
}

std::shared_ptr<const void> Imports::close(DevicePtr address) {
  const std::lock_guard lock(mutex_);
  const auto found = imports_.find(address);
  require(found != imports_.end());
  if (--found->second.opens != 0) return nullptr;
  memory_.space().unlist(address);
  return std::move(imports_.extract(found).mapped().region);
}

void Imports::clear() {
  const std::lock_guard lock(mutex_);
  for (const auto& [address, import] : imports_) memory_.space().unlist(address);
  imports_.clear();
}

}  // namespace margay::runtime
