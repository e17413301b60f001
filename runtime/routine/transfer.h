// The routine that copies or fills a box.
#pragma once

#include <array>
#include <optional>

#include "runtime/routine/routine.h"

namespace margay::runtime {

/// CUDA checks a copy's boxes at the call, so it keeps the addresses that it found there. It reads
/// pageable memory only when it runs.
class Transfer final : public Routine {
 public:
  /// What kind of memory one of the boxes is in.
  struct End {
    std::optional<MemoryKind> kind;  ///< Nothing for pageable memory.
    const Memory* home = nullptr;
    bool synchronous = false;  ///< Its allocation has CU_POINTER_ATTRIBUTE_SYNC_MEMOPS.

    bool isOnHost() const { return kind != MemoryKind::Device && kind != MemoryKind::Managed; }
  };

  // They throw Error if the work is empty, and unless each box is pageable or in one allocation.
  Transfer(const Memory& memory, const CopyWork& work);
  Transfer(const Memory& memory, const FillWork& work);

  const End& source() const { return source_; }
  const End& target() const { return target_; }
  /// Takes a private copy of the source, which the program may then change.
  void stageSource();

  const char* name() const override { return pattern_ ? "fill" : "copy"; }
  u64 prepare(const Resolver& memory) override;
  void run(u64 piece) const override;
  bool isBrief() const override;

 private:
  std::array<Operand, 2> operands_;  ///< The source and the target.
  End source_, target_;
  u64 bytes_;
  std::optional<u32> pattern_;  ///< Four bytes of a fill, from a multiple of its element's size.
};

/// The starter that does a CopyWork or a FillWork once. It throws as Transfer does.
template <class Kind>
Starter transferStarter(Device& device, const Kind& work, int priority) {
  return routineStarter(device, Transfer(device.memory(), work), priority);
}

}  // namespace margay::runtime
