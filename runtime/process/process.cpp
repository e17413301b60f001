#include "runtime/process/process.h"

#include <pthread.h>

#include <cstdlib>

#include "runtime/host/isolation.h"
#include "runtime/host/thread_pools.h"
#include "runtime/process/hung_exit.h"

namespace margay::runtime {
namespace {

// The system is never destroyed: the program's own destructors and threads may still call it.
constinit std::atomic<System*> instance = nullptr;
constinit std::atomic<bool> forked = false;
constinit std::atomic<bool> watchingExit = false, unloaded = false;
constinit std::mutex startMutex;
constinit std::atomic<Status> failure = Status::Success;  ///< Of the one attempt to start.
constinit thread_local Device* chosen = nullptr;

void disownInChild() {
  forked = true;
  instance = nullptr;
}

System& start() {
  require(!forked, Status::InitializationError);
  watchForExit();
  loadThreadPools();
  const std::lock_guard lock(startMutex);
  if (instance == nullptr && failure == Status::Success) {
    try {
      const Options options = Options::fromEnvironment();
      instance = new System(options, failProcess, CudaVariables::fromEnvironment(options));
      pthread_atfork(nullptr, nullptr, disownInChild);
    } catch (const OptionError& error) {
      report(error.what());
      failure = Status::InitializationError;
    } catch (const Error& error) {
      failure = error.status();
    }
  }
  require(failure == Status::Success, failure);
  return *instance;
}

/// Runs after the program's `atexit` functions and the destructors of its statics.
[[gnu::destructor]] void shutDownAtExit() {
  const Isolation isolation;
  if (System* started = startedSystem()) started->shutDown();
}

}  // namespace

void watchForExit() {
  // With atexit, the handler would go with this library's destructors if those came first. That is
  // so when a library's constructor made the call, and NVIDIA's driver would outlast that library.
  if (!watchingExit.load(std::memory_order_relaxed) && !watchingExit.exchange(true))
    on_exit([](int, void*) { unloaded = true; }, nullptr);
}

bool driverUnloaded() { return unloaded.load(std::memory_order_relaxed); }

System& processSystem() {
  require(!driverUnloaded(), Status::CudartUnloading);
  System* started = startedSystem();
  return started != nullptr ? *started : start();
}

Status startFailure() { return failure; }

System* startedSystem() { return instance.load(std::memory_order_acquire); }

Device& currentDevice() {
  const System& system = processSystem();
  return chosen != nullptr ? *chosen : system.device(0);
}

Device* chosenDevice() { return chosen; }

void chooseDevice(Device* device) { chosen = device; }

bool forkedAfterStart() { return forked; }

}  // namespace margay::runtime
