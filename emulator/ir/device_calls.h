// The runtime API as device code calls it: Service::DeviceRuntime, with a DeviceCall as its first
// argument and the function's own arguments after that.
#pragma once

#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::ir {

enum class DeviceCall : u8 {
#define MARGAY_DEVICE_CALL(name, arguments, result) name,
#include "emulator/ir/device_calls.inc"
#undef MARGAY_DEVICE_CALL
};

struct DeviceCallEntry {
  DeviceCall call;
  std::string_view name;
  std::string_view arguments;  ///< A letter a word: `w` for 32 bits, `l` for 64.
  std::string_view result;
};

/// The call behind a symbol such as `__cudaCDP2LaunchDeviceV2_ptsz`; null if there is none.
const DeviceCallEntry* findDeviceCall(std::string_view symbol);

}  // namespace margay::ir
