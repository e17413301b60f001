#include "runtime/work/tracer.h"

namespace margay::runtime {

std::shared_ptr<WorkTimer> timerFor(const NodeParams& node, const WorkOrigin& origin) {
  Tracer* tracer = Tracer::active();
  if (tracer == nullptr) return nullptr;
  const auto timerOf = [&]<class Kind>(const Kind& work) -> std::shared_ptr<WorkTimer> {
    if constexpr (std::is_constructible_v<Tracer::Traced, const Kind*>)
      return tracer->timerFor(*node.device, &work, origin);
    return nullptr;
  };
  return std::visit(timerOf, node.work);
}

Starter timed(const Timeline& timeline, std::shared_ptr<WorkTimer> timer, Starter starter) {
  if (!timer) return starter;
  return [&timeline, timer = std::move(timer),
          starter = std::move(starter)](Completion whole) mutable {
    timer->starts();
    const WorkRef run = timeline.after({}, std::move(starter));
    timeline.after({&run, 1}, [timer, held = std::make_shared<Completion>(std::move(whole))](
                                  Completion) { timer->ends(); });
  };
}

}  // namespace margay::runtime
