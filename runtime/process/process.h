// The devices that a process's CUDA calls share, from its first call to its exit.
#pragma once

#include "runtime/device/system.h"

namespace margay::runtime {

/// NVIDIA's driver registers an exit handler at cuInit, or at the first call of the runtime API.
/// The program's later handlers and statics go before it and can use CUDA, and its earlier ones
/// cannot.
void watchForExit();
/// Whether that handler has run.
bool driverUnloaded();

/// Creates the system at the first call, from the environment. Throws what CudaVariables does,
/// Status::InitializationError if a MARGAY_ variable is bad and in a child forked after the first
/// call, and Status::CudartUnloading once the driver is unloaded.
System& processSystem();

/// Why the system could not be created, which is not tried twice. Status::Success otherwise.
Status startFailure();

/// The system if it exists and can be used, or else null. Safe before any constructor has run.
System* startedSystem();

/// The context that the calling thread's calls go to: device 0's until it chooses another. Throws
/// as processSystem does.
Device& currentDevice();
/// Null if the thread has chosen none.
Device* chosenDevice();
void chooseDevice(Device* device);

/// Whether this process is a child forked after the system was created. None of the system's
/// threads exist in it, and any lock may be held for good.
bool forkedAfterStart();

}  // namespace margay::runtime
