// Describing, configuring and resetting devices.
#include <bit>
#include <cstdio>

#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/common/device/api.h"

namespace margay::shim {

using runtime::Attribute;
using runtime::Specification;

void checkContextFlags(u32 flags) {
  require((flags & ~kDeviceMask) == 0 && std::popcount(flags & kDeviceScheduleMask) <= 1);
}

void setContextFlags(Device& context, u32 flags) {
  checkContextFlags(flags);
  context.preferences().flags = flags;
}

void resetContext(Device& primary) {
  forbidInHostFunction();
  forgetModulesOf(primary);
  primary.reset();
  rebindManagedVariables(primary);
}

void driverGetVersion(int* version) { deref(version) = kDriverVersion; }

void getDeviceCount(int* count) {
  // The runtime remembers the count, so it has an answer even after the driver is unloaded.
  const runtime::System* started = runtime::startedSystem();
  const runtime::System& system = started != nullptr ? *started : runtime::processSystem();
  deref(count) = static_cast<int>(system.deviceCount());
}

void deviceGetAttribute(int* value, int attribute, int ordinal) {
  const Specification& device = deviceAt(ordinal).specification();
  const std::optional<int> found = device.find(Attribute{attribute});
  if (!found) throw runtime::Error(Status::InvalidValue);
  deref(value) = *found;
}

void deviceGetPCIBusId(char* text, int room, int ordinal) {
  const Specification& device = deviceAt(ordinal).specification();
  require(text != nullptr && room > 0);
  const int length = std::snprintf(text, static_cast<size_t>(room), "%04X:%02X:%02X.0",
                                   device[Attribute::PciDomainId], device[Attribute::PciBusId],
                                   device[Attribute::PciDeviceId]);
  require(length < room);
}

void deviceGetByPCIBusId(int* ordinal, const char* text) {
  Device& current = runtime::currentDevice();
  require(text != nullptr);
  u32 domain = 0, bus = 0, slot = 0;
  // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion,cert-err34-c): widths bound them.
  if (std::sscanf(text, "%8x:%2x:%2x", &domain, &bus, &slot) != 3) {
    domain = 0;
    require(std::sscanf(text, "%2x:%2x", &bus, &slot) == 2);
  }
  // NOLINTEND(bugprone-unchecked-string-to-number-conversion,cert-err34-c)
  const std::optional<u32> found = current.system().ordinalOf(bus);
  const Specification& device = current.specification();
  if (!found || domain != device[Attribute::PciDomainId] || slot != device[Attribute::PciDeviceId])
    throw runtime::Error(Status::InvalidDevice);
  deref(ordinal) = static_cast<int>(*found);
}

void deviceGetLimit(Device& device, size_t* value, int limit) {
  deref(value) = device.limits().get(runtime::Limit{limit});
}

void deviceSetLimit(Device& device, int limit, size_t value) {
  device.limits().set(runtime::Limit{limit}, value);
}

void deviceGetCacheConfig(Device& device, int* config) {
  deref(config) = device.preferences().cacheConfig;
}

void deviceSetCacheConfig(Device& device, int config) {
  require(config >= 0 && config <= kLastCacheConfig);
  device.preferences().cacheConfig = config;
}

// Since Maxwell, shared memory's banks are four bytes wide whatever a program asks for.
void deviceGetSharedMemConfig(Device&, int* config) { deref(config) = kFourByteBanks; }

void deviceSetSharedMemConfig(Device&, int config) {
  require(config >= 0 && config <= kLastSharedMemConfig);
}

void deviceGetStreamPriorityRange(Device&, int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = runtime::Stream::kHighestPriority;
}

void deviceSynchronize(Device& device) { device.synchronize(); }

// For calls that speak only to a profiler or a cache.
void acceptHint(Device&) {}

// Every device can be every other's peer, but not its own.
void deviceCanAccessPeer(int* can, int ordinal, int peer) {
  deref(can) = &deviceAt(ordinal) != &deviceAt(peer) ? 1 : 0;
}

void deviceGetP2PAttribute(int* value, PeerAttribute attribute, int ordinal, int peer) {
  require(&deviceAt(ordinal) != &deviceAt(peer), Status::InvalidDevice);
  using enum PeerAttribute;
  require(attribute >= PerformanceRank && attribute <= OnlyPartialNativeAtomicSupported);
  deref(value) =
      attribute == PerformanceRank || attribute == OnlyPartialNativeAtomicSupported ? 0 : 1;
}

}  // namespace margay::shim
