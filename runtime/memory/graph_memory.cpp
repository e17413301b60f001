#include "runtime/memory/graph_memory.h"

namespace margay::runtime {
namespace {

std::shared_ptr<const Mapping> pagesFor(u64 size, u64 capacity) {
  require(size != 0);
  require(size <= capacity, Status::MemoryAllocation);
  return std::make_shared<const Mapping>(alignUp(size, kHugePageBytes), size < kHugePageBytes
                                                                            ? Mapping::Use::Sparse
                                                                            : Mapping::Use::Data);
}

}  // namespace

GraphAllocation::GraphAllocation(GraphMemory& home, u64 size)
    : home_(home),
      size_(size),
      region_(home.memory_.space().map(pagesFor(size, home.capacity_), MemoryKind::Device,
                                       permissions_)) {
  permissions_->set(ordinal(), Permission::ReadWrite);
}

std::shared_ptr<GraphAllocation> GraphAllocation::create(GraphMemory& home, u64 size) {
  std::shared_ptr<GraphAllocation> allocation(new GraphAllocation(home, size));
  home.memory_.space().list({.base = allocation->address(),
                             .size = size,
                             .host = allocation->region_.host,
                             .owner = allocation->region_.owner,
                             .home = &home.memory_,
                             .origin = Origin::Graph,
                             .maker = allocation});
  return allocation;
}

GraphAllocation::~GraphAllocation() {
  home_.memory_.space().unlist(address());
  home_.memory_.space().unmap(address());
}

u32 GraphAllocation::ordinal() const { return home_.memory_.ordinal(); }

bool GraphAllocation::canStandFor(const GraphAllocation& other) const {
  for (u32 ordinal = 0; ordinal < Options::kMaxDevices; ++ordinal) {
    if (permissions_->of(ordinal) != other.permissions_->of(ordinal)) return false;
  }
  return &home_ == &other.home_ && size_ == other.size_;
}

bool GraphAllocation::live() const {
  const std::lock_guard lock(home_.mutex_);
  return home_.live_.contains(address());
}

void GraphAllocation::begin() {
  const std::lock_guard lock(home_.mutex_);
  require(!home_.live_.contains(address()));
  home_.reserveFor(home_.liveBytes_ + size_);
  home_.liveBytes_ += size_;
  home_.live_.emplace(address(), shared_from_this());
}

void GraphAllocation::end() {
  const std::lock_guard lock(home_.mutex_);
  require(home_.live_.erase(address()) != 0);
  home_.liveBytes_ -= size_;
}

void GraphAllocation::abandonPages() const {
  if (size_ >= kHugePageBytes) static_cast<const Mapping*>(region_.owner.get())->abandon();
}

void GraphMemory::reserveFor(u64 liveBytes) {
  const u64 needed = alignUp(liveBytes, kSlabBytes);
  if (needed > reserved_.current) {
    memory_.charge(MemoryKind::Device, needed - reserved_.current);
    reserved_.add(needed - reserved_.current);
  }
  if (needed > used_.current) used_.add(needed - used_.current);
}

u64 GraphMemory::attribute(GraphMemoryAttribute attribute) const {
  const std::lock_guard lock(mutex_);
  switch (attribute) {
    case GraphMemoryAttribute::UsedCurrent: return used_.current;
    case GraphMemoryAttribute::UsedHigh: return used_.high;
    case GraphMemoryAttribute::ReservedCurrent: return reserved_.current;
    case GraphMemoryAttribute::ReservedHigh: return reserved_.high;
  }
  throw Error(Status::InvalidValue);
}

void GraphMemory::setAttribute(GraphMemoryAttribute attribute, u64 value) {
  const bool used = attribute == GraphMemoryAttribute::UsedHigh;
  require(value == 0 && (used || attribute == GraphMemoryAttribute::ReservedHigh));
  const std::lock_guard lock(mutex_);
  Gauge& gauge = used ? used_ : reserved_;
  gauge.high = gauge.current;
}

void GraphMemory::trim() {
  const std::lock_guard lock(mutex_);
  const u64 needed = alignUp(liveBytes_, kSlabBytes);
  memory_.refund(MemoryKind::Device, reserved_.current - needed);
  used_.current = reserved_.current = needed;
}

void GraphMemory::clear() {
  std::unique_lock lock(mutex_);
  live_.clear();
  liveBytes_ = 0;
  lock.unlock();
  trim();
}

}  // namespace margay::runtime
