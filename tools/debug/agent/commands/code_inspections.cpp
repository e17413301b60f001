// The commands that show code: list, disassemble and explain.
#include <algorithm>
#include <utility>

#include "emulator/base/numbers.h"
#include "emulator/base/symbol_name.h"
#include "emulator/base/text.h"
#include "tools/debug/agent/commands/stop.h"
#include "tools/explain/explain.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

constexpr u32 kListedLines = 10;

void showInstruction(Stop& stop, ir::OriginId origin) {
  const DebuggedKernel& kernel = stop.kernel();
  const ir::OriginId pc = stop.view().pc();
  const bool current = pc != kExited && kernel.siteOf[pc] == kernel.siteOf[origin];
  stop.print("{} {}\n", current ? "=>" : "  ", instructionText(kernel, origin));
}

void showNearbyInstructions(Stop& stop, std::string_view reason) {
  const DebuggedKernel& kernel = stop.kernel();
  stop.print("[{}]\n", reason);
  const size_t first = std::max(kernel.siteOf[stop.pc()], kListedLines / 2) - kListedLines / 2;
  for (size_t site = first; site < std::min(first + kListedLines, kernel.sites.size()); ++site)
    showInstruction(stop, kernel.sites[site]);
}

/// Takes `[FILE:]LINE`.
void moveListing(Stop& stop, std::string_view place) {
  const size_t colon = place.rfind(':');
  const std::optional<u64> line = toUnsigned(place.substr(colon + 1));
  if (!line || *line > UINT32_MAX / 2) throw CommandError("list takes LINE or FILE:LINE");
  if (colon != place.npos) {
    stop.listedFile = place.substr(0, colon);
    for (const std::string& path : stop.kernel().ir.files) {
      if (path.ends_with('/' + stop.listedFile)) stop.listedFile = path;
    }
  }
  stop.listedLine = std::max(static_cast<u32>(*line), kListedLines / 2 + 1) - kListedLines / 2;
}

void list(Stop& stop, std::string_view arguments) {
  const Frame here = stop.frame();
  const std::string file(here.file);
  if (stop.listedFile.empty()) {
    stop.listedFile = file;
    moveListing(stop, std::to_string(here.line));
  }
  if (!arguments.empty()) moveListing(stop, arguments);
  if (stop.listedFile.empty())
    return showNearbyInstructions(stop, fmt::format("No line table: {}", kLineInfoHint));
  const std::vector<std::string>& lines = stop.sources.lines(stop.listedFile);
  if (lines.empty())
    return showNearbyInstructions(stop,
                                  SourceFiles::missingHint(std::exchange(stop.listedFile, {})));
  if (stop.listedLine > lines.size())
    throw CommandError(fmt::format("{} has {} lines", printable(stop.listedFile), lines.size()));
  const size_t end = std::min<size_t>(stop.listedLine + kListedLines, lines.size() + 1);
  for (u32& line = stop.listedLine; line < end; ++line) {
    stop.print("{} {:<5} {}\n", line == here.line && stop.listedFile == file ? "=>" : "  ", line,
               lines[line - 1]);
  }
}

void disassemble(Stop& stop, std::string_view arguments) {
  const DebuggedKernel& kernel = stop.kernel();
  const std::string_view flag = arguments.starts_with('/') ? takeWord(arguments) : "";
  if (!flag.empty() && flag != "/s" && flag != "/m") throw CommandError("the only modifier is /s");
  const std::vector<std::string>& functions = kernel.ir.functions;
  const auto named = std::ranges::find_if(functions, [&](const std::string& function) {
    return arguments.empty() ? function == kernel.functionOf(stop.frame().origin)
                             : namesKernel(arguments, function);
  });
  if (named == functions.end())
    throw CommandError(fmt::format("this kernel calls no function '{}'", printable(arguments)));
  stop.print("{}:\n", displayName(*named));
  std::pair<u32, u32> line{ir::kNone, 0};
  for (const ir::OriginId origin : kernel.sites) {
    if (kernel.functionOf(origin) != *named) continue;
    const std::pair next{kernel.origin(origin).file, kernel.origin(origin).line};
    if (!flag.empty() && std::exchange(line, next) != next)
      showSourceLine(stop, {kernel.source.framesAt(origin)[0], origin});
    showInstruction(stop, origin);
  }
  if (!flag.empty() && line.first == ir::kNone) stop.print("[No line table: {}]\n", kLineInfoHint);
}

void explainCommand(Stop& stop, std::string_view arguments) {
  const DebuggedKernel& kernel = stop.kernel();
  explain::Setting setting;
  if (kernel.format.isa == Isa::Sass)
    setting = {kernel.format.architecture, kernel.traits.parameters, kernel.parameterStart()};
  try {
    stop.text += explain::explainInstruction(
        arguments.empty() ? kernel.origin(stop.pc()).text : arguments, setting);
  } catch (const CodeError& error) {
    throw CommandError(error.what());
  }
}

constexpr Inspection kInspections[] = {
    {"list", list}, {"disassemble", disassemble}, {"explain", explainCommand}};

}  // namespace

std::span<const Inspection> codeInspections() { return kInspections; }

ir::OriginId Stop::pc() const {
  const ir::OriginId origin = view().pc();
  if (origin == kExited)
    throw CommandError(view().name() + " has exited: choose another with cuda");
  return origin;
}

std::string instructionText(const DebuggedKernel& kernel, ir::OriginId origin) {
  const ir::Origin& place = kernel.origin(origin);
  const auto target = kernel.jumpTargets.find(kernel.siteOf[origin]);
  return fmt::format("{}  {}{}", addressText(kernel.format.isa, place.position),
                     printable(place.text),
                     target != kernel.jumpTargets.end()
                         ? fmt::format(" ({})", kernel.origin(target->second).position)
                         : "");
}

void showSourceLine(Stop& stop, const Frame& frame) {
  if (frame.file.empty() || stop.kernel().ir.isListing) return;
  const std::string file(frame.file);
  const std::string_view line = stop.sources.line(file, frame.line);
  stop.print("{:<5} {}\n", frame.line,
             stop.sources.lines(file).empty() ? '[' + SourceFiles::missingHint(file) + ']'
                                              : std::string(line));
}

void showInstructions(Stop& stop, u64 position, u64 count) {
  const DebuggedKernel& kernel = stop.kernel();
  const u32 function = kernel.origin(stop.frame().origin).function;
  const auto inFunction = [&](ir::OriginId id) { return kernel.origin(id).function == function; };
  auto site = std::ranges::find_if(kernel.sites, [&](ir::OriginId id) {
    return inFunction(id) && kernel.origin(id).position == position;
  });
  if (site == kernel.sites.end()) throw CommandError("this function has no instruction there");
  for (; count-- != 0 && site != kernel.sites.end() && inFunction(*site); ++site)
    showInstruction(stop, *site);
}

}  // namespace margay::tools::debug
