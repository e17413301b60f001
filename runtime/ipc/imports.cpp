#include "runtime/ipc/imports.h"

#include "runtime/base/status.h"

namespace margay::runtime {

DevicePtr Imports::open(const IpcHandle& handle, IpcHandle::Kind kind,
                        std::shared_ptr<const Permissions> permissions) {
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
                                    MemoryKind::Device, std::move(permissions))),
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
