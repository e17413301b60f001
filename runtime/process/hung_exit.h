// Makes a process fail once --timeout has ended one of its kernels, whatever it does next.
#pragma once

namespace margay::runtime {

class Device;

/// As for timeout(1).
inline constexpr int kTimeoutExitStatus = 124;

/// The program goes on, so that it can report the error in its own way, but it will exit with
/// kTimeoutExitStatus. It is ended after a few seconds unless it has reset the device by then,
/// since it may be waiting for a result that will never come.
void failProcess(Device& device);

}  // namespace margay::runtime
