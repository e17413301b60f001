#include "libraries/nccl/calls.h"

#include "libraries/common/jobs.h"
#include "libraries/nccl/communicator.h"
#include "libraries/nccl/group.h"

namespace margay::libraries::nccl {
namespace {

void getVersion(int* version) { deref(version) = 22809; }

void memAlloc(DevicePtr* address, size_t bytes) { check(host().allocate(bytes, deref(address))); }
void memFree(DevicePtr address) { check(host().free(address)); }

// Registering only lets a GPU's network card reach a buffer without a copy.
void commRegister(Communicator& /*communicator*/, void* buffer, size_t /*bytes*/, void** handle) {
  deref(handle) = buffer;
}
void commDeregister(Communicator& /*communicator*/, void* /*handle*/) {}

}  // namespace

void addCalls(Calls& calls) {
  calls.add<getVersion>("ncclGetVersion");
  calls.add<getErrorString>("ncclGetErrorString");
  calls.add<getLastError>("ncclGetLastError");
  calls.add<groupStart>("ncclGroupStart");
  calls.add<groupEnd>("ncclGroupEnd");
  calls.add<groupSimulateEnd>("ncclGroupSimulateEnd");
  calls.add<memAlloc>("ncclMemAlloc");
  calls.add<memFree>("ncclMemFree");
  calls.add<commRegister>("ncclCommRegister");
  calls.add<commDeregister>("ncclCommDeregister");
  addCommunicatorCalls(calls);
  addOperationCalls(calls);
}

}  // namespace margay::libraries::nccl
