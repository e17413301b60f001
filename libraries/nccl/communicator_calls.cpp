// The calls that make communicators, ask about them and end them.
#include <numeric>
#include <set>
#include <thread>

#include "libraries/common/jobs.h"
#include "libraries/nccl/calls.h"
#include "libraries/nccl/communicator.h"
#include "libraries/nccl/group.h"
#include "libraries/nccl/membership.h"
#include "libraries/nccl/rendezvous.h"

namespace margay::libraries::nccl {
namespace {

/// The start of an ncclConfig_t. The rest tunes a GPU's kernels and networks.
struct Config {
  size_t size;
  u32 magic, version;
  int blocking;
};

bool isBlocking(const Config* config, bool byDefault = true) {
  constexpr u32 kMagic = 0xcafebeef;
  constexpr int kUnset = std::numeric_limits<int>::min();
  if (config == nullptr) return byDefault;
  checkArgument(config->magic == kMagic, "the configuration lacks NCCL_CONFIG_INITIALIZER");
  checkArgument(config->blocking == kUnset || config->blocking == 0 || config->blocking == 1,
                "blocking is neither 0 nor 1");
  return config->blocking == kUnset ? byDefault : config->blocking == 1;
}

struct Devices {
  Devices() { check(host().findDevice(current, count)); }

  int current = 0, count = 0;
};

/// For what can break down before there is a communicator to hold the error.
template <class Body>
void reporting(Body body) {
  try {
    body();
  } catch (const Breakdown& breakdown) {
    report(breakdown);
    throw Error(breakdown.result);
  }
}

/// Runs `meet` on a thread of its own, so that one thread can make several ranks. If it fails, so
/// does `endpoint`.
template <class Meet>
std::shared_future<Result> startSetup(std::shared_ptr<Endpoint> endpoint, Meet meet) {
  std::packaged_task<Result()> task([endpoint = std::move(endpoint), meet = std::move(meet)] {
    try {
      meet();
      return Result::Success;
    } catch (const std::exception& error) {
      const auto* known = dynamic_cast<const Breakdown*>(&error);
      const Breakdown cause =
          known != nullptr ? *known : Breakdown(Result::SystemError, error.what());
      endpoint->end(cause);
      return cause.result;
    }
  });
  std::shared_future<Result> result = task.get_future();
  bool started = false;
  host().withSignalsBlocked([&] {
    try {
      std::thread(std::move(task)).detach();
      started = true;
    } catch (const std::exception&) {
    }
  });
  if (!started) reject(Result::SystemError, "cannot start a thread");
  return result;
}

void getUniqueId(UniqueId* id) {
  require(id != nullptr);
  reporting([&] { *id = {.rendezvous = openRendezvous()}; });
}

void checkSize(int size) {
  checkArgument(size > 0, "the number of ranks is not positive");
  if (size > kMostRanks) refuse("more than 4096 ranks");
}

void initRankConfig(Communicator** handle, int size, UniqueId id, int rank, const Config* config) {
  inGroup([&](Group& group) {
    deref(handle) = nullptr;
    checkSize(size);
    checkArgument(rank >= 0 && rank < size, "the rank is out of range");
    checkArgument(id.magic == UniqueId::kMagic, "the unique id is not from this ncclGetUniqueId");
    const bool blocking = isBlocking(config);
    id.rendezvous.url.back() = '\0';
    reporting(listen);
    Communicator& made = create(handle, Devices().current, blocking);
    made.setup = startSetup(made.endpoint,
                            [=, endpoint = made.endpoint] { join(*endpoint, id, rank, size); });
    group.setups.push_back({made.setup, blocking});
  });
}

void initRank(Communicator** handle, int size, UniqueId id, int rank) {
  initRankConfig(handle, size, id, rank, nullptr);
}

/// All ranks have all the ids, and meet at the first.
void initRankScalable(Communicator** handle, int size, int rank, int idCount, const UniqueId* ids,
                      const Config* config) {
  checkArgument(idCount > 0 && ids != nullptr, "there is no unique id");
  initRankConfig(handle, size, ids[0], rank, config);
}

/// It opens no socket.
void initAll(Communicator** handles, int size, const int* ordinals) {
  checkSize(size);
  require(handles != nullptr);
  std::vector<int> devices(static_cast<size_t>(size));
  std::iota(devices.begin(), devices.end(), 0);
  if (ordinals != nullptr) devices.assign(ordinals, ordinals + size);
  const std::set<int> distinct(devices.begin(), devices.end());
  checkArgument(*distinct.begin() >= 0 && *distinct.rbegin() < Devices().count,
                "there is no such device");
  if (distinct.size() != devices.size()) reject(Result::InvalidUsage, "a device is listed twice");
  std::vector<Address> members;
  for (const int device : devices)
    members.push_back(create(handles + members.size(), device, true).endpoint->address());
  for (int rank = 0; rank < size; ++rank) handles[rank]->endpoint->connect(rank, members);
}

void commSplit(Communicator& parent, int color, int key, Communicator** handle,
               const Config* config) {
  constexpr int kNoColor = -1;
  inGroup([&](Group& group) {
    deref(handle) = nullptr;
    checkArgument(color >= kNoColor, "the color is negative");
    const bool blocking = isBlocking(config, parent.blocking);
    const Tag tag = parent.connected().nextTag(Tag::Lane::Split);
    Communicator* made = color != kNoColor ? &create(handle, parent.device, blocking) : nullptr;
    const std::shared_ptr<Endpoint> whole = parent.endpoint, part = made ? made->endpoint : nullptr;
    parent.latestSplit =
        startSetup(part ? part : whole, [=] { split(*whole, tag, part.get(), color, key); });
    if (made != nullptr) made->setup = parent.latestSplit;
    group.setups.push_back({parent.latestSplit, parent.blocking});
  });
}

void stop(Communicator& communicator) {
  communicator.endpoint->end({Result::InvalidUsage, "the communicator has been revoked"}, true);
}

void commShrink(Communicator& parent, const int* excluded, int count, Communicator** handle,
                const Config* config, int flags) {
  constexpr int kAbort = 1;
  inGroup([&](Group& group) {
    deref(handle) = nullptr;
    checkArgument(excluded != nullptr && count > 0, "no rank is excluded");
    const std::set<int> leaving(excluded, excluded + count);
    const Endpoint& whole = parent.connected();
    checkArgument(*leaving.begin() >= 0 && *leaving.rbegin() < whole.size() &&
                      !leaving.contains(whole.rank()),
                  "an excluded rank is out of range, or is the caller");
    std::vector<int> staying;
    for (int rank = 0; rank < whole.size(); ++rank) {
      if (!leaving.contains(rank)) staying.push_back(rank);
    }
    Communicator& made = create(handle, parent.device, isBlocking(config, parent.blocking));
    if ((flags & kAbort) != 0) stop(parent);
    parent.latestSplit = made.setup = startSetup(
        made.endpoint,
        [staying, from = parent.endpoint, to = made.endpoint] { shrink(*from, *to, staying); });
    group.setups.push_back({made.setup, parent.blocking});
  });
}

void commRevoke(Communicator& communicator, int flags) {
  checkArgument(flags == 0, "the flags are not 0");
  stop(communicator);
}

/// The operations of one that has failed would never finish.
void commFinalize(Communicator& communicator) {
  if (!communicator.endpoint->ending()) host().onDevice(communicator.device, [] { finishWork(); });
}

void commAbort(const void* handle) {
  if (handle == nullptr) return;
  auto& communicator = lookUp<Communicator>(handle);
  stop(communicator);
  discard(communicator);
}

void commDestroy(const void* handle) {
  if (handle == nullptr) return;
  auto& communicator = lookUp<Communicator>(handle);
  commFinalize(communicator);
  discard(communicator);
}

void getAsyncError(Communicator& communicator, Result* result) {
  const auto isPending = [](const std::shared_future<Result>& setup) {
    return setup.valid() && setup.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  };
  const bool pending = isPending(communicator.setup) || isPending(communicator.latestSplit);
  const std::optional<Endpoint::Ending> ending = communicator.endpoint->ending();
  deref(result) = pending                     ? Result::InProgress
                  : ending && !ending->wanted ? ending->cause.result
                                              : Result::Success;
}

void commCount(Communicator& communicator, int* size) {
  deref(size) = communicator.connected().size();
}
void commUserRank(Communicator& communicator, int* rank) {
  deref(rank) = communicator.connected().rank();
}
void commCuDevice(Communicator& communicator, int* device) { deref(device) = communicator.device; }

}  // namespace

void addCommunicatorCalls(Calls& calls) {
  calls.add<getUniqueId>("ncclGetUniqueId");
  calls.add<initRank>("ncclCommInitRank");
  calls.add<initRankConfig>("ncclCommInitRankConfig");
  calls.add<initRankScalable>("ncclCommInitRankScalable");
  calls.add<initAll>("ncclCommInitAll");
  calls.add<commSplit>("ncclCommSplit");
  calls.add<commShrink>("ncclCommShrink");
  calls.add<commRevoke>("ncclCommRevoke");
  calls.add<commFinalize>("ncclCommFinalize");
  calls.add<commAbort>("ncclCommAbort");
  calls.add<commDestroy>("ncclCommDestroy");
  calls.add<getAsyncError>("ncclCommGetAsyncError");
  calls.add<commCount>("ncclCommCount");
  calls.add<commUserRank>("ncclCommUserRank");
  calls.add<commCuDevice>("ncclCommCuDevice");
}

}  // namespace margay::libraries::nccl
