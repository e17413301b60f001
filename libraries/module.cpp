// The module's one export, which finds an entry point by its name.
#include <map>
#include <mutex>

#include "libraries/cublas/calls.h"
#include "libraries/cublaslt/calls.h"
#include "libraries/cudnn/calls.h"
#include "libraries/cufft/calls.h"
#include "libraries/cupti/calls.h"
#include "libraries/curand/calls.h"
#include "libraries/cusolver/calls.h"
#include "libraries/cusparse/calls.h"
#include "libraries/nccl/calls.h"

namespace margay::libraries {
namespace {

struct Face {
  Statuses statuses;
  void (*addCalls)(Calls&);
};

/// In the order of Library.
constexpr std::array<Face, kLibraries.size()> kFaces{{
    {cublas::kStatuses, cublas::addCalls},
    {cublaslt::kStatuses, cublaslt::addCalls},
    {cufft::kStatuses, cufft::addCalls},
    {curand::kStatuses, curand::addCalls},
    {cusolver::kStatuses, cusolver::addCalls},
    {cusparse::kStatuses, cusparse::addCalls},
    {cupti::kStatuses, cupti::addCalls},
    {nccl::kStatuses, nccl::addCalls},
    {cudnn::kStatuses, cudnn::addCalls},
}};

}  // namespace

extern "C" [[gnu::visibility("default")]] const void* margay_find_library_call(Host* host,
                                                                               Library library,
                                                                               const char* name,
                                                                               int cudaMajor) {
  static constinit std::mutex mutex;
  static auto& listed = *new std::map<std::pair<Library, int>, Calls>;
  const std::lock_guard lock(mutex);
  if (host != nullptr) setHost(*host);
  const Face& face = kFaces.at(static_cast<size_t>(library));
  const auto [calls, isNew] = listed.try_emplace({library, cudaMajor}, face.statuses, cudaMajor);
  if (isNew) face.addCalls(calls->second);
  return calls->second.find(name);
}
static_assert(std::is_same_v<decltype(&margay_find_library_call), FindCall>);

}  // namespace margay::libraries
