#include "libraries/cudnn/calls.h"

#include "libraries/cudnn/core/handle.h"
#include "libraries/cudnn/graph/calls.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn {
namespace {

/// PyTorch and JAX will not start with a cuDNN older than the one that they were built with.
constexpr int kMajor = 9, kMinor = 29, kPatch = 0;

template <size_t kValue>
size_t constant() noexcept {
  return kValue;
}

/// All the parts of the library are in one file, so their versions agree.
void checkVersions() {}

void createHandle(Handle** handle) {
  useDevice();
  create(handle);
}

void setStream(Handle& handle, Stream stream) { handle.stream = stream; }
void getStream(Handle& handle, Stream* stream) { deref(stream) = handle.stream; }

}  // namespace

void addCalls(Calls& calls) {
  calls.add<constant<kMajor * 10'000 + kMinor * 100 + kPatch>>("cudnnGetVersion");
  calls.add<getProperty<kMajor, kMinor, kPatch>>("cudnnGetProperty");
  calls.add<constant<13'000>>("cudnnGetCudartVersion");
  calls.add<constant<1200>>("cudnnGetMaxDeviceVersion");
  for (const std::string part : {"Graph", "Ops", "Cnn", "Adv"})
    calls.add<checkVersions>("cudnn" + part + "VersionCheck");
  calls.add<createHandle>("cudnnCreate");
  calls.add<destroyAfterWork<Handle>>("cudnnDestroy");
  calls.add<setStream>("cudnnSetStream");
  calls.add<getStream>("cudnnGetStream");
  addStatusCalls(calls);
  graph::addCalls(calls);
  legacy::addCalls(calls);
}

}  // namespace margay::libraries::cudnn
