// A kernel whose every guest instruction tells an observer of itself, exactly once.
#pragma once

#include "runtime/plugin/plugin.h"

#include "runtime/kernel/kernel.h"

namespace margay::runtime {

class MarkedKernel {
 public:
  /// Each mark writes its origin to this register.
  static constexpr std::string_view kPcName = "$pc";

  explicit MarkedKernel(LoadedKernel& loaded);

  /// The instruction that starts when Observer::instruction is given `announced`, or ir::kNone.
  ir::OriginId started(ir::OriginId announced) const {
    return announced - originCount() < originCount() ? announced - originCount() : ir::kNone;
  }
  /// The instruction that starts at an IR instruction, or ir::kNone.
  ir::OriginId started(const ir::Inst& inst) const { return started(inst.origin); }
  /// The first instruction that lanes entering a block will run; ir::kNone if that depends on them.
  ir::OriginId firstFrom(ir::BlockId block) const;
  u32 originCount() const { return static_cast<u32>(ir.origins.size()); }
  /// Announcements from this one on are free for a tool's own use.
  ir::OriginId firstFreeAnnouncement() const { return 2 * originCount(); }

  /// Makes `ir`, which a tool may have added to, ready to run.
  void decode();

  ir::Kernel ir;
  ir::Operand pc;
  CodeFormat format;
  /// The instructions in the order of their code. Inlining gives one several origins; here is the
  /// first.
  std::vector<ir::OriginId> sites;
  std::vector<u32> siteOf;  ///< By origin; ir::kNone for what is no reachable instruction.
  std::optional<KernelCode> code;

 private:
  void findSites();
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
