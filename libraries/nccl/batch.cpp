#include "libraries/nccl/batch.h"

#include <fmt/core.h>

#include <list>

#include "libraries/common/calls.h"
#include "libraries/common/jobs.h"

namespace margay::libraries::nccl {
namespace {

using Operations = std::shared_ptr<const std::vector<Operation>>;

/// A program that watches for a communicator's error has this long to abort it, and can then go on.
/// Otherwise the device fails, so that a wait for the stream neither hangs nor succeeds.
constexpr std::chrono::seconds kTimeToAbort{5};

class BatchRun final : public WaitingJob::Run {
 public:
  explicit BatchRun(Operations operations) : operations_(std::move(operations)) {
    for (const Operation& operation : *operations_) left_.push_back({operation});
  }

  ~BatchRun() override {
    for (const Entry& entry : left_) {
      Endpoint& endpoint = *entry.operation.endpoint;
      endpoint.end({Result::CudaError, "the device has failed during an operation"});
    }
  }

  bool resume(JobContext& context) noexcept override {
    bool sound = false;
    runJob(context, [&](const Memory& memory) {
      left_.remove_if([&](Entry& entry) { return advance(entry, memory); });
      sound = true;
    });
    return !sound || left_.empty();
  }

 private:
  struct Entry {
    const Operation& operation;
    std::optional<RunningOperation> running;
  };

  static bool advance(Entry& entry, const Memory& memory) {
    Endpoint& endpoint = *entry.operation.endpoint;
    if (const std::optional<Endpoint::Ending> ending = endpoint.ending()) {
      if (!ending->wanted && std::chrono::steady_clock::now() - ending->time > kTimeToAbort)
        throw Breakdown(ending->cause);
      return ending->wanted;
    }
    try {
      if (!entry.running) entry.running.emplace(entry.operation, memory);
      return entry.running->advance();
    } catch (const Breakdown& breakdown) {
      endpoint.end(breakdown);
      return false;
    }
  }

  const Operations operations_;
  std::list<Entry> left_;
};

class BatchJob final : public WaitingJob {
 public:
  explicit BatchJob(std::vector<Operation> operations)
      : operations_(std::make_shared<std::vector<Operation>>(std::move(operations))) {}

  Run* start() const noexcept override {
    try {
      return new BatchRun(operations_);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

 private:
  const Operations operations_;
};

struct Batch {
  bool shares(const Request& request) const {
    return device == request.device &&
           (std::ranges::count(streams, request.stream) != 0 ||
            std::ranges::count(endpoints, request.operation.endpoint) != 0);
  }

  template <class T>
  static void addNew(std::vector<T>& list, const std::vector<T>& more) {
    for (const T& item : more) {
      if (std::ranges::count(list, item) == 0) list.push_back(item);
    }
  }

  void absorb(const Batch& other) {
    if (other.call != call) call = "ncclGroupEnd";
    addNew(streams, other.streams);
    addNew(endpoints, other.endpoints);
    operations.insert(operations.end(), other.operations.begin(), other.operations.end());
  }

  const char* call;
  int device;
  std::vector<Stream> streams;
  std::vector<std::shared_ptr<Endpoint>> endpoints;
  std::vector<Operation> operations;
};

/// The sends to a peer are counted apart from the receives, since the peer counts them as those.
Tag nextTagOf(const Operation& operation) {
  if (operation.isCollective()) return operation.endpoint->nextTag(Tag::Lane::Collective);
  const int channel = 2 * operation.peer + (operation.kind == Operation::Kind::Send ? 1 : 0);
  return operation.endpoint->nextTag(Tag::Lane::PointToPoint, channel);
}

std::list<Batch> batchesOf(std::vector<Request>& requests) {
  std::list<Batch> batches;
  for (Request& request : requests) {
    request.operation.tag = nextTagOf(request.operation);
    const auto shares = [&](const Batch& batch) { return batch.shares(request); };
    batches.push_back({request.call,
                       request.device,
                       {request.stream},
                       {request.operation.endpoint},
                       {request.operation}});
    const auto first = std::ranges::find_if(batches, shares);
    for (auto at = std::next(first);
         (at = std::find_if(at, batches.end(), shares)) != batches.end();) {
      first->absorb(*at);
      at = batches.erase(at);
    }
  }
  return batches;
}

}  // namespace

void launchTogether(std::vector<Request> requests) {
  Outcome worst = Outcome::Done;
  for (Batch& batch : batchesOf(requests)) {
    auto job = std::make_unique<BatchJob>(std::move(batch.operations));
    Outcome outcome = Outcome::Failed;
    host().onDevice(batch.device, [&] {
      outcome = host().launchWaiting(batch.call, batch.streams, job.release());
    });
    if (outcome == Outcome::Done) continue;
    worst = outcome;
    for (const auto& endpoint : batch.endpoints)
      endpoint->end({Result::CudaError, fmt::format("{} could not use its stream", batch.call)});
  }
  check(worst);
}

}  // namespace margay::libraries::nccl
