// Choosing a device, and its properties.
#include <cstring>

#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {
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

}  // namespace

void getDevice(int* ordinal) {
  deref(ordinal) = static_cast<int>(runtime::currentDevice().ordinal());
}

void setDevice(int ordinal) { takeUp(deviceAt(ordinal)); }

void initDevice(int ordinal, u32 deviceFlags, u32 flags) {
  Device& device = deviceAt(ordinal);
  require((flags & ~kInitDeviceFlagsAreValid) == 0);
  if (flags != 0) setContextFlags(device, deviceFlags);
  device.activate(runtime::Api::Runtime);
}

void setValidDevices(const int* ordinals, int count) {
  require(static_cast<u32>(count) <= runtime::processSystem().deviceCount());
  for (const int ordinal : arrayOf(ordinals, static_cast<size_t>(count))) deviceAt(ordinal);
  if (count != 0 && runtime::chosenDevice() == nullptr)
    runtime::chooseDevice(&deviceAt(ordinals[0]));
}

void getDeviceFlags(u32* flags) {
  deref(flags) = runtime::currentDevice().preferences().flags | kDeviceMapHost;
}

void setDeviceFlags(u32 flags) { setContextFlags(runtime::currentDevice(), flags); }

void deviceEnablePeerAccess(Device& device, int peer, u32 flags) {
  require(flags == 0);
  device.enablePeerAccess(deviceAt(peer));
}

void deviceDisablePeerAccess(Device& device, int peer) { device.disablePeerAccess(deviceAt(peer)); }

// The devices are all alike.
void chooseDevice(int* ordinal, const void* wanted) {
  runtime::processSystem();
  require(wanted != nullptr);
  deref(ordinal) = 0;
}

void getDeviceProperties11(void* properties, int ordinal) {
  const DeviceProp12 all = properties12(deviceAt(ordinal).specification());
  require(properties != nullptr);
  std::memcpy(properties, &all, kDeviceProp11Bytes);
}

void getDeviceProperties12(DeviceProp12* properties, int ordinal) {
  deref(properties) = properties12(deviceAt(ordinal).specification());
}

void getDeviceProperties13(DeviceProp13* properties, int ordinal) {
  deref(properties) = properties13(deviceAt(ordinal).specification());
}

void deviceReset() { resetContext(deviceAt(static_cast<int>(runtime::currentDevice().ordinal()))); }

}  // namespace margay::shim::cudart
