#include "tools/check/front/host_lines.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "emulator/machine/fault.h"
#include "runtime/memory/descriptor.h"
#include "tools/check/front/outcome.h"
#include "tools/watch/child.h"
#include "tools/watch/text.h"

namespace margay::tools::check {
namespace {

/// Two lines for each function that is inlined at the address, innermost first.
std::string askAddr2line(const std::string& object, u64 offset) {
  std::array<int, 2> ends{};
  if (!object.starts_with('/') || pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  const runtime::Descriptor answers(ends[0]);
  const std::string address = fmt::format("{:#x}", offset);
  const pid_t child = startChild([&] {
    dup2(ends[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    // It would fetch debugging information from the network.
    unsetenv("DEBUGINFOD_URLS");
    return execlp("addr2line", "addr2line", "-f", "-i", "-e", object.c_str(), address.c_str(),
                  nullptr);
  });
  close(ends[1]);
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t count = 0; (count = read(answers.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), static_cast<size_t>(count));
  waitpid(child, nullptr, 0);
  return text;
}

/// The runtime's header wraps calls such as cudaMalloc in templates.
bool isWrapper(const std::string& mangled) {
  const std::string name = machine::demangle(mangled);
  return name.starts_with("cudaError cuda") || name.starts_with("cudaMalloc");
}

}  // namespace

const std::vector<HostLines::Frame>& HostLines::framesAt(const HostFrame& call) {
  const auto [entry, added] = known_.try_emplace({call.object, call.offset});
  std::istringstream lines(added ? askAddr2line(call.object, call.offset - 1) : "");
  for (std::string function, place; std::getline(lines, function) && std::getline(lines, place);) {
    place = place.substr(0, place.find(" (discriminator"));
    const size_t colon = place.rfind(':');
    const auto line = static_cast<u32>(parseCount(place.substr(colon + 1)).value_or(0));
    entry->second.push_back({function == "??" ? "" : function, {place.substr(0, colon), line}});
  }
  if (entry->second.empty()) entry->second.emplace_back();
  return entry->second;
}

void HostLines::resolve(Event& event) {
  for (const HostFrame& call : event.calls) {
    for (const Frame& frame : framesAt(call)) {
      const bool chosen = !event.position.empty();
      if (!chosen && (isWrapper(frame.function) || isLibraryFile(frame.place.file))) continue;
      if (!chosen) {
        event.function = frame.function;
        event.position = fmt::format("{}+{:#x}", baseName(call.object), call.offset);
      }
      if (frame.place.line == 0) return;
      event.lines.push_back(frame.place);
    }
  }
}

}  // namespace margay::tools::check
