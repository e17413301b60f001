// The one way into a stream: work is queued there, or captured into a graph.
#pragma once

#include "runtime/device/system.h"
#include "runtime/work/tracer.h"

namespace margay::runtime {

/// Makes a node of `work` if the stream is being captured, and returns null. Otherwise it queues
/// what `makeStarter` returns, behind `after` too. For work that no node can hold, pass
/// Uncapturable. Throws Error.
template <class Kind, class MakeStarter>
WorkRef enqueue(const DeviceStream& stream, const Kind& work, MakeStarter makeStarter,
                const WorkRef& after = nullptr) {
  Captures& captures = stream.device.system().captures();
  if (captures.any() && captures.add(stream, work)) return nullptr;
  Timeline& timeline = stream.device.timeline();
  // Making the starter may take the work apart.
  if (std::shared_ptr<WorkTimer> timer = timerFor(stream, work))
    return timeline.submit(stream.stream, timed(timeline, std::move(timer), makeStarter()), after);
  return timeline.submit(stream.stream, makeStarter(), after);
}

}  // namespace margay::runtime
