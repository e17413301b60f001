// Choosing, describing, configuring and resetting devices.
#include <bit>
#include <cstdio>
#include <cstring>

#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/registration.h"

namespace margay::cudart {
namespace {

using runtime::Attribute;
using runtime::Specification;

DeviceIdentity identityOf(const Specification& device) {
  DeviceIdentity identity{.uuid = device.uuid(), .totalGlobalMem = device.totalMemory()};
  device.name().copy(identity.name.data(), identity.name.size() - 1);
  return identity;
}

template <class T, size_t Count>
void read(const Specification& device, std::array<T, Count>& into,
          const std::array<Attribute, Count>& attributes) {
  for (size_t i = 0; i < Count; ++i) into[i] = device[attributes[i]];
}

#define MARGAY_PROPERTY(type, name, ...) read(device, properties.name, {__VA_ARGS__});

DeviceProp12 properties12(const Specification& device) {
  using enum Attribute;
  DeviceProp12 properties{identityOf(device)};
#define MARGAY_CUDA_MAJOR 12
#include "cuda_shim/cudart/properties.inc"
#undef MARGAY_CUDA_MAJOR
  return properties;
}

DeviceProp13 properties13(const Specification& device) {
  using enum Attribute;
  DeviceProp13 properties{identityOf(device)};
#define MARGAY_CUDA_MAJOR 13
#include "cuda_shim/cudart/properties.inc"
#undef MARGAY_CUDA_MAJOR
  return properties;
}

#undef MARGAY_PROPERTY

template <class Body>
Status describe(int ordinal, Body body) {
  return query([&](Device&) { body(deviceAt(ordinal).specification()); });
}

void setFlags(Device& device, u32 flags) {
  require((flags & ~kDeviceMask) == 0 && std::popcount(flags & kDeviceScheduleMask) <= 1);
  device.preferences().flags = flags;
}

}  // namespace

Status giveVersion(int* into, int version) {
  return guarded([&] { deref(into) = version; });
}

Status driverGetVersion(int* version) { return giveVersion(version, kCuda13Version); }

Status getDeviceCount(int* count) {
  return guarded([&] {
    // The runtime remembers the count, so it has an answer even after the driver is unloaded.
    const runtime::System* started = runtime::startedSystem();
    const runtime::System& system = started != nullptr ? *started : runtime::processSystem();
    deref(count) = static_cast<int>(system.deviceCount());
  });
}

Status getDevice(int* ordinal) {
  return query([&](Device& device) { deref(ordinal) = static_cast<int>(device.ordinal()); });
}

Status setDevice(int ordinal) {
  return query([&](Device&) { takeUp(deviceAt(ordinal)); });
}

Status initDevice(int ordinal, u32 deviceFlags, u32 flags) {
  return query([&](Device&) {
    Device& device = deviceAt(ordinal);
    require((flags & ~kInitDeviceFlagsAreValid) == 0);
    if (flags != 0) setFlags(device, deviceFlags);
    device.activate(runtime::Api::Runtime);
  });
}

// The devices are all alike.
Status chooseDevice(int* ordinal, const void* wanted) {
  return query([&](Device&) {
    require(wanted != nullptr);
    deref(ordinal) = 0;
  });
}

Status setValidDevices(const int* ordinals, int count) {
  return guarded([&] {
    require(static_cast<u32>(count) <= runtime::processSystem().deviceCount());
    for (const int ordinal : arrayOf(ordinals, static_cast<size_t>(count))) deviceAt(ordinal);
    if (count != 0 && runtime::chosenDevice() == nullptr)
      runtime::chooseDevice(&deviceAt(ordinals[0]));
  });
}

Status getDeviceFlags(u32* flags) {
  return query([&](Device& device) { deref(flags) = device.preferences().flags | kDeviceMapHost; });
}

Status setDeviceFlags(u32 flags) {
  return query([&](Device& device) { setFlags(device, flags); });
}

Status deviceGetAttribute(int* value, int attribute, int ordinal) {
  return describe(ordinal, [&](const Specification& device) {
    const std::optional<int> found = device.find(Attribute{attribute});
    if (!found) throw runtime::Error(Status::InvalidValue);
    deref(value) = *found;
  });
}

Status getDeviceProperties11(void* properties, int ordinal) {
  return describe(ordinal, [&](const Specification& device) {
    require(properties != nullptr);
    const DeviceProp12 all = properties12(device);
    std::memcpy(properties, &all, kDeviceProp11Bytes);
  });
}

Status getDeviceProperties12(DeviceProp12* properties, int ordinal) {
  return describe(ordinal,
                  [&](const Specification& device) { deref(properties) = properties12(device); });
}

Status getDeviceProperties13(DeviceProp13* properties, int ordinal) {
  return describe(ordinal,
                  [&](const Specification& device) { deref(properties) = properties13(device); });
}

Status deviceGetPCIBusId(char* text, int room, int ordinal) {
  return describe(ordinal, [&](const Specification& device) {
    require(text != nullptr && room > 0);
    const int length = std::snprintf(text, static_cast<size_t>(room), "%04X:%02X:%02X.0",
                                     device[Attribute::PciDomainId], device[Attribute::PciBusId],
                                     device[Attribute::PciDeviceId]);
    require(length < room);
  });
}

Status deviceGetByPCIBusId(int* ordinal, const char* text) {
  return query([&](Device& current) {
    require(text != nullptr);
    u32 domain = 0, bus = 0, slot = 0;
    if (std::sscanf(text, "%8x:%2x:%2x", &domain, &bus, &slot) != 3) {
      domain = 0;
      require(std::sscanf(text, "%2x:%2x", &bus, &slot) == 2);
    }
    const std::optional<u32> found = current.system().ordinalOf(bus);
    const Specification& device = current.specification();
    if (!found || domain != device[Attribute::PciDomainId] ||
        slot != device[Attribute::PciDeviceId])
      throw runtime::Error(Status::InvalidDevice);
    deref(ordinal) = static_cast<int>(*found);
  });
}

Status deviceGetLimit(size_t* value, int limit) {
  return api([&](Device& device) { deref(value) = device.limit(runtime::Limit{limit}); });
}

Status deviceSetLimit(int limit, size_t value) {
  return api([&](Device& device) { device.setLimit(runtime::Limit{limit}, value); });
}

Status deviceGetCacheConfig(int* config) {
  return api([&](Device& device) { deref(config) = device.preferences().cacheConfig; });
}

Status deviceSetCacheConfig(int config) {
  return api([&](Device& device) {
    require(config >= 0 && config <= kLastCacheConfig);
    device.preferences().cacheConfig = config;
  });
}

// Since Maxwell, shared memory's banks are four bytes wide whatever a program asks for.
Status deviceGetSharedMemConfig(int* config) {
  return api([&](Device&) { deref(config) = kFourByteBanks; });
}

Status deviceSetSharedMemConfig(int config) {
  return api([&](Device&) { require(config >= 0 && config <= kLastSharedMemConfig); });
}

Status deviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&](Device&) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = runtime::Stream::kHighestPriority;
  });
}

Status deviceSynchronize() {
  return api([](Device& device) { device.synchronize(); });
}

Status deviceReset() {
  return query([](const Device& current) {
    require(!runtime::CallbackThread::isCurrent(), Status::NotPermitted);
    Device& device = deviceAt(static_cast<int>(current.ordinal()));
    forgetModulesOf(device);
    device.reset();
    rebindManagedVariables(device);
  });
}

Status acceptHint() {
  return api([](Device&) {});
}

}  // namespace margay::cudart
