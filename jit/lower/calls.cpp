#include "jit/lower/calls.h"

namespace margay::jit {
namespace {

using ir::RegClass;

Pointer rowsOf(const Lowering& l, Rows rows) {
  return rows == Rows::InFrame ? x86::inFrame(l.native.frameRows)
                               : x86::inContext(l.native.contextRows);
}

u32 resultCount(const Node& node) {
  return node.kind == Node::Kind::Effect ? static_cast<u32>(node.bits) : 1;
}

/// Cold code passes each source in the form that it already has, which keeps it short.
class SourcePasser {
 public:
  SourcePasser(Lowering& lowering, CallSite& site, Pointer rows, u32 firstSpareRow)
      : l_(lowering), site_(site), rows_(rows), spare_(firstSpareRow) {}

  void pass(ValueId id, u32 row) {
    const Shape& shape = l_.shapes[id];
    if (l_.graph[id].cls == RegClass::Pred) {
      l_.b.store(4, rows_ + row, l_.values.bits(id));
      site_.operands.push_back({.form = ShortOperand::Form::Bits, .row = row});
      return;
    }
    if (!shape.isLinear() || !l_.values.hasBases(id) || !l_.values.inColdCode())
      return storeRow(l_, rows_ + row, l_.values.slices(id));
    ShortOperand operand{.wide = l_.values.sizeOf(id) == 8,
                         .row = row,
                         .bases = l_.values.baseCount(id),
                         .stride = shape.stride,
                         .signedTerm = shape.signedTerm,
                         .scale = shape.scale};
    if (shape.term != kNone) {
      operand.termRow = spare_++ * kRowBytes;
      pass(shape.term, operand.termRow);
    }
    for (u32 i = 0; i < operand.bases; ++i)
      l_.b.store(8, rows_ + (row + i * 8), l_.values.base(id, i));
    site_.operands.push_back(operand);
  }

  /// Leaves the sum to the runner, so that nothing need compute it for the cold path alone.
  void pass(const Indexing& address, u32 row) {
    const u32 termRow = spare_++ * kRowBytes;
    pass(address.index, termRow);
    l_.b.store(8, rows_ + row, l_.values.base(address.pointer));
    site_.operands.push_back({.wide = true,
                              .row = row,
                              .termRow = termRow,
                              .signedTerm = address.isSigned,
                              .scale = s64{1} << address.shift});
  }

 private:
  Lowering& l_;
  CallSite& site_;
  Pointer rows_;
  u32 spare_;
};

}  // namespace

void storeRow(Lowering& l, Pointer row, const Slices& slices) {
  const u32 bytes = l.geometry.vectorBytes();
  for (u32 s = 0; s < l.geometry.slices; ++s) {
    const Pointer first = row + s * (slices[s].isWide() ? 2 * bytes : bytes);
    l.b.storeVector(first, slices[s].low);
    if (slices[s].isWide()) l.b.storeVector(first + bytes, slices[s].high);
  }
}

/// Handlers and lane routines are AVX2 code, so they write a row in its vectors.
Slices loadRow(Lowering& l, Pointer row, bool wide) {
  const u32 bytes = l.geometry.vectorBytes();
  const Code load = l.b.hasMasks() ? Code::LoadHalves : Code::LoadVector;
  return l.eachSlice([&](u32 s) {
    const Pointer first = row + s * (wide ? 2 * bytes : bytes);
    const Reg low = l.b.loadVector(first, load);
    return Slice{low, wide ? l.b.loadVector(first + bytes, load) : kNone};
  });
}

u32 addSite(Lowering& l, ValueId id, Rows rows) {
  const Node& node = l.graph[id];
  const u32 results = resultCount(node),
            firstResult = node.kind == Node::Kind::Effect ? id + 1 : id;
  CallSite& site = l.native.sites.emplace_back();
  site.inFrame = rows == Rows::InFrame;
  ir::Inst& inst = l.native.insts.emplace_back(
      ir::Inst{.op = node.op, .mods = node.mods, .origin = node.origin});
  for (u32 i = 0; i < results; ++i) {
    inst.dsts.push_back(ir::Operand::reg(l.graph[firstResult + i].cls, 0));
    site.flatResults |= l.shapes[firstResult + i].isFlat();
  }
  SourcePasser passer(l, site, rowsOf(l, rows), results + static_cast<u32>(node.args.size()));
  const std::optional<Indexing> indexing = indexingOf(l.graph, l.shapes, node);
  for (ValueId arg : node.args) {
    const Node& source = l.graph[arg];
    const u32 row = (results + static_cast<u32>(inst.srcs.size())) * kRowBytes;
    if (indexing && inst.srcs.empty()) {
      passer.pass(*indexing, row);
    } else if (!source.isConstant()) {
      passer.pass(arg, row);
    }
    inst.srcs.push_back({source.cls, !source.isConstant(), source.bits});
  }
  site.step = l.native.steps.bind(
      inst, [](size_t operand, const ir::Operand&) { return operand * kRowBytes; });
  return static_cast<u32>(l.native.sites.size() - 1);
}

void suspend(Lowering& l, machine::Stop::Kind kind, u32 site, SuspendPoint::Ring ring) {
  l.restFloatMode();
  l.b.emit({.code = Code::Suspend,
            .imm = std::ssize(l.native.suspendPoints),
            .label = l.shapes.flow().firstWaiting(l.block)});
  l.native.suspendPoints.push_back(
      {.kind = kind, .ring = ring, .site = site, .loop = l.graph.kernel.loopOf[l.block]});
  l.values.forgetActive();
}

HandlerCall::HandlerCall(Lowering& lowering, ValueId id)
    : l_(lowering), id_(id), results_(resultCount(lowering.graph[id])) {
  if (mayWait()) l_.restFloatMode();
}

bool HandlerCall::mayWait() const {
  return ir::info(l_.graph[id_].op).kind >= ir::OpKind::Collective;
}

bool HandlerCall::wantsBases(u32 index) const {
  const ValueId id = resultId(index);
  const Node& node = l_.graph[id];
  const bool broadcasts = node.op == ir::Op::Load && !l_.wantsScalar[id] &&
                          ir::bitsOf(node.mods.type) == ir::bitsOf(node.cls);
  return l_.shapes[id].isFlat() && !isPredicate(index) && !broadcasts;
}

void HandlerCall::always() {
  call(mayWait() ? Rows::InFrame : Rows::InContext);
  finish();
}

Label HandlerCall::slowPath() {
  if (slowPath_ != kNone) return slowPath_;
  fork();  // The first check may skip even the later ones.
  return slowPath_ = l_.b.newLabel();
}

Label HandlerCall::fork() {
  if (join_ != kNone) return join_;
  fastPath_.emplace(l_.values, false);
  forked_ = true;
  return join_ = l_.b.newLabel();
}

void HandlerCall::endColdChecks() {
  if (slowPath_ == kNone) return;
  const Label passed = l_.b.newLabel();
  l_.b.jump(passed);
  endChecks();
  l_.b.mark(passed, true);
}

void HandlerCall::endChecks() {
  if (slowPath_ == kNone) return;
  const Values::Skippable cold(l_.values, true);
  l_.b.mark(slowPath_, true);
  call(mayWait() ? Rows::InFrame : Rows::InContext);
  for (HandlerCall* other : brought_) {
    other->forked_ = true;
    other->call(Rows::InContext);
  }
  l_.b.jump(join_);
}

void HandlerCall::call(Rows rows) {
  const u32 site = addSite(l_, id_, rows);
  l_.native.sites[site].caches = caches_;
  const Reg outcome = l_.b.newScalar();
  l_.b.emit({.code = Code::Call, .dst = rows == Rows::InFrame ? outcome : kNone, .imm = site});
  if (rows == Rows::InFrame) {
    const Label done = l_.b.newLabel();
    l_.b.branch(Condition::Disjoint, 4, outcome, outcome, done);
    suspend(l_, machine::Stop::Kind::Sync, site);
    l_.b.mark(done);
  }
  for (u32 i = 0; i < results_.size(); ++i) {
    if (isUsed(i)) fetchResult(i, rows);
  }
}

void HandlerCall::fetchResult(u32 index, Rows rows) {
  Builder& b = l_.b;
  const ValueId id = resultId(index);
  const u8 size = l_.values.sizeOf(id);
  Pointer row = rowsOf(l_, rows) + index * kRowBytes;
  if (!l_.shapes[id].isFlat()) {
    const Slices lanes = loadRow(l_, row, size == 8);
    if (!isPredicate(index)) return give(index, lanes);
    const Slices holds = l_.eachSlice([&](u32 s) {
      return Slice{whereNegative(b, 4, b.vectorImm(Code::vpslld, lanes[s].low, 31))};
    });
    return giveBits(index, bitsOf(b, holds, l_.geometry.slices));
  }
  if (rows == Rows::InFrame)
    row.index =
        b.scalarImm(Code::Mul, 4, b.scalar(Code::CountTrailingZeros, 4, x86::kActive), size);
  Bases bases{};
  for (u32 i = 0; i < l_.values.baseCount(id); ++i)
    bases[i] = b.load(size, row + i * l_.geometry.rowLanes * size);
  if (isPredicate(index)) return giveBits(index, b.scalar(Code::Sub, 4, b.constant(0), bases[0]));
  if (wantsBases(index)) return give(index, bases);
  for (u32 i = 0; i < l_.values.baseCount(id); ++i) bases[i] = b.broadcast(size, bases[i]);
  give(index, l_.flatSlices(id, bases));
}

void HandlerCall::give(u32 index, const Bases& bases) {
  assign(index, {bases.begin(), bases.begin() + l_.values.baseCount(resultId(index))});
}

void HandlerCall::give(u32 index, const Slices& slices) {
  const ValueId id = resultId(index);
  std::vector<Reg> regs;
  if (l_.shapes[id].isFlat()) {
    for (u32 i = 0; i < l_.values.baseCount(id); ++i)
      regs.push_back(slices[l_.geometry.firstSliceOf(i)].low);
  }
  for (u32 s = 0; s < l_.geometry.slices && !l_.shapes[id].isFlat(); ++s) {
    regs.push_back(slices[s].low);
    if (slices[s].isWide()) regs.push_back(slices[s].high);
  }
  assign(index, std::move(regs));
}

void HandlerCall::assign(u32 index, std::vector<Reg> regs) {
  std::vector<Reg>& result = results_[index];
  if (!forked_) {
    result = std::move(regs);
    return;
  }
  for (size_t i = 0; i < regs.size(); ++i) {
    if (i == result.size()) result.push_back(l_.b.newLike(regs[i]));
    l_.b.setSlice(static_cast<u32>(i * l_.geometry.slices / regs.size()));
    l_.b.move(result[i], regs[i]);
  }
  l_.b.setSlice(0);
}

void HandlerCall::finishThroughHandler() {
  call(Rows::InContext);
  finish();
}

void HandlerCall::finish() {
  fastPath_.reset();
  if (join_ != kNone) l_.b.mark(join_);
  for (u32 i = 0; i < results_.size(); ++i) {
    if (!isUsed(i)) continue;
    const ValueId id = resultId(i);
    const std::vector<Reg>& regs = results_[i];
    const bool wide = l_.values.sizeOf(id) == 8;
    if (isPredicate(i)) {
      l_.values.defineBits(id, regs[0]);
    } else if (wantsBases(i)) {
      Bases bases{};
      std::ranges::copy(regs, bases.begin());
      l_.values.defineBases(id, bases);
    } else if (l_.shapes[id].isFlat()) {
      l_.values.defineSlices(id, l_.flatSlices(id, regs));
    } else {
      l_.values.defineSlices(id, l_.eachSlice([&](size_t s) {
        return wide ? Slice{regs[2 * s], regs[2 * s + 1]} : Slice{regs[s]};
      }));
    }
  }
}

}  // namespace margay::jit
