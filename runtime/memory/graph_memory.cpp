#include "runtime/memory/graph_memory.h"

#include "runtime/device/device.h"

namespace margay::runtime {
namespace {

std::shared_ptr<const Mapping> pagesFor(const Device& home, u64 size) {
  require(size != 0);
  require(size <= home.specification().totalMemory(), Status::MemoryAllocation);
  return std::make_shared<const Mapping>(alignUp(size, kHugePageBytes), size < kHugePageBytes
                                                                            ? Mapping::Use::Sparse
                                                                            : Mapping::Use::Data);
}

}  // namespace

GraphAllocation::GraphAllocation(Device& home, u64 size)
    : home_(home),
      size_(size),
      region_(home.memory().space().map(pagesFor(home, size), MemoryKind::Device, permissions_)) {
  permissions_->set(home.ordinal(), Permission::ReadWrite);
}

std::shared_ptr<GraphAllocation> GraphAllocation::create(Device& home, u64 size) {
  std::shared_ptr<GraphAllocation> allocation(new GraphAllocation(home, size));
  home.memory().space().list({.base = allocation->address(),
                              .size = size,
                              .host = allocation->region_.host,
                              .owner = allocation->region_.owner,
                              .home = &home.memory(),
                              .origin = Origin::Graph,
                              .maker = allocation});
  return allocation;
}

GraphAllocation::~GraphAllocation() {
  home_.memory().space().unlist(address());
  home_.memory().space().unmap(address());
}

bool GraphAllocation::canStandFor(const GraphAllocation& other) const {
  for (u32 ordinal = 0; ordinal < Options::kMaxDevices; ++ordinal) {
    if (permissions_->of(ordinal) != other.permissions_->of(ordinal)) return false;
  }
  return &home_ == &other.home_ && size_ == other.size_;
}

bool GraphAllocation::live() const {
  const GraphMemory& books = home_.graphMemory();
  const std::lock_guard lock(books.mutex_);
  return books.live_.contains(address());
}

void GraphAllocation::begin() {
  GraphMemory& books = home_.graphMemory();
  const std::lock_guard lock(books.mutex_);
  require(!books.live_.contains(address()));
  books.reserveFor(books.liveBytes_ + size_);
  books.liveBytes_ += size_;
  books.live_.emplace(address(), shared_from_this());
}

void GraphAllocation::end() {
  GraphMemory& books = home_.graphMemory();
  const std::lock_guard lock(books.mutex_);
  require(books.live_.erase(address()) != 0);
  books.liveBytes_ -= size_;
}

void GraphAllocation::abandonPages() const {
  if (size_ >= kHugePageBytes) static_cast<const Mapping*>(region_.owner.get())->abandon();
}

void GraphMemory::reserveFor(u64 liveBytes) {
  const u64 needed = alignUp(liveBytes, MemoryPool::kSlabBytes);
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
  const u64 needed = alignUp(liveBytes_, MemoryPool::kSlabBytes);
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
