// Which of CUDA's calls Margay implements: all that the rest of the project may ask of the shim.
#pragma once

#include <string_view>

namespace margay::shim {

/// Whether the driver API has a call of that name, implemented or not.
bool isDriverCall(std::string_view name);
/// For a call of the runtime or the driver API.
bool isImplemented(std::string_view name);
/// Whether a call of NVML is exported only to say that it is not supported.
bool isNvmlStub(std::string_view name);

}  // namespace margay::shim
