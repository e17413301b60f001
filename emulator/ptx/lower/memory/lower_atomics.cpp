// atom and red, and the fences that order memory.
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/tensor_maps.h"

namespace margay::ptx {
namespace {

using ir::AtomicOp;
using ir::Op;
using enum ir::MemoryOrder;

constexpr TypeSet kHalves = {Type::F16, Type::F16x2, Type::BF16, Type::BF16x2};
constexpr TypeSet kBits = {Type::B32, Type::B64};
constexpr TypeSet kWords = {Type::U32, Type::S32, Type::U64, Type::S64};
constexpr u32 kMaxVectorBits = 128;

struct Operation {
  AtomicOp op;
  TypeSet types;
  TypeSet vectorTypes = {};
};

constexpr Choice<Operation> kOperations[] = {
    {"add",
     {AtomicOp::Add, kWords | kHalves | TypeSet{Type::F32, Type::F64},
      kHalves | TypeSet{Type::F32}}},
    {"min", {AtomicOp::Min, kWords, kHalves}},
    {"max", {AtomicOp::Max, kWords, kHalves}},
    {"and", {AtomicOp::And, kBits}},
    {"or", {AtomicOp::Or, kBits}},
    {"xor", {AtomicOp::Xor, kBits}},
    {"inc", {AtomicOp::Inc, {Type::U32}}},
    {"dec", {AtomicOp::Dec, {Type::U32}}},
    {"exch", {AtomicOp::Exchange, kBits | TypeSet{Type::B128}}},
    {"cas", {AtomicOp::Cas, kBits | TypeSet{Type::B16, Type::B128}}},
};

/// An atomic or a reduction.
class Update {
 public:
  Update(Context& context, bool returnsOld)
      : context_(context), returnsOld_(returnsOld), firstValue_(returnsOld ? 2 : 1) {
    const std::optional<ir::MemoryOrder> order =
        returnsOld ? takeOrder(context, {Relaxed, Acquire, Release, AcqRel})
                   : takeOrder(context, {Relaxed, Release});
    const Operation operation = context.require(kOperations, "an operation");
    const bool replaces = operation.op == AtomicOp::Exchange || operation.op == AtomicOp::Cas;
    if (replaces && !returnsOld) context.fail("a reduction cannot exchange");
    valueCount_ = operation.op == AtomicOp::Cas ? 2 : 1;
    lanes_ = takeLanes(context);
    type_ = context.takeType(lanes_ > 1 ? operation.vectorTypes : operation.types);
    if (lanes_ * bitsOf(type_) > kMaxVectorBits) context.fail("the vector is too wide");
    const bool multicast = context.opcode() == "multimem";
    if (kHalves.contains(type_) && !multicast) context.require("noftz");
    const bool keepsSubnormals = type_ == Type::F32 && context.take("noftz");
    const ir::Scope scope =
        takeScope(context).value_or(multicast ? ir::Scope::System : ir::Scope::Device);
    takeCachePolicy(context, firstValue_ + valueCount_);

    const Operand& target = context.operand(firstValue_ - 1);
    address_ = readAddress(context, target, takeSpace(context));
    if (address_.memory.space == ir::Space::Const || address_.memory.space == ir::Space::Local) {
      context.fail(target, "only global and shared memory can be updated atomically");
    }
    mods_ = {.type = irType(type_),
             .space = address_.memory.space,
             .ordering = {order.value_or(Relaxed), scope},
             .flags = keepsSubnormals ? ir::kNoFlush : u16{0},
             .aux = static_cast<u32>(operation.op)};
  }

  void emit() { type_ == Type::B128 ? emitWide() : emitElements(); }

 private:
  void emitWide() {
    std::vector<ir::Operand> srcs{address_.base, address_.offset};
    for (size_t value = 0; value < valueCount_; ++value) {
      for (const ir::Operand half : context_.halves(context_.operand(firstValue_ + value)))
        srcs.push_back(half);
    }
    const auto [low, high] = context_.halves(context_.operand(0));
    context_.builder().emit(Op::Atomic, mods_, {low, high}, std::move(srcs));
  }

  void emitElements() {
    std::vector<ir::Operand> values;
    for (u32 lane = 0; lane < lanes_; ++lane) {
      for (size_t value = 0; value < valueCount_; ++value)
        values.push_back(context_.read(element(firstValue_ + value, lane), type_));
    }
    const std::vector<ir::Operand> old = ir::recipes::updateElements(
        context_.builder(), mods_, address_, values, lanes_, returnsOld_);
    if (!returnsOld_ || context_.operand(0).kind == Operand::Kind::Sink) return;
    for (u32 lane = 0; lane < lanes_; ++lane) context_.write(element(0, lane), type_, old[lane]);
  }

  Operand element(size_t operand, u32 lane) {
    return context_.elements(context_.operand(operand), lanes_)[lane];
  }

  Context& context_;
  bool returnsOld_;
  size_t firstValue_;
  size_t valueCount_ = 1;
  u32 lanes_ = 1;
  Type type_ = Type::B32;
  Address address_;
  ir::Mods mods_;
};

void lowerAtomic(Context& context) { Update(context, true).emit(); }

void lowerReduction(Context& context) {
  if (context.take("async")) {
    if (!context.has("release")) return lowerAsyncReduction(context);
    context.take("mmio");
  }
  Update(context, false).emit();
}

/// Every proxy is the same memory here, so a proxy fence only keeps accesses in order.
bool lowerProxyFence(Context& context, ir::MemoryOrder order) {
  static constexpr Choice<ir::Proxy> kProxies[] = {{"alias", ir::Proxy::Alias},
                                                   {"async", ir::Proxy::Async},
                                                   {"async::generic", ir::Proxy::Async}};
  if (!context.take("proxy") && !context.has("alias")) return false;
  if (context.take("tensormap::generic")) {
    lowerTensorMapFence(context, order);
    return true;
  }
  const ir::Proxy proxy = context.require(kProxies, "a kind of proxy");
  const ir::Space space = memoryOf(context, takeSpace(context)).space;
  const ir::Scope scope = takeScope(context).value_or(ir::Scope::Block);
  context.builder().emit(Op::Fence, {.space = space, .ordering = {order, scope}, .proxy = proxy},
                         {}, {});
  return true;
}

void lowerFence(Context& context) {
  const ir::MemoryOrder order =
      takeOrder(context, {SeqCst, AcqRel, Acquire, Release}).value_or(AcqRel);
  context.takeAny({"mbarrier_init", "sync_restrict::shared::cta", "sync_restrict::shared::cluster",
                   "sync_restrict::shared::cluster::read", "sync_restrict::read"});
  if (lowerProxyFence(context, order)) return;
  const std::optional<ir::Scope> scope = takeScope(context);
  if (!scope) context.failMissing("a scope");
  context.builder().emit(Op::Fence, {.ordering = {order, *scope}}, {}, {});
}

void lowerMemoryBarrier(Context& context) {
  static constexpr Choice<ir::Scope> kLevels[] = {
      {"cta", ir::Scope::Block}, {"gl", ir::Scope::Device}, {"sys", ir::Scope::System}};
  if (lowerProxyFence(context, SeqCst)) return;
  context.builder().emit(Op::Fence, {.ordering = {SeqCst, context.require(kLevels, "a level")}}, {},
                         {});
}

constexpr Opcode kOpcodes[] = {
    {"atom", lowerAtomic},
    {"red", lowerReduction},
    {"fence", lowerFence},
    {"membar", lowerMemoryBarrier},
};

}  // namespace

std::span<const Opcode> atomicOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
