// The NVML calls with which programs find devices. They never start the emulator, so a program may
// ask and then fork, as it may on a GPU.
#include <fmt/format.h>

#include <cstring>

#include "cuda_shim/common/abi.h"
#include "cuda_shim/common/export.h"
#include "runtime/host/isolation.h"
#include "runtime/process/process.h"

namespace margay::shim::nvml {
namespace {

using runtime::Attribute;
using runtime::Specification;

enum class Result : int {
  Success = 0,
  Uninitialized = 1,
  InvalidArgument = 2,
  NotSupported = 3,
  NotFound = 6,
  InsufficientSize = 7,
  DriverNotLoaded = 9,
  VersionMismatch = 25,
};

/// One more than the ordinal, so that none is null.
enum class DeviceHandle : u64 {};

struct MemoryInfo {
  u64 total, free, used;
};

struct MemoryInfo2 {
  u32 version;  ///< Its size, and 2 in the top byte.
  u64 total, reserved, free, used;
};

struct PciInfo {
  std::array<char, 16> busIdLegacy;
  u32 domain, bus, device, pciDeviceId, pciSubSystemId;
  std::array<char, 32> busId;
};

/// The first of NVIDIA's drivers with the same CUDA version.
constexpr std::string_view kDriverRelease = "580.0.0";

constinit std::atomic<int> users = 0;
constinit std::atomic<u32> deviceCount = 0;
constinit std::atomic<u32> architecture = 0;
constinit std::atomic<u32> smCount = 0;
constinit std::atomic<u64> memoryBytes = 0;

Specification specificationOf(u32 ordinal) {
  return {{.architecture = architecture, .sms = smCount, .memory = memoryBytes}, ordinal};
}

/// Runs the body if NVML has been started and no argument is null.
template <class Body>
Result answer(std::initializer_list<const void*> pointers, Body body) {
  const runtime::Isolation isolation;
  if (users == 0) return Result::Uninitialized;
  for (const void* pointer : pointers) {
    if (pointer == nullptr) return Result::InvalidArgument;
  }
  return body();
}

template <class Body>
Result describe(DeviceHandle handle, std::initializer_list<const void*> pointers, Body body) {
  return answer(pointers, [&] {
    const u64 ordinal = static_cast<u64>(handle) - 1;
    return ordinal < deviceCount ? body(static_cast<u32>(ordinal)) : Result::InvalidArgument;
  });
}

template <class T>
Result give(T* into, T value) {
  *into = value;
  return Result::Success;
}

Result giveText(char* into, size_t room, std::string_view text) {
  if (text.size() >= room) return Result::InsufficientSize;
  into[text.copy(into, room)] = '\0';
  return Result::Success;
}

std::string uuidOf(u32 ordinal) {
  const std::string hex = fmt::format("{:02x}", fmt::join(specificationOf(ordinal).uuid(), ""));
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                     hex.substr(16, 4), hex.substr(20));
}

std::string busIdOf(u32 ordinal, int domainDigits) {
  const Specification device = specificationOf(ordinal);
  return fmt::format("{:0{}X}:{:02X}:{:02X}.0", device[Attribute::PciDomainId], domainDigits,
                     device[Attribute::PciBusId], device[Attribute::PciDeviceId]);
}

/// What other processes leave the host short of counts as used.
MemoryInfo memoryOf(u32 ordinal) {
  const u64 total = specificationOf(ordinal).totalMemory();
  runtime::System* system = runtime::startedSystem();
  const std::optional<u32> visible = system != nullptr ? system->ordinalOf(ordinal) : std::nullopt;
  const u64 free = std::min(total, system != nullptr && visible
                                       ? system->budget().freeBytes(*visible)
                                       : runtime::MemoryBudget::freeBytesAtStart(total));
  return {total, free, total - free};
}

template <class Matches>
Result search(const char* text, DeviceHandle* handle, Matches matches) {
  return answer({text, handle}, [&] {
    for (u32 ordinal = 0; ordinal < deviceCount; ++ordinal) {
      if (matches(ordinal)) return give(handle, DeviceHandle{ordinal + 1});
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

MARGAY_EXPORT Result nvmlInit_v2() {
  const runtime::Isolation isolation;
  try {
    const auto options = runtime::Options::fromEnvironment();
    deviceCount = options.devices;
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
  return answer({count}, [&] { return give<u32>(count, deviceCount); });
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
  return search(uuid, handle, [&](u32 ordinal) {
    const std::string known = uuidOf(ordinal);
    return known == uuid || known.substr(known.find('-') + 1) == uuid;
  });
}

MARGAY_EXPORT Result nvmlDeviceGetHandleByPciBusId_v2(const char* id, DeviceHandle* handle) {
  return search(id, handle, [&](u32 ordinal) {
    return strcasecmp(id, busIdOf(ordinal, 4).c_str()) == 0 ||
           strcasecmp(id, busIdOf(ordinal, 8).c_str()) == 0;
  });
}

MARGAY_EXPORT Result nvmlDeviceGetHandleByPciBusId(const char* id, DeviceHandle* handle) {
  return nvmlDeviceGetHandleByPciBusId_v2(id, handle);
}

MARGAY_EXPORT Result nvmlDeviceGetIndex(DeviceHandle handle, u32* index) {
  return describe(handle, {index}, [&](u32 ordinal) { return give(index, ordinal); });
}

MARGAY_EXPORT Result nvmlDeviceGetName(DeviceHandle handle, char* text, u32 room) {
  return describe(handle, {text}, [&](u32 ordinal) {
    return giveText(text, room, specificationOf(ordinal).name());
  });
}

MARGAY_EXPORT Result nvmlDeviceGetUUID(DeviceHandle handle, char* text, u32 room) {
  return describe(handle, {text},
                  [&](u32 ordinal) { return giveText(text, room, uuidOf(ordinal)); });
}

MARGAY_EXPORT Result nvmlDeviceGetCudaComputeCapability(DeviceHandle handle, u32* major,
                                                        u32* minor) {
  return describe(handle, {major, minor}, [&](u32) {
    *major = architecture / 10;
    return give<u32>(minor, architecture % 10);
  });
}

MARGAY_EXPORT Result nvmlDeviceGetMemoryInfo(DeviceHandle handle, MemoryInfo* memory) {
  return describe(handle, {memory}, [&](u32 ordinal) { return give(memory, memoryOf(ordinal)); });
}

MARGAY_EXPORT Result nvmlDeviceGetMemoryInfo_v2(DeviceHandle handle, MemoryInfo2* memory) {
  return describe(handle, {memory}, [&](u32 ordinal) {
    if (memory->version != (sizeof *memory | 2U << 24)) return Result::VersionMismatch;
    const MemoryInfo now = memoryOf(ordinal);
    return give(memory, {memory->version, now.total, 0, now.free, now.used});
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
    giveText(pci->busIdLegacy.data(), pci->busIdLegacy.size(), busIdOf(ordinal, 4));
    return giveText(pci->busId.data(), pci->busId.size(), busIdOf(ordinal, 8));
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
