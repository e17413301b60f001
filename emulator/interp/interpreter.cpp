#include "emulator/interp/interpreter.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "emulator/interp/decoded_kernel.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/schedule/convergence.h"
#include "emulator/machine/schedule/scheduler.h"

namespace margay::interp {
namespace {

using machine::Step;
using machine::Stop;
using machine::Strand;
using machine::Warp;

struct Decoded final : machine::Executable, DecodedKernel {
  using DecodedKernel::DecodedKernel;
  std::unique_ptr<machine::Runner> makeRunner() const override;
};

/// Where the lanes of a strand are. Those at the earliest block run; the others wait for them.
struct Position {
  struct Waiting {
    ir::BlockId block;
    LaneMask lanes;
  };

  void defer(ir::BlockId target, LaneMask lanes) {
    if (lanes == 0) return;
    const auto place = std::ranges::lower_bound(waiting, target, std::greater<>{}, &Waiting::block);
    if (place != waiting.end() && place->block == target) {
      place->lanes |= lanes;
    } else {
      waiting.insert(place, {target, lanes});
    }
  }

  /// Makes the earliest waiting lanes the active ones.
  void advance(const Decoded& code) {
    block = &code.block(waiting.back().block);
    active = waiting.back().lanes;
    step = block->begin;
    waiting.pop_back();
  }

  const DecodedBlock* block = nullptr;
  const Step* step = nullptr;
  LaneMask active = 0;
  std::vector<Waiting> waiting;  ///< The earliest last.
};

class GuestRegisters final : public machine::Registers {
 public:
  GuestRegisters(const Decoded& code, std::byte* rows) : code_(code), rows_(rows) {}

  u64 read(ir::RegId reg, u32 lane) const override {
    u64 value = 0;
    const std::span<std::byte> bytes = find(reg, lane);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }
  void write(ir::RegId reg, u32 lane, u64 value) override {
    const std::span<std::byte> bytes = find(reg, lane);
    std::memcpy(bytes.data(), &value, bytes.size());
  }

 private:
  std::span<std::byte> find(ir::RegId reg, u32 lane) const {
    const size_t size = machine::rowBytes(code_.kernel().whole().registers.at(reg).cls) / kWarpSize;
    return {rows_ + code_.file().offsets[reg] + lane % kWarpSize * size, size};
  }

  const Decoded& code_;
  std::byte* rows_;
};

class Interpreter final : public machine::Scheduler {
 public:
  explicit Interpreter(const Decoded& code) : Scheduler(code.kernel()), code_(code) {}

  void bind(const machine::Launch& launch, machine::Parking& parking, u32 slot) override {
    Scheduler::bind(launch, parking, slot);
    registers_.reserve(cluster_.blocks.size() * cluster_.blocks[0].warps.size() *
                       code_.file().bytes);
    spare_.clear();
    for (Position& position : positions_) spare_.push_back(&position);
  }

  size_t heldBytes() const override { return Scheduler::heldBytes() + registers_.size(); }

 private:
  static Position& positionOf(const Strand& strand) {
    return *static_cast<Position*>(strand.frame);
  }

  Position& givePosition(Strand& strand) {
    if (spare_.empty()) spare_.push_back(&positions_.emplace_back());
    strand.frame = spare_.back();
    spare_.pop_back();
    positionOf(strand).waiting.clear();
    return positionOf(strand);
  }

  void start(Warp& warp, Strand& strand) override {
    const size_t number = warp.block->rank * warp.block->warps.size() + warp.index;
    strand.registers = registers_.data() + number * code_.file().bytes;
    for (const auto [offset, bytes] : code_.file().zeroed)
      std::memset(strand.registers + offset, 0, bytes);
    Position& position = givePosition(strand);
    position.defer(0, strand.lanes);
    position.advance(code_);
  }

  void split(Strand& strand, Strand& rest) override {
    rest.registers = strand.registers;
    Position& position = givePosition(rest);
    position.waiting.swap(positionOf(strand).waiting);
    position.advance(code_);
  }

  void divide(Strand& strand, Strand& rest) override {
    Position& position = givePosition(rest) = positionOf(strand);
    position.active = rest.lanes;
    positionOf(strand).active = strand.lanes;
  }

  bool merge(Strand& into, Strand& from) override {
    positionOf(into).active |= from.lanes;
    return true;
  }

  void retire(Warp& /*warp*/, Strand& strand) override { spare_.push_back(&positionOf(strand)); }
  void refillBudget() override { budget_ = fullBudget(); }

  Stop resume(Warp& warp, Strand& strand) override {
    return machine::detailedObserver(*cluster_.launch) != nullptr ? execute<true>(warp, strand)
                                                                  : execute<false>(warp, strand);
  }

  template <bool observed>
  Stop execute(Warp& warp, const Strand& strand) {
    Position& at = positionOf(strand);
    LaneMask lanes = strand.lanes;
    const LaneMask elsewhere = warp.live & ~lanes;
    while (true) {
      const DecodedBlock& block = *at.block;
      const LaneMask active = at.active;
      for (const Step* step = at.step; step != block.end; ++step) {
        if (observed && step->inst->op == ir::Op::Mark) {
          GuestRegisters registers(code_, strand.registers);
          cluster_.launch->observer->instruction(warp, active, step->inst->origin, registers);
        }
        const machine::WarpOp op(*step, warp, strand.registers, active);
        if (step->kind >= ir::OpKind::Collective) {
          if (machine::mustStop(op, lanes, lanes | elsewhere)) {
            at.step = step + 1;
            return {Stop::Kind::Sync, lanes, active, step};
          }
          if (observed && step->kind == ir::OpKind::Collective)
            cluster_.launch->observer->lanesMeet(warp, active, *step->inst);
        }
        step->handler(op);
      }

      const ir::Terminator& end = *block.terminator;
      if (end.kind == ir::Terminator::Kind::Exit) {
        lanes &= ~active;
        if (lanes == 0) return {};
      } else if (end.kind == ir::Terminator::Kind::Branch) {
        const LaneMask taken =
            active &
            machine::trueLanes(reinterpret_cast<const u32*>(strand.registers + block.condition));
        at.defer(end.targets[0], taken);
        at.defer(end.targets[1], active & ~taken);
      } else {
        at.defer(end.targets[0], active);
      }
      at.advance(code_);
      if (block.loop == nullptr) continue;
      if (block.loop->polling == ir::Polling::No) {
        if (--budget_.loops < 0)
          return {Stop::Kind::Yield, lanes, active, nullptr,
                  code_.kernel().loopOf[block.loop->latch]};
      } else if ((budget_.polls -= machine::Budget::cost(block.loop->polling)) < 0) {
        return {Stop::Kind::Poll, lanes, active, nullptr, code_.kernel().loopOf[block.loop->latch]};
      }
    }
  }

  const Decoded& code_;
  machine::Pages registers_;
  machine::Budget budget_;
  std::deque<Position> positions_;
  std::vector<Position*> spare_;
};

std::unique_ptr<machine::Runner> Decoded::makeRunner() const {
  return std::make_unique<Interpreter>(*this);
}

}  // namespace

std::unique_ptr<machine::Executable> decode(const ir::Kernel& kernel, DeadRegisters dead,
                                            machine::Observer* observer) {
  return std::make_unique<Decoded>(kernel, layOutRegisters(kernel, dead), observer);
}

std::unique_ptr<machine::Executable> decode(const storage::PackedKernel& kernel, RegisterFile file,
                                            AroundDecoding around) {
  return std::make_unique<Decoded>(kernel, std::move(file), std::move(around));
}

}  // namespace margay::interp
