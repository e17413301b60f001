#include "tools/debug/agent/commands/focus.h"

#include <fmt/core.h>

#include <cctype>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/machine/fault.h"
#include "tools/debug/agent/replay/replay.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

/// Takes `X`, `X,Y,Z` or `(X,Y,Z)`, and gives its number in a box.
u64 takeCoordinates(std::string_view& text, std::string_view what, Dim3 box) {
  const size_t end = text.starts_with('(') ? std::min(text.find(')'), text.size() - 1) + 1
                                           : std::min(text.find(' '), text.size());
  const std::string_view given = text.substr(0, end);
  text = trim(text.substr(end));
  std::string_view rest = given;
  if (rest.starts_with('(') && rest.ends_with(')')) rest = rest.substr(1, rest.size() - 2);
  std::array<u32, 3> at{};
  for (u32 axis = 0; axis == 0 || !rest.empty(); ++axis) {
    const size_t comma = rest.find(',');
    const std::optional<u64> value = toUnsigned(trim(rest.substr(0, comma)));
    if (axis == at.size() || !value)
      throw CommandError(
          fmt::format("'{}' is not a {}: write 3 or (3,1,0)", printable(given), what));
    if (*value >= box[axis]) {
      throw CommandError(fmt::format("there is no {} {}: the last is {}", what, given,
                                     machine::toString(box.at(box.volume() - 1))));
    }
    at[axis] = static_cast<u32>(*value);
    rest = comma == rest.npos ? "" : rest.substr(comma + 1);
  }
  return numberIn(box, {at[0], at[1], at[2]});
}

}  // namespace

Thread parseFocus(std::string_view text, const machine::Launch& launch, Thread focus) {
  const auto threads = static_cast<u32>(launch.block.volume());
  while (!text.empty()) {
    const std::string_view what = text.substr(0, text.find_first_of(" ("));
    text = trim(text.substr(what.size()));
    if (what != "block" && what != "thread" && what != "warp" && what != "lane")
      throw CommandError(fmt::format("'{}' is not block, thread, warp or lane", printable(what)));
    if (text.empty() || std::isalpha(static_cast<u8>(text[0])) != 0) continue;
    const auto take = [&](Dim3 box) { return takeCoordinates(text, what, box); };
    if (what == "block") focus.block = take(launch.grid);
    if (what == "thread") focus.index = static_cast<u32>(take(launch.block));
    if (what == "warp")
      focus.index = static_cast<u32>(take({alignUp(threads, kWarpSize) / kWarpSize})) * kWarpSize;
    if (what == "lane") {
      const u32 first = focus.warp() * kWarpSize;
      focus.index = first + static_cast<u32>(take({std::min(threads - first, kWarpSize)}));
    }
  }
  return focus;
}

}  // namespace margay::tools::debug
