#include "runtime/ipc/shared_event.h"

#include <fmt/core.h>

#include <fstream>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

/// One that has exited and not been waited for has no memory left.
bool isRunning(int process) {
  u64 pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> pages;
  return pages != 0;
}

}  // namespace

SharedEvent::SharedEvent() : pages_(kHugePageBytes, Mapping::Use::Sparse) { pages_.share(); }

SharedEvent::SharedEvent(const IpcHandle& handle)
    : pages_(kHugePageBytes, handle.open(IpcHandle::Kind::Event).get()) {
  require(!handle.isOwn(), Status::DeviceUninitialized);
}

IpcHandle SharedEvent::handle() const {
  return IpcHandle::of(IpcHandle::Kind::Event, pages_.share());
}

u64 SharedEvent::begin() {
  state().recorder = getpid();
  return ++state().latest;
}

void SharedEvent::complete(u64 recording) {
  u64 known = state().completed;
  while (known < recording && !state().completed.compare_exchange_weak(known, recording)) {
  }
}

bool SharedEvent::isOver(u64 recording) const {
  return state().completed >= recording || !isRunning(state().recorder);
}

}  // namespace margay::runtime
