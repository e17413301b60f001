// The commands that show and choose frames, and list their variables.
#include "emulator/base/numbers.h"
#include "tools/debug/agent/commands/stop.h"
#include "tools/debug/expression/source_types.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

constexpr const char* kVariablesHint = "build with nvcc -G to see the source's variables";

void showFrame(Stop& stop, size_t number, const Frame& frame) {
  const DebuggedKernel& kernel = stop.kernel();
  stop.print("#{:<2} {} in {}{}\n", number,
             addressText(kernel.format.isa, kernel.origin(frame.origin).position), placeText(frame),
             frame.isInlined() ? " [inlined]" : "");
}

void backtrace(Stop& stop, std::string_view /*arguments*/) {
  const bool hasLine = stop.kernel().hasLine(stop.pc());
  const std::vector<Frame> frames = stop.view().frames();
  for (size_t number = 0; number < frames.size(); ++number) showFrame(stop, number, frames[number]);
  if (!hasLine) stop.print("[No line table: {}]\n", kLineInfoHint);
}

u64 parseFrames(std::string_view text, u64 otherwise) {
  const std::optional<u64> count = text.empty() ? otherwise : toUnsigned(text);
  if (!count || *count > UINT32_MAX)
    throw CommandError(fmt::format("'{}' is not a number of frames", printable(text)));
  return *count;
}

void choose(Stop& stop, u64 number) {
  stop.pc();
  const std::vector<Frame> frames = stop.view().frames();
  if (number >= frames.size())
    throw CommandError(
        fmt::format("there is no such frame: they go from 0 to {}", frames.size() - 1));
  stop.select(static_cast<u32>(number));
  showFrame(stop, number, frames[number]);
  showSourceLine(stop, frames[number]);
}

void frame(Stop& stop, std::string_view arguments) {
  choose(stop, parseFrames(arguments, stop.frameNumber));
}
void up(Stop& stop, std::string_view arguments) {
  choose(stop, stop.frameNumber + parseFrames(arguments, 1));
}
void down(Stop& stop, std::string_view arguments) {
  choose(stop, stop.frameNumber - parseFrames(arguments, 1));
}

void showWithoutVariables(Stop& stop, bool parameters) {
  const DebuggedKernel& kernel = stop.kernel();
  const bool inKernel = stop.frameNumber + 1 == stop.view().frames().size();
  for (size_t index = 0; parameters && inKernel && index < kernel.traits.parameters.size();
       ++index) {
    const std::string name = fmt::format("$param{}", index);
    const Value value = stop.view().lookUp(name);
    stop.print("{} = {}\n", name, value.place ? registerText(value) : value.text());
  }
  const std::string& damage = kernel.source.kernel().damage;
  stop.print("[{}]\n", damage.empty() ? kVariablesHint : printable(damage));
}

template <bool kParameters>
void infoVariables(Stop& stop, std::string_view /*arguments*/) {
  stop.pc();
  if (!stop.kernel().source.info().hasVariables) return showWithoutVariables(stop, kParameters);
  const ThreadView view = stop.view();
  bool any = false;
  for (const debug_info::SourceVariable* variable : view.variables()) {
    if (variable->isParameter != kParameters) continue;
    any = true;
    std::string text;
    try {
      text = describe(view, view.valueOf(*variable), 0);
    } catch (const OptimisedOut&) {
      text = "<optimized out>";
    } catch (const CommandError& error) {
      text = fmt::format("<{}>", error.what());
    }
    stop.print("{} = {}\n", printable(variable->name), text);
  }
  if (!any) stop.print("No {}.\n", kParameters ? "arguments" : "locals");
}

constexpr Inspection kInspections[] = {{"backtrace", backtrace},
                                       {"frame", frame},
                                       {"up", up},
                                       {"down", down},
                                       {"info args", infoVariables<true>},
                                       {"info locals", infoVariables<false>}};

}  // namespace

std::span<const Inspection> frameInspections() { return kInspections; }

void Stop::select(u32 number) {
  frameNumber = number;
  lexicalScope = {};
  if (number != 0) lexicalScope = frame().lexicalScope();
  listedFile.clear();
}

Frame Stop::frame() const {
  pc();
  return view().frames().at(frameNumber);
}

std::string placeText(const SourceFrame& frame) {
  std::string function = displayName(frame.function);
  if (frame.file.empty()) return function;
  return fmt::format("{} at {}:{}", function, printable(baseName(frame.file)), frame.line);
}

}  // namespace margay::tools::debug
