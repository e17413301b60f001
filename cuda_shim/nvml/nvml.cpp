// The NVML calls with which programs find devices. They never start the emulator, so a program may
// ask and then fork, as it may on a GPU.
#include <fmt/format.h>

#include <atomic>

#include "cuda_shim/common/abi.h"
#include "cuda_shim/nvml/calls.h"
#include "runtime/base/status.h"

namespace margay::shim::nvml {
namespace {

struct PciInfo {
  std::array<char, 16> busIdLegacy;
  u32 domain, bus, device, pciDeviceId, pciSubSystemId;
  std::array<char, 32> busId;
};

constinit std::atomic<int> users = 0;
constinit std::atomic<u32> devices = 0;
constinit std::atomic<u32> architecture = 0;
constinit std::atomic<u32> smCount = 0;
constinit std::atomic<u64> memoryBytes = 0;

Result giveText(char* into, size_t room, std::string_view text) {
  if (text.size() >= room) return Result::InsufficientSize;
  into[text.copy(into, room)] = '\0';
  return Result::Success;
}

template <class Matches>
Result search(const char* text, DeviceHandle* handle, Matches matches) {
  return answer({text, handle}, [&] {
    for (u32 ordinal = 0; ordinal < deviceCount(); ++ordinal) {
      if (matches(specificationOf(ordinal), text)) return give(handle, DeviceHandle{ordinal + 1});
    }
    return Result::NotFound;
  });
}

[[gnu::noinline]] Result refuse(const char* name, std::atomic_flag& reported) {
  if (!reported.test_and_set())
    runtime::report(fmt::format("{} is not supported; it returns NVML_ERROR_NOT_SUPPORTED", name));
  return Result::NotSupported;
}

}  // namespace

u32 deviceCount() { return users != 0 ? devices.load() : 0; }

Specification specificationOf(u32 index) {
  return {{.architecture = architecture, .sms = smCount, .memory = memoryBytes}, index};
}

MARGAY_EXPORT Result nvmlInit_v2() {
  const runtime::Isolation isolation;
  try {
    const auto options = runtime::Options::fromEnvironment();
    devices = options.devices;
    architecture = options.architecture;
    smCount = options.sms;
    memoryBytes = runtime::Specification(options, 0).totalMemory();
  } catch (const runtime::OptionError& error) {
    runtime::report(error.what());
    return Result::DriverNotLoaded;
  }
  ++users;
  return Result::Success;
}

MARGAY_EXPORT Result nvmlInit() { return nvmlInit_v2(); }
MARGAY_EXPORT Result nvmlInitWithFlags(u32 /*flags*/) { return nvmlInit_v2(); }

MARGAY_EXPORT Result nvmlShutdown() {
  int count = users;
  while (count != 0 && !users.compare_exchange_weak(count, count - 1)) {
  }
  return count != 0 ? Result::Success : Result::Uninitialized;
}

MARGAY_EXPORT const char* nvmlErrorString(Result result) {
  switch (result) {
    case Result::Success: return "Success";
    case Result::Uninitialized: return "Uninitialized";
    case Result::InvalidArgument: return "Invalid Argument";
    case Result::NotSupported: return "Not Supported";
    case Result::NotFound: return "Not Found";
    case Result::InsufficientSize: return "Insufficient Size";
    case Result::DriverNotLoaded: return "Driver Not Loaded";
    case Result::VersionMismatch: return "Argument Version Mismatch";
  }
  return "Unknown Error";
}

MARGAY_EXPORT Result nvmlSystemGetDriverVersion(char* text, u32 room) {
  return answer({text}, [&] { return giveText(text, room, kDriverRelease); });
}

MARGAY_EXPORT Result nvmlSystemGetNVMLVersion(char* text, u32 room) {
  if (text == nullptr) return Result::InvalidArgument;
  return giveText(text, room, fmt::format("{}.{}", kDriverVersion / 1000, kDriverRelease));
}

MARGAY_EXPORT Result nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return version != nullptr ? give(version, kDriverVersion) : Result::InvalidArgument;
}

MARGAY_EXPORT Result nvmlSystemGetCudaDriverVersion(int* version) {
  return nvmlSystemGetCudaDriverVersion_v2(version);
}

MARGAY_EXPORT Result nvmlDeviceGetCount_v2(u32* count) {
  return answer({count}, [&] { return give(count, deviceCount()); });
}

MARGAY_EXPORT Result nvmlDeviceGetCount(u32* count) { return nvmlDeviceGetCount_v2(count); }

MARGAY_EXPORT Result nvmlDeviceGetHandleByIndex_v2(u32 index, DeviceHandle* handle) {
  const DeviceHandle wanted{u64{index} + 1};
  return describe(wanted, {handle}, [&](u32) { return give(handle, wanted); });
}

MARGAY_EXPORT Result nvmlDeviceGetHandleByIndex(u32 index, DeviceHandle* handle) {
  return nvmlDeviceGetHandleByIndex_v2(index, handle);
}

MARGAY_EXPORT Result nvmlDeviceGetHandleByUUID(const char* uuid, DeviceHandle* handle) {
  return search(uuid, handle, hasUuid);
}

MARGAY_EXPORT Result nvmlDeviceGetHandleByPciBusId_v2(const char* id, DeviceHandle* handle) {
  return search(id, handle, hasBusId);
}

MARGAY_EXPORT Result nvmlDeviceGetHandleByPciBusId(const char* id, DeviceHandle* handle) {
  return nvmlDeviceGetHandleByPciBusId_v2(id, handle);
}

MARGAY_EXPORT Result nvmlDeviceGetIndex(DeviceHandle handle, u32* index) {
  return describe(handle, {index}, [&](u32 ordinal) { return give(index, ordinal); });
}

MARGAY_EXPORT Result nvmlDeviceGetMinorNumber(DeviceHandle handle, u32* number) {
  return nvmlDeviceGetIndex(handle, number);
}

MARGAY_EXPORT Result nvmlDeviceGetName(DeviceHandle handle, char* text, u32 room) {
  return describe(handle, {text}, [&](u32 ordinal) {
    return giveText(text, room, specificationOf(ordinal).name());
  });
}

MARGAY_EXPORT Result nvmlDeviceGetUUID(DeviceHandle handle, char* text, u32 room) {
  return describe(handle, {text}, [&](u32 ordinal) {
    return giveText(text, room, uuidOf(specificationOf(ordinal)));
  });
}

MARGAY_EXPORT Result nvmlDeviceGetCudaComputeCapability(DeviceHandle handle, u32* major,
                                                        u32* minor) {
  return describe(handle, {major, minor}, [&](u32) {
    *major = architecture / 10;
    return give<u32>(minor, architecture % 10);
  });
}

MARGAY_EXPORT Result nvmlDeviceGetPciInfo_v3(DeviceHandle handle, PciInfo* pci) {
  return describe(handle, {pci}, [&](u32 ordinal) {
    const Specification device = specificationOf(ordinal);
    *pci = {.domain = device[Attribute::PciDomainId],
            .bus = device[Attribute::PciBusId],
            .device = device[Attribute::PciDeviceId],
            .pciDeviceId = device[Attribute::GpuPciDeviceId],
            .pciSubSystemId = device[Attribute::GpuPciSubsystemId]};
    giveText(pci->busIdLegacy.data(), pci->busIdLegacy.size(), busIdOf(device, 4));
    return giveText(pci->busId.data(), pci->busId.size(), busIdOf(device));
  });
}

#define MARGAY_UNSUPPORTED_NVML(name)           \
  MARGAY_EXPORT Result name() {                 \
    static constinit std::atomic_flag reported; \
    return refuse(#name, reported);             \
  }
#include "cuda_shim/nvml/unsupported.inc"
#undef MARGAY_UNSUPPORTED_NVML

}  // namespace margay::shim::nvml
