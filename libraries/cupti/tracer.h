// Hears of calls and work from the shim, numbers them, and passes them on.
#pragma once

#include <string_view>

namespace margay::libraries::cupti {

/// Has the shim trace if, and only if, some record or callback is enabled.
void updateTracer();

/// A copy that is never freed: programs read a record's name after its module has gone.
const char* lastingName(std::string_view name);

}  // namespace margay::libraries::cupti
