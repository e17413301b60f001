// A kernel whose every guest instruction tells an observer of itself, exactly once.
#pragma once

#include "emulator/machine/observer.h"
#include "runtime/kernel/kernel.h"
#include "runtime/plugin/plugin.h"

namespace margay::runtime {

class MarkedKernel {
 public:
  explicit MarkedKernel(LoadedKernel& loaded);

  /// The guest instruction that starts at an IR instruction, or ir::kNone.
  static ir::OriginId started(const ir::Inst& inst) {
    return inst.op == ir::Op::Mark ? inst.origin : ir::kNone;
  }
  /// The first instruction that lanes entering a block will run; ir::kNone if that depends on them.
  ir::OriginId firstFrom(ir::BlockId block) const;
  u32 originCount() const { return static_cast<u32>(ir.origins.size()); }
  /// Those of the lanes at an instruction's mark whose guard holds.
  LaneMask enabledLanes(ir::OriginId origin, LaneMask lanes,
                        const machine::Registers& registers) const;

  /// Makes `ir`, which a tool may have added to, ready to run, with the tool's own handler for one
  /// op if it gives one.
  void decode(ir::Op op = ir::Op::Probe, machine::Handler handler = nullptr);

  ir::Kernel ir;
  CodeFormat format;
  /// The instructions in the order of their code. Inlining gives one several origins; here is the
  /// first.
  std::vector<ir::OriginId> sites;
  std::vector<u32> siteOf;  ///< By origin; ir::kNone for what is no reachable instruction.
  std::optional<KernelCode> code;

 private:
  void findSites();

  std::vector<ir::Operand> guards_;  ///< By origin.
};

/// A tool's own record of each kernel that is loaded. Any thread may call it.
template <class Record>
class KernelRecords {
 public:
  void add(const DeviceKernel& kernel, std::shared_ptr<Record> record) {
    const std::lock_guard lock(mutex_);
    records_[&kernel] = std::move(record);
  }
  std::shared_ptr<Record> of(const DeviceKernel& kernel) {
    const std::lock_guard lock(mutex_);
    return records_.at(&kernel);
  }

 private:
  std::mutex mutex_;
  std::map<const DeviceKernel*, std::shared_ptr<Record>> records_;
};

}  // namespace margay::runtime
