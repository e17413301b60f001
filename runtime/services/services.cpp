#include "runtime/services/services.h"

#include <fmt/core.h>

#include <cstdio>

#include "emulator/machine/fault.h"
#include "runtime/services/printf_format.h"

namespace margay::runtime {
namespace {

using machine::Cause;
using machine::Fault;

/// The arguments are the condition's text, the file, the line and the function.
[[noreturn]] void failAssertion(machine::Caller& caller, std::span<const u64> arguments) {
  const Dim3 block = caller.blockId();
  const Dim3 thread = caller.threadId();
  const std::string message =
      fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                  readString(caller, arguments[1]), static_cast<u32>(arguments[2]),
                  readString(caller, arguments[3]), block.x, block.y, block.z, thread.x, thread.y,
                  thread.z, readString(caller, arguments[0]));
  std::fwrite(message.data(), 1, message.size(), stderr);
  throw Fault({Cause::Assert});
}

}  // namespace

u64 Services::call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) {
  switch (service) {
    case ir::Service::Printf: return print(caller, arguments);
    case ir::Service::Malloc: return heap_.allocate(arguments[0]);
    case ir::Service::Free:
      if (arguments[0] != 0 && !heap_.release(arguments[0])) {
        throw Fault({.cause = Cause::BadFree, .address = arguments[0]});
      }
      break;
    case ir::Service::AssertFail: failAssertion(caller, arguments);
    case ir::Service::DeviceRuntime: throw Fault({Cause::NoParentGrid});
  }
  return 0;
}

/// After the format and the values, a caller with 32-bit pointers passes their base.
u64 Services::print(machine::Caller& caller, std::span<const u64> arguments) {
  if (arguments[0] == 0) return static_cast<u32>(-1);
  std::optional<ir::recipes::NarrowAddresses> narrow;
  if (arguments.size() > 2) narrow.emplace(arguments[2]);
  Formatted formatted = formatPrintf(caller, arguments[0], arguments[1], narrow);
  const Dim3 block = caller.blockId(), thread = caller.threadId();
  output_.add({block.x, block.y, block.z, thread.x, thread.y, thread.z}, std::move(formatted.text),
              formatted.argumentBytes);
  return formatted.argumentCount;
}

}  // namespace margay::runtime
