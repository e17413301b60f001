// What NVML and nvidia-smi say of the driver and of a device. None of it starts the emulator.
#pragma once

#include <string>
#include <string_view>

#include "runtime/config/specification.h"

namespace margay::shim::nvml {

/// The first of NVIDIA's drivers with the same CUDA version.
inline constexpr std::string_view kDriverRelease = "580.0.0";
/// An H100's link, which clients put in their estimates of what a copy costs.
inline constexpr u32 kPcieGeneration = 5, kPcieWidth = 16;

std::string uuidOf(const runtime::Specification& device);
std::string busIdOf(const runtime::Specification& device, int domainDigits = 8);
/// The UUID may lack its prefix.
bool hasUuid(const runtime::Specification& device, std::string_view uuid);
bool hasBusId(const runtime::Specification& device, const char* id);
/// `clock` is one of the attributes that count kHz.
inline u32 megahertzOf(const runtime::Specification& device, runtime::Attribute clock) {
  return device[clock] / 1000;
}

}  // namespace margay::shim::nvml
