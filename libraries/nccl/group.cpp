#include "libraries/nccl/group.h"

#include <exception>
#include <utility>

namespace margay::libraries::nccl {
namespace {

struct OpenGroup : Group {
  u64 depth = 0;
  std::exception_ptr mistake;
};

/// Null outside a group, since a thread-local may have no destructor.
constinit thread_local OpenGroup* open = nullptr;

/// Null unless the outermost group has ended.
std::unique_ptr<OpenGroup> leave() {
  if (open == nullptr) reject(Result::InvalidUsage, "no group has been started");
  return std::unique_ptr<OpenGroup>(--open->depth == 0 ? std::exchange(open, nullptr) : nullptr);
}

void await(const std::vector<Setup>& setups) {
  Result worst = Result::Success;
  for (const Setup& setup : setups) {
    const Result result = setup.blocking ? setup.result.get() : Result::InProgress;
    if (result != Result::Success && (worst == Result::Success || worst == Result::InProgress))
      worst = result;
  }
  require(worst == Result::Success, worst);
}

}  // namespace

void groupStart() {
  if (open == nullptr) open = new OpenGroup;
  ++open->depth;
}

void groupEnd() {
  const std::unique_ptr<OpenGroup> group = leave();
  if (!group) return;
  if (group->mistake) std::rethrow_exception(group->mistake);
  launchTogether(std::move(group->requests));
  await(group->setups);
}

void groupSimulateEnd() {
  leave();
  refuse("estimating the time that a group takes");
}

void inGroup(FunctionRef<void(Group&)> add) {
  groupStart();
  try {
    add(*open);
  } catch (...) {
    if (!open->mistake) open->mistake = std::current_exception();
    leave();
    throw;
  }
  groupEnd();
}

}  // namespace margay::libraries::nccl
