// Generated code holds no address, so it is copied as it is. The tables beside it hold some, and
// have functions of their own here. Each of those binds all of a structure's fields, so that it
// stops compiling when the structure gains one.
#include "jit/stored_code.h"

#include "emulator/storage/kernel_archive.h"
#include "emulator/storage/packed_kernel.h"
#include "jit/run/runner.h"

namespace margay::jit {
namespace {

using storage::PackedKernel;
using storage::Reader;
using storage::Writer;

struct RestoredKernel final : machine::Executable {
  std::unique_ptr<machine::Runner> makeRunner() const override {
    return jit::makeRunner(*kernel, native, slowPaths);
  }

  const ir::Kernel* kernel = nullptr;
  std::optional<PackedKernel> rewritten;
  NativeCode native{Geometry({}, Target::Avx2)};
  SlowPathCounts* slowPaths = nullptr;
};

/// A step is stored as its instruction and the rows of its registers, and bound again.
void transfer(Writer& writer, const machine::Step& step, const NativeCode& /*native*/) {
  writer(*step.inst);
  for (const machine::Row& row : std::span(step.rows, size_t{step.dstCount} + step.srcCount)) {
    if (row.baseMask != 0) writer(row.offset);
  }
}

void transfer(Reader& reader, machine::Step& step, NativeCode& native) {
  reader(native.insts.emplace_back());
  step = native.steps.bind(native.insts.back(),
                           [&](size_t, const ir::Operand&) { return reader.number(); });
}

/// A group of live slots is stored as its number.
using GroupNumbers = std::map<const LiveSlot*, size_t>;

void transferGroups(Writer& writer, const NativeCode& native) {
  GroupNumbers numbers;
  for (size_t i = 0; i < native.liveSlots.size(); ++i) numbers[native.liveSlots[i].data()] = i;
  for (const SuspendPoint& point : native.suspendPoints) {
    writer(point.live.size());
    for (const std::span<const LiveSlot> group : point.live) writer(numbers.at(group.data()));
  }
}

void transferGroups(Reader& reader, NativeCode& native) {
  for (SuspendPoint& point : native.suspendPoints) {
    point.live.resize(reader.number());
    for (std::span<const LiveSlot>& group : point.live)
      group = native.liveSlots.at(reader.number());
  }
}

void transferSize(Writer& writer, const auto& items) { writer(items.size()); }
void transferSize(Reader& reader, auto& items) { items.resize(reader.number()); }

/// All but the machine code.
void transferTables(auto& archive, auto& native) {
  auto& [geometry, code, start, leave, lapEnd, hasYieldPoints, data, contextRows, waitingMasks,
         frameRows, frameBytes, launchValues, caches, sites, suspendPoints, liveSlots, insts,
         steps] = native;
  visitFields<8>(geometry, archive);
  archive(start, leave, lapEnd, hasYieldPoints, contextRows, waitingMasks, frameRows, frameBytes,
          launchValues, caches, liveSlots);
  transferSize(archive, data);
  archive.bytes(data.data(), data.size());
  transferSize(archive, sites);
  for (auto& [step, operands, inFrame, flatResults, renewed] : sites) {
    transfer(archive, step, native);
    archive(operands, inFrame, flatResults, renewed);
  }
  transferSize(archive, suspendPoints);
  for (auto& [kind, ring, site, loop, skip, live] : suspendPoints)
    archive(kind, ring, site, loop, skip);
  transferGroups(archive, native);
}

/// A part of the machine code is stored as its place there.
void transferField(Writer& writer, std::span<const u8> part, const u8* code) {
  writer(part.data() - code, part.size());
}

void transferField(Reader& reader, std::span<const u8>& part, const u8* code) {
  const u8* start = code + reader.number();
  part = {start, reader.number()};
}

void transferField(auto& archive, auto& field, const u8* /*code*/) { archive(field); }

void transferReport(auto& archive, auto& report, const NativeCode& native) {
  const auto each = [&](auto&... fields) {
    (transferField(archive, fields, native.code.data()), ...);
  };
  visitFields<kFieldCount<Report>>(report, each);
}

}  // namespace

std::string store(const Compiled& compiled, const ir::Kernel& source) {
  Writer writer;
  writer(compiled.kernel != &source ? std::optional(PackedKernel::pack(*compiled.kernel))
                                    : std::nullopt);
  transferTables(writer, *compiled.native);
  writer(compiled.report.code.size());
  writer.bytes(compiled.report.code.data(), compiled.report.code.size());
  transferReport(writer, compiled.report, *compiled.native);
  return writer.take();
}

Compiled restore(std::string_view stored, const ir::Kernel& source, SlowPathCounts* slowPaths) {
  Reader reader(stored);
  auto restored = std::make_unique<RestoredKernel>();
  restored->slowPaths = slowPaths;
  std::optional<PackedKernel::Contents> rewritten;
  reader(rewritten);
  const ir::Kernel* kernel = restored->kernel =
      rewritten ? &restored->rewritten.emplace(std::move(*rewritten)).outline() : &source;
  NativeCode& native = restored->native;
  transferTables(reader, native);
  const size_t size = reader.number();
  native.code.install({reinterpret_cast<const u8*>(reader.take(size)), size});
  Report report;
  transferReport(reader, report, native);
  return {std::move(restored), std::move(report), kernel, &native};
}

}  // namespace margay::jit
