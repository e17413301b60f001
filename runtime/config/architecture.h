// The limits that differ between the compute capabilities that can be presented.
#pragma once

#include <array>

#include "emulator/base/address_map.h"

namespace margay::runtime {

struct Architecture {
  u32 number;  ///< 90 for sm_90.
  u32 threadsPerSm;
  u32 blocksPerSm;
  u32 sharedKibPerSm;
  u32 sharedKibPerBlock;  ///< For a kernel that opts in to more than 48 KiB.

  constexpr bool hasClusters() const { return number >= 90; }
  constexpr u32 reservedSharedBytes() const { return reservedShared(number).bytes(); }
};

inline constexpr std::array<Architecture, 16> kArchitectures{{
    {50, 2048, 32, 64, 48},
    {52, 2048, 32, 96, 48},
    {60, 2048, 32, 64, 48},
    {61, 2048, 32, 96, 48},
    {70, 2048, 32, 96, 96},
    {72, 2048, 32, 96, 96},
    {75, 1024, 16, 64, 64},
    {80, 2048, 32, 164, 163},
    {86, 1536, 16, 100, 99},
    {87, 1536, 16, 164, 163},
    {89, 1536, 24, 100, 99},
    {90, 2048, 32, 228, 227},
    {100, 2048, 32, 228, 227},
    {103, 2048, 32, 228, 227},
    {120, 1536, 24, 100, 99},
    {121, 1536, 24, 100, 99},
}};

}  // namespace margay::runtime
