#include "libraries/cupti/tracer.h"

#include <mutex>
#include <set>
#include <utility>

#include "libraries/common/calls.h"
#include "libraries/cupti/activity.h"
#include "libraries/cupti/buffers.h"
#include "libraries/cupti/call_ids.h"
#include "libraries/cupti/callbacks.h"

namespace margay::libraries::cupti {
namespace {

constinit std::atomic<u32> lastCorrelation = 0;
constinit thread_local TracedCall* innermost = nullptr;

class CuptiTracer final : public Tracer {
 public:
  void callBegins(TracedCall& call) noexcept override {
    call.outer = std::exchange(innermost, &call);
    call.correlation = ++lastCorrelation;
    if (InCallback::now()) return;
    call.id = idOfCall(call.name);
    call.announced = announce(call, Moment::Enter);
    if (recordsCall(call)) call.start = now();
  }

  void callEnds(TracedCall& call) noexcept override {
    if (call.start != 0) recordCall(call);
    if (call.announced) announce(call, Moment::Exit);
    innermost = call.outer;
  }

  /// A library's work comes from no traced call, so nothing else ties it to the framework's ids.
  u32 correlation() noexcept override {
    if (innermost != nullptr) return innermost->correlation;
    const u32 made = ++lastCorrelation;
    recordExternalIds(made);
    return made;
  }

  bool records(TracedWork::Kind kind) const noexcept override {
    return !InCallback::now() && recordsWork(kind);
  }

  void workQueued(TracedWork& work) noexcept override {
    if (work.name != nullptr) work.name = lastingName(work.name);
    work.async = work.graph != 0 || innermost == nullptr ||
                 std::string_view(innermost->name).find("Async") != std::string_view::npos;
  }

  u64 now() const noexcept override { return cupti::now(); }
  void workEnds(const TracedWork& work, u64 start) noexcept override { recordWork(work, start); }

  void resourceChanges(ResourceEvent event, u64 context, u64 stream) noexcept override {
    if (!InCallback::now()) announce(event, context, stream);
  }
};

constinit CuptiTracer theTracer;

}  // namespace

void updateTracer() {
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  host().tracing().setTracer(recordsAnything() || announcesAnything() ? &theTracer : nullptr);
}

const char* lastingName(std::string_view name) {
  static constinit std::mutex mutex;
  static auto& names = *new std::set<std::string, std::less<>>;
  const std::lock_guard lock(mutex);
  const auto found = names.find(name);
  return (found != names.end() ? found : names.emplace(name).first)->c_str();
}

}  // namespace margay::libraries::cupti
