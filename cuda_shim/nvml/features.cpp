// NVML's calls about a device's modes, clocks and links, which clients make to choose a strategy.
#include <algorithm>
#include <cstring>

#include "cuda_shim/nvml/calls.h"

namespace margay::shim::nvml {
namespace {

enum class ClockType : u32 { Graphics, Sm, Memory };

struct FabricInfo {
  std::array<u8, 16> cluster;
  Result status;
  u32 clique;
  u8 state;  ///< 0 says that the device can join no fabric.
};

/// Later versions add to its end.
struct VersionedFabricInfo {
  u32 version;  ///< Its size, and its number in the top byte.
};

struct ConfidentialState {
  u32 environment, feature, developerMode;
};

Result giveConstant(DeviceHandle handle, u32* into, u32 value) {
  return describe(handle, {into}, [&](u32) { return give(into, value); });
}

/// The answer of a GPU that has no NVLink, so it comes with no message.
Result lacksNvLink(DeviceHandle handle) {
  return describe(handle, {}, [](u32) { return Result::NotSupported; });
}

/// Numbered as nvmlDeviceArchitecture_t.
u32 generationOf(u32 architecture) {
  constexpr u32 kKepler = 2, kUnknown = ~0U;
  constexpr std::array<u32, 9> kFirsts{30, 50, 60, 70, 75, 80, 89, 90, 100};
  const auto reached =
      static_cast<u32>(std::ranges::upper_bound(kFirsts, architecture) - kFirsts.begin());
  return reached == 0 ? kUnknown : kKepler + reached - 1;
}

}  // namespace

MARGAY_EXPORT Result nvmlDeviceGetArchitecture(DeviceHandle handle, u32* generation) {
  return describe(handle, {generation}, [&](u32 index) {
    return give(generation, generationOf(specificationOf(index).architecture().number));
  });
}

MARGAY_EXPORT Result nvmlDeviceGetComputeMode(DeviceHandle handle, u32* mode) {
  return describe(handle, {mode}, [&](u32 index) {
    return give(mode, specificationOf(index)[Attribute::ComputeMode]);
  });
}

MARGAY_EXPORT Result nvmlDeviceGetMigMode(DeviceHandle handle, u32* current, u32* pending) {
  return describe(handle, {current, pending}, [&](u32) { return give(current, *pending = 0); });
}

MARGAY_EXPORT Result nvmlDeviceIsMigDeviceHandle(DeviceHandle handle, u32* isMig) {
  return giveConstant(handle, isMig, 0);
}

MARGAY_EXPORT Result nvmlSystemGetConfComputeState(ConfidentialState* state) {
  return answer({state}, [&] { return give(state, {}); });
}

MARGAY_EXPORT Result nvmlDeviceGetMaxClockInfo(DeviceHandle handle, ClockType type,
                                               u32* megahertz) {
  return describe(handle, {megahertz}, [&](u32 index) {
    if (type > ClockType::Memory) return Result::InvalidArgument;
    const auto clock =
        type == ClockType::Memory ? Attribute::MemoryClockRate : Attribute::ClockRate;
    return give(megahertz, megahertzOf(specificationOf(index), clock));
  });
}

MARGAY_EXPORT Result nvmlDeviceGetClockInfo(DeviceHandle handle, ClockType type, u32* megahertz) {
  return nvmlDeviceGetMaxClockInfo(handle, type, megahertz);
}

MARGAY_EXPORT Result nvmlDeviceGetCurrPcieLinkGeneration(DeviceHandle handle, u32* generation) {
  return giveConstant(handle, generation, kPcieGeneration);
}

MARGAY_EXPORT Result nvmlDeviceGetCurrPcieLinkWidth(DeviceHandle handle, u32* width) {
  return giveConstant(handle, width, kPcieWidth);
}

MARGAY_EXPORT Result nvmlDeviceGetP2PStatus(DeviceHandle first, DeviceHandle second, u32 capability,
                                            u32* status) {
  constexpr u32 kNvLink = 2, kOk = 0, kNotSupported = 5;
  return describe(first, {}, [&](u32) {
    return giveConstant(second, status, capability == kNvLink ? kNotSupported : kOk);
  });
}

MARGAY_EXPORT Result nvmlDeviceGetNvLinkState(DeviceHandle handle) { return lacksNvLink(handle); }

MARGAY_EXPORT Result nvmlDeviceGetNvLinkCapability(DeviceHandle handle) {
  return lacksNvLink(handle);
}

MARGAY_EXPORT Result nvmlDeviceGetNvLinkRemoteDeviceType(DeviceHandle handle) {
  return lacksNvLink(handle);
}

MARGAY_EXPORT Result nvmlDeviceGetNvLinkRemotePciInfo_v2(DeviceHandle handle) {
  return lacksNvLink(handle);
}

MARGAY_EXPORT Result nvmlDeviceGetGpuFabricInfo(DeviceHandle handle, FabricInfo* fabric) {
  return describe(handle, {fabric}, [&](u32) { return give(fabric, {}); });
}

MARGAY_EXPORT Result nvmlDeviceGetGpuFabricInfoV(DeviceHandle handle, VersionedFabricInfo* fabric) {
  return describe(handle, {fabric}, [&](u32) {
    constexpr u32 kSecond = 2U << 24 | 36, kThird = 3U << 24 | 40;
    if (fabric->version != kSecond && fabric->version != kThird) return Result::VersionMismatch;
    std::memset(fabric + 1, 0, static_cast<u8>(fabric->version) - sizeof *fabric);
    return Result::Success;
  });
}

}  // namespace margay::shim::nvml
