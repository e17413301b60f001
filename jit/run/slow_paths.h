// Counts the calls that generated code makes of handlers.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/ir/program.h"

namespace margay::jit {

/// Any thread may call any member.
class SlowPathCounts {
 public:
  /// One runner's counts, which no other writes.
  class Sheet {
   public:
    explicit Sheet(std::mutex& mutex) : mutex_(mutex) {}
    void count(u32 site, const ir::Inst& inst);

   private:
    friend SlowPathCounts;

    std::mutex& mutex_;
    std::map<std::string, std::atomic<u64>> byOp_;
    std::vector<std::atomic<u64>*> bySite_;
  };

  /// It lasts as long as this does.
  Sheet& addSheet();
  /// By the op's mnemonic.
  std::map<std::string, u64> totals() const;

 private:
  mutable std::mutex mutex_;
  std::list<Sheet> sheets_;
};

}  // namespace margay::jit
