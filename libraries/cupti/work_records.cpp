#include "libraries/cupti/work_records.h"

#include "libraries/cupti/buffers.h"

namespace margay::libraries::cupti {
namespace {

CopyStart startOfCopy(Kind kind, const TracedWork& work, Interval time) {
  return {kind,       directionOf(work), work.source.memory, work.target.memory,
          work.async, work.bytes,        time.start,         time.end};
}

}  // namespace

Direction directionOf(const TracedWork& copy) {
  using enum Direction;
  // From and to the host, a device and an array.
  constexpr Direction kDirections[3][3] = {
      {HtoH, HtoD, HtoA}, {DtoH, DtoD, DtoA}, {AtoH, AtoD, AtoA}};
  const auto placeOf = [](const TracedWork::End& end) {
    return end.memory == TracedMemory::Array ? 2 : end.memory > TracedMemory::Pinned ? 1 : 0;
  };
  const Direction direction = kDirections[placeOf(copy.source)][placeOf(copy.target)];
  return direction == DtoD && copy.source.owner.device != copy.target.owner.device ? PtoP
                                                                                   : direction;
}

void recordKernel(Kind kind, const TracedWork& work, Interval time) {
  const KernelRecord record{.kind = kind,
                            .registers = static_cast<u16>(work.registers),
                            .start = time.start,
                            .end = time.end,
                            .completed = time.end,
                            .device = work.context.device,
                            .context = work.context.id,
                            .stream = work.stream,
                            .grid = work.grid,
                            .block = work.block,
                            .staticShared = work.staticShared,
                            .dynamicShared = work.dynamicShared,
                            .localPerThread = work.localBytes,
                            .correlation = work.correlation,
                            .name = work.name,
                            .launchType = work.cooperative,
                            .node = work.node,
                            .graph = work.graph,
                            .cluster = work.cluster};
  addRecord(&record);
}

void recordCopy(const TracedWork& work, Interval time) {
  CopyRecord record{startOfCopy(Kind::Copy, work, time), work.context.device, work.context.id,
                    work.stream, work.correlation};
  record.node = work.node;
  record.graph = work.graph;
  record.copies = 1;
  addRecord(&record);
}

void recordPeerCopy(const TracedWork& work, Interval time) {
  const TracedContext &source = work.source.owner, &target = work.target.owner;
  PeerCopyRecord record{startOfCopy(Kind::PeerCopy, work, time),
                        work.context.device,
                        work.context.id,
                        work.stream,
                        source.device,
                        source.id,
                        target.device,
                        target.id,
                        work.correlation};
  record.node = work.node;
  record.graph = work.graph;
  addRecord(&record);
}

void recordFill(const TracedWork& work, Interval time) {
  const FillRecord record{.kind = Kind::Fill,
                          .value = work.value,
                          .bytes = work.bytes,
                          .start = time.start,
                          .end = time.end,
                          .device = work.context.device,
                          .context = work.context.id,
                          .stream = work.stream,
                          .correlation = work.correlation,
                          .async = work.async,
                          .target = static_cast<u16>(work.target.memory),
                          .node = work.node,
                          .graph = work.graph};
  addRecord(&record);
}

}  // namespace margay::libraries::cupti
