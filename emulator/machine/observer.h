// The events of running blocks: the half of runtime::Plugin that the emulator calls.
#pragma once

#include "emulator/machine/state.h"

namespace margay::machine {

/// A warp's guest registers.
class Registers {
 public:
  virtual u64 read(ir::RegId reg, u32 lane) const = 0;
  virtual void write(ir::RegId reg, u32 lane, u64 value) = 0;

 protected:
  ~Registers() = default;
};

struct MemoryAccess {
  const ir::Inst& inst;
  u32 lane;
  ir::Space space;  ///< Never Generic.
  u64 address;      ///< In that space.
  u32 size;
  Access access;
};

/// Workers call it concurrently, each about its own blocks. Any call may throw Fault.
class Observer {
 public:
  /// An observer that brings handlers of its own can do without `instruction` and `access`, and
  /// then leaves the interpreter its speed.
  explicit Observer(bool detailed = true) : detailed_(detailed) {}
  virtual ~Observer() = default;

  bool detailed() const { return detailed_; }

  /// Asked once for each step of a kernel that is decoded for it: the handler that is to run the
  /// step, which may be one of its own around the step's.
  virtual Handler handlerFor(const Step& step) { return step.handler; }

  virtual void blockStarts(const Block& /*block*/) {}
  virtual void blockEnds(const Block& /*block*/) {}
  /// These lanes are at a Mark, and so about to run a guest instruction.
  virtual void instruction(const Warp& /*warp*/, LaneMask /*lanes*/, ir::OriginId /*origin*/,
                           Registers& /*registers*/) {}
  /// A thread is about to touch memory; the address has not been checked yet.
  virtual void access(const Warp& /*warp*/, const MemoryAccess& /*access*/) {}
  /// These lanes have met at a collective op.
  virtual void lanesMeet(const Warp& /*warp*/, LaneMask /*lanes*/, const ir::Inst& /*inst*/) {}
  /// The op's lanes have reached a barrier of their block or their cluster.
  virtual void barrierReached(const WarpOp& /*op*/) {}
  virtual void barrierOpens(const Block& /*block*/, u32 /*barrier*/) {}
  virtual void clusterBarrierOpens(const Cluster& /*cluster*/) {}
  /// A runner is about to use a region of global memory for the first time.
  virtual void regionFound(const Region& /*region*/) {}
  /// A thread calls a service. An observer may give the answer in the device's place.
  virtual u64 call(Environment& device, ir::Service service, std::span<const u64> arguments,
                   Caller& caller) {
    return device.call(service, arguments, caller);
  }

 private:
  bool detailed_;
};

/// The observer that is to be told of every instruction and every lane's access, if there is one.
inline Observer* detailedObserver(const Launch& launch) {
  return launch.observer != nullptr && launch.observer->detailed() ? launch.observer : nullptr;
}

}  // namespace margay::machine
