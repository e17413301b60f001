// Starting the driver, and describing devices.
#include "cuda_shim/driver/call.h"

namespace margay::driver {

Status init(u32 flags) {
  return guarded([&] {
    require(flags == 0);
    runtime::processSystem();
  });
}

Status deviceGet(int* device, int ordinal) {
  return guarded([&] { deref(device) = static_cast<int>(deviceAt(ordinal).ordinal()); });
}

Status deviceGetName(char* text, int room, int ordinal) {
  return guarded([&] {
    const std::string name = deviceAt(ordinal).specification().name();
    require(text != nullptr && room > 0);
    text[name.copy(text, static_cast<size_t>(room) - 1)] = '\0';
  });
}

Status deviceGetUuid(std::array<u8, 16>* uuid, int ordinal) {
  return guarded([&] { deref(uuid) = deviceAt(ordinal).specification().uuid(); });
}

Status deviceTotalMem(size_t* bytes, int ordinal) {
  return guarded([&] { deref(bytes) = deviceAt(ordinal).specification().totalMemory(); });
}

Status deviceComputeCapability(u32* major, u32* minor, int ordinal) {
  return guarded([&] {
    const runtime::Specification& device = deviceAt(ordinal).specification();
    deref(major) = device[runtime::Attribute::ComputeCapabilityMajor];
    deref(minor) = device[runtime::Attribute::ComputeCapabilityMinor];
  });
}

Status deviceGetProperties(DeviceProperties* properties, int ordinal) {
  return guarded([&] {
    using enum runtime::Attribute;
    const runtime::Specification& device = deviceAt(ordinal).specification();
    deref(properties) = {device[MaxThreadsPerBlock],
                         {device[MaxBlockDimX], device[MaxBlockDimY], device[MaxBlockDimZ]},
                         {device[MaxGridDimX], device[MaxGridDimY], device[MaxGridDimZ]},
                         device[MaxSharedMemoryPerBlock],
                         device[TotalConstantMemory],
                         device[WarpSize],
                         device[MaxPitch],
                         device[MaxRegistersPerBlock],
                         device[ClockRate],
                         device[TextureAlignment]};
  });
}

// A GPU has it only under the multi-process service.
Status deviceGetExecAffinitySupport(int* supported, int type, int ordinal) {
  return guarded([&] {
    deviceAt(ordinal);
    require(type == 0);
    deref(supported) = 0;
  });
}

}  // namespace margay::driver
