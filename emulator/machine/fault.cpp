#include "emulator/machine/fault.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace margay::machine {
namespace {

constexpr size_t kMaxListedWaiters = 8;

struct Entry {
  Fault::Kind kind;
  std::string_view title, action;
};

const Entry& entryOf(Cause cause) {
  static constexpr Entry kEntries[] = {
#define MARGAY_FAULT(cause, kind, title, action) {Fault::Kind::kind, title, action},
#include "emulator/machine/faults.inc"
  };
  return kEntries[static_cast<u8>(cause)];
}

std::string fillIn(std::string_view words, const Problem& problem) {
  return fmt::format(fmt::runtime(words),
                     fmt::arg("access", nameOfAccess(problem.size, problem.space, problem.access)),
                     fmt::arg("accessed", verbOf(problem.access)),
                     fmt::arg("address", problem.address), fmt::arg("size", problem.size),
                     fmt::arg("given", problem.given), fmt::arg("limit", problem.limit),
                     fmt::arg("object", problem.surface ? "surface" : "texture"),
                     fmt::arg("reason", problem.reason));
}

/// ` at FILE:LINE`, or nothing without line information.
std::string atSource(const CodePlace& code) {
  return code.file ? fmt::format(" at {}:{}", *code.file, code.line) : "";
}

std::string lineOf(const WarpPlace& place) {
  constexpr std::string_view kVerbs[] = {"waits", "spins", "loops", "runs"};
  const std::string block = toString(place.block);
  const std::string code = fmt::format("{}: {}", atSource(place.code), place.code.instruction);
  if (place.state == WarpPlace::State::Unstarted)
    return fmt::format("  every warp of block {} is about to start{}", block, code);
  const std::string warps =
      place.firstWarp == place.lastWarp
          ? fmt::format("warp {}", place.firstWarp)
          : fmt::format("each of warps {}-{}", place.firstWarp, place.lastWarp);
  return fmt::format("  {} of block {}, lanes {:#010x}, {}{}", warps, block, place.lanes,
                     kVerbs[static_cast<u8>(place.state)], code);
}

}  // namespace

CodePlace CodePlace::of(const ir::Program& program, ir::OriginId origin) {
  if (origin >= program.origins.size()) return {};
  const ir::Origin& from = program.origins[origin];
  CodePlace place{.origin = origin, .line = from.line, .instruction = from.text};
  if (from.file < program.files.size()) place.file = program.files[from.file];
  return place;
}

Fault::Fault(Problem problem, std::optional<FaultingThread> thread)
    : Fault(std::make_shared<Facts>(Facts{std::move(problem), std::move(thread)})) {}

Fault::Fault(Cause cause, std::vector<Waiter> waiters)
    : Fault(std::make_shared<Facts>(Facts{{cause}, std::nullopt, std::move(waiters)})) {}

Fault::Fault(std::shared_ptr<const Facts> facts)
    : std::runtime_error(describe(*facts)), facts_(std::move(facts)) {}

Fault::Kind Fault::kind() const { return entryOf(problem().cause).kind; }

Fault Fault::asReported() const {
  Fault copy = *this;
  copy.reported_ = true;
  return copy;
}

std::string Fault::describe(const Facts& facts) {
  std::string title = titleOf(facts.problem), action = actionOf(facts.problem);
  if (const std::optional<FaultingThread>& by = facts.thread) {
    return fmt::format("{} in {}{}\n  thread {} of block {} {}\n  {}", title, by->kernel,
                       atSource(by->code), toString(by->thread), toString(by->block), action,
                       by->code.instruction);
  }
  if (facts.waiters.empty()) return title;
  return fmt::format("{} in {}: {}\n{}", title, facts.waiters[0].name, action,
                     fmt::join(listWaiters(facts.waiters), "\n"));
}

std::string toString(Dim3 coordinates) {
  return fmt::format("({},{},{})", coordinates.x, coordinates.y, coordinates.z);
}

std::string nameOfAccess(u32 size, ir::Space space, Access access) {
  constexpr std::string_view kSpaces[] = {"generic", "global", "shared", "local", "constant"},
                             kNouns[] = {"read", "write", "atomic"};
  return fmt::format("{}-byte {} {}", size, kSpaces[static_cast<u8>(space)],
                     kNouns[static_cast<u8>(access)]);
}

std::string_view verbOf(Access access) {
  constexpr std::string_view kVerbs[] = {"read", "wrote", "updated"};
  return kVerbs[static_cast<u8>(access)];
}

std::string titleOf(const Problem& problem) {
  return fillIn(entryOf(problem.cause).title, problem);
}

std::string actionOf(const Problem& problem) {
  return fillIn(entryOf(problem.cause).action, problem);
}

std::vector<std::string> listWaiters(std::span<const Waiter> waiters, size_t first) {
  std::vector<std::string> lines;
  const size_t listed = std::min(waiters.size(), kMaxListedWaiters);
  for (size_t index = first; index < listed; ++index) {
    const Waiter& waiter = waiters[index];
    if (index != 0 && waiter.name != waiters[index - 1].name)
      lines.push_back(fmt::format("and in {}:", waiter.name));
    for (const WarpPlace& place : waiter.warps) lines.push_back(lineOf(place));
    if (waiter.polled)
      lines.push_back(fmt::format("  cuStreamWaitValue polls {:#x}", *waiter.polled));
  }
  if (first < listed && listed < waiters.size())
    lines.push_back(fmt::format("  and {} more blocks or clusters", waiters.size() - listed));
  return lines;
}

}  // namespace margay::machine
