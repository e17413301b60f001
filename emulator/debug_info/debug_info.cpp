#include "emulator/debug_info/debug_info.h"

namespace margay::debug_info {

u32 Info::scopeAt(Address address) const {
  const auto after = innermost.upper_bound(address);
  return after == innermost.begin() ? ir::kNone : std::prev(after)->second;
}

void Info::cover(Address begin, Address end, u32 scope) {
  if (begin >= end) return;
  const u32 after = scopeAt(end);
  innermost.erase(innermost.lower_bound(begin), innermost.lower_bound(end));
  innermost[begin] = scope;
  innermost[end] = after;
}

}  // namespace margay::debug_info
