// Starting the driver, and describing devices.
#include "cuda_shim/driver/api.h"

namespace margay::shim::driver {

void init(u32 flags) {
  require(flags == 0);
  runtime::processSystem();
}

void deviceGet(int* device, int ordinal) {
  deref(device) = static_cast<int>(deviceAt(ordinal).ordinal());
}

void deviceGetName(char* text, int room, int ordinal) {
  const std::string name = deviceAt(ordinal).specification().name();
  require(text != nullptr && room > 0);
  text[name.copy(text, static_cast<size_t>(room) - 1)] = '\0';
}

void deviceGetUuid(std::array<u8, 16>* uuid, int ordinal) {
  deref(uuid) = deviceAt(ordinal).specification().uuid();
}

void deviceTotalMem(size_t* bytes, int ordinal) {
  deref(bytes) = deviceAt(ordinal).specification().totalMemory();
}

void deviceComputeCapability(u32* major, u32* minor, int ordinal) {
  const runtime::Specification& device = deviceAt(ordinal).specification();
  deref(major) = device[runtime::Attribute::ComputeCapabilityMajor];
  deref(minor) = device[runtime::Attribute::ComputeCapabilityMinor];
}

void deviceGetProperties(DeviceProperties* properties, int ordinal) {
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
}

// A GPU has it only under the multi-process service.
void deviceGetExecAffinitySupport(int* supported, int type, int ordinal) {
  deviceAt(ordinal);
  require(type == 0);
  deref(supported) = 0;
}

}  // namespace margay::shim::driver
