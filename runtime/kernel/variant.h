// A kernel for one shape of block, and perhaps for some parameters: its compiled code, and what it
// costs to do without that.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/kernel/kernel_code.h"
#include "runtime/kernel/lowering.h"
#include "runtime/kernel/specialisations.h"

namespace margay::runtime {

/// Any thread may call any member.
class Variant : public std::enable_shared_from_this<Variant> {
 public:
  Variant(std::shared_ptr<const KernelSource> source, jit::Assumptions assumptions)
      : source_(std::move(source)), assumptions_(std::move(assumptions)) {}

  /// What a launch must have. Once it is compiled, that is only what the code depends on.
  const jit::KnownWords& known() const {
    return code() != nullptr ? reliedOn_ : assumptions_.known;
  }
  /// Another that knows these words, which is compiled in the background.
  std::shared_ptr<Variant> specialised(jit::KnownWords known) const;
  /// It must have been compiled.
  Specialisations& specialisations() { return *specialisations_; }

  /// Null until it has been compiled.
  KernelCode* code() const { return ready_.load(std::memory_order_acquire); }
  /// Takes the code from the disk cache, if that has it. Only the first call looks.
  KernelCode* findCached();
  /// Compiles it, or waits for the thread that is doing so. Throws what the JIT does.
  KernelCode& compile();
  Clock::duration expectedCompileTime() const;

  /// Counts the time that some clusters took on the interpreter.
  void charge(Clock::duration time, u64 clusters);
  /// Tells it of interpreting that has yet to be charged, which may have it compiled in the
  /// background.
  void foresee(Clock::duration time);
  /// The compiled code, if that is ready, or if it is quicker to wait for it than to interpret so
  /// many clusters. Otherwise null. `guess` is the time of one, until some have been charged.
  KernelCode* codeFor(u64 clusters, Clock::duration guess = {});

 private:
  void compileInBackground();
  /// For when the interpreter can run the kernel instead.
  KernelCode* tryToCompile();
  std::optional<Digest> key() const;
  KernelCode& install(std::string_view stored);

  const std::shared_ptr<const KernelSource> source_;
  const jit::Assumptions assumptions_;
  std::mutex mutex_;  ///< Held while it is compiled.
  std::optional<KernelCode> code_;
  jit::KnownWords reliedOn_;
  std::optional<Specialisations> specialisations_;
  std::atomic<KernelCode*> ready_ = nullptr;
  std::atomic<bool> sought_ = false, requested_ = false, failed_ = false;
  std::atomic<Clock::rep> interpreted_ = 0;
  /// For one cluster: the last that was measured, and what is believed.
  std::atomic<Clock::rep> latestTime_ = 0, clusterTime_ = 0;
};

}  // namespace margay::runtime
