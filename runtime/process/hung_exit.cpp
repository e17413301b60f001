#include "runtime/process/hung_exit.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/device/device.h"
#include "runtime/host/descriptor.h"
#include "runtime/host/isolation.h"

namespace margay::runtime {
namespace {

constexpr std::chrono::seconds kGrace{5};

/// A child that it forks has a status of its own.
constinit std::atomic<pid_t> failed = 0;

[[noreturn]] void leave(int status) {
  for (;;) syscall(SYS_exit_group, getpid() == failed ? kTimeoutExitStatus : status);
}

/// Every way out of a process but `exec` ends in `_exit`, which calls no handler. It is overwritten
/// as a debugger would do it, since other threads may be running on its page.
bool divertExit() {
  std::array<u8, 14> jump{0xff, 0x25};  // jmp *0(%rip), and the address
  const auto target = &leave;
  std::memcpy(&jump[jump.size() - sizeof target], &target, sizeof target);
  const Descriptor memory(open("/proc/self/mem", O_WRONLY | O_CLOEXEC));
  return pwrite(memory.get(), jump.data(), jump.size(), reinterpret_cast<off_t>(&_exit)) ==
         std::ssize(jump);
}

/// The C library goes on with the remaining handlers, and takes the new status.
void exitAgain() {
  if (getpid() == failed) std::exit(kTimeoutExitStatus);
}

}  // namespace

void failProcess(Device& device) {
  if (failed.exchange(getpid()) == 0 && !divertExit()) std::atexit(exitAgain);
  startThread([&device] {
    const Isolation isolation;
    std::this_thread::sleep_for(kGrace);
    if (device.stickyError().raised() != Status::LaunchTimeout) return;
    device.services().output().tryFlush();
    if (ftrylockfile(stdout) == 0) std::fflush(stdout);
    report(fmt::format("ending the program, which is still running {} s after its kernel hung",
                       kGrace.count()));
    leave(kTimeoutExitStatus);
  }).detach();
}

}  // namespace margay::runtime
