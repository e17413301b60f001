#include "runtime/grid/grid_faults.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

using machine::Fault;

/// A cluster's lines without the coordinates of its blocks.
std::string withoutBlocks(std::string places) {
  constexpr std::string_view kBefore = "block (";
  for (size_t at = places.find(kBefore); at != std::string::npos; at = places.find(kBefore, at)) {
    at += kBefore.size();
    places.erase(at, places.find(')', at) - at);
  }
  return places;
}

/// Lists a few clusters. One that is somewhere of its own is the likeliest to hold up the others.
std::string listPlaces(std::vector<std::string> clusters) {
  constexpr size_t kMaxListed = 8;
  std::ranges::sort(clusters, {}, [](const std::string& places) {
    return std::pair<size_t, const std::string&>(places.size(), places);
  });
  std::map<std::string, size_t> alike;
  std::multimap<size_t, const std::string*> byNovelty;
  for (const std::string& places : clusters)
    byNovelty.emplace(alike[withoutBlocks(places)]++, &places);
  std::string text;
  size_t listed = 0;
  for (auto next = byNovelty.begin(); next != byNovelty.end() && listed < kMaxListed; ++listed)
    text += *next++->second;
  if (listed < clusters.size())
    text += fmt::format("\n  and {} more blocks or clusters", clusters.size() - listed);
  return text;
}

/// The grid never ends, so neither does a call that waits for it.
[[noreturn]] void waitForDebugger() {
  report(fmt::format("CUDA_DEVICE_WAITS_ON_EXCEPTION is set, so process {} waits for a debugger",
                     getpid()));
  for (;;) pause();
}

}  // namespace

Status statusOf(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::IllegalAddress: return Status::IllegalAddress;
    case Fault::Kind::MisalignedAddress: return Status::MisalignedAddress;
    case Fault::Kind::InvalidAddressSpace: return Status::InvalidAddressSpace;
    case Fault::Kind::IllegalInstruction: return Status::IllegalInstruction;
    case Fault::Kind::InvalidPc: return Status::InvalidPc;
    // A GPU notices only the access that falls off the stack.
    case Fault::Kind::StackOverflow: return Status::IllegalAddress;
    case Fault::Kind::Assert: return Status::Assert;
    case Fault::Kind::Deadlock:
    case Fault::Kind::Timeout: return Status::LaunchTimeout;
    case Fault::Kind::Trap: break;
  }
  return Status::LaunchFailure;
}

GridFaults::~GridFaults() {
  if (late_) plan_.deadline->enforce(plan_.kernel->displayName(), listPlaces(std::move(places_)));
}

void GridFaults::record(const std::exception& error) {
  const auto* fault = dynamic_cast<const Fault*>(&error);
  if (fault == nullptr) {
    if (device_.stickyError().raise(Status::LaunchFailure))
      report(fmt::format("cannot run {}: {}", plan_.kernel->displayName(), error.what()));
  } else if (fault->kind() == Fault::Kind::Timeout) {
    const std::lock_guard lock(mutex_);
    places_.emplace_back(fault->what());
    late_ = true;
  } else if (fault->kind() == Fault::Kind::Deadlock) {
    device_.system().stopHung(device_, fault->what());
  } else if (device_.stickyError().raise(statusOf(fault->kind()))) {
    if (fault->kind() != Fault::Kind::Assert && *fault->what() != 0) report(fault->what());
    if (device_.system().variables().waitsOnException) waitForDebugger();
  }
}

}  // namespace margay::runtime
