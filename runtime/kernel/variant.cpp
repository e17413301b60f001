#include "runtime/kernel/variant.h"

#include <fmt/core.h>

#include "emulator/base/symbol_name.h"
#include "emulator/storage/archive.h"
#include "jit/stored_code.h"
#include "runtime/base/status.h"
#include "runtime/kernel/perf_map.h"
#include "runtime/services/printf_buffer.h"

namespace margay::runtime {
namespace {

/// For one IR instruction.
constexpr std::chrono::nanoseconds kCompileTime{3000};

}  // namespace

std::optional<Digest> Variant::key() const {
  if (!source_->key) return std::nullopt;
  return digestOf(storage::toBytes(*source_->key, assumptions_));
}

KernelCode* Variant::findCached() {
  if (!source_->wasCached || sought_ || sought_.exchange(true)) return code();
  const std::lock_guard lock(mutex_);
  const KernelStatistics::Timer timer(source_->statistics, Activity::Compiling);
  const std::optional<std::string> stored =
      code_ ? std::nullopt : source_->toolchain.cache.find(key().value());
  if (!stored) return code();
  source_->statistics.noteCached();
  return &install(*stored);
}

KernelCode& Variant::compile() {
  findCached();
  const std::lock_guard lock(mutex_);
  if (code_) return *code_;
  const KernelStatistics::Timer timer(source_->statistics, Activity::Compiling);
  // Restored code is the same in every process, and holds none of the unpacked IR.
  const ir::Kernel kernel = source_->ir.unpack();
  const std::string stored = jit::store(jit::compile(kernel, assumptions_), kernel);
  if (const std::optional<Digest> name = key()) source_->toolchain.cache.add(*name, stored);
  return install(stored);
}

KernelCode& Variant::install(std::string_view stored) {
  jit::Compiled result =
      jit::restore(stored, source_->ir.outline(), source_->statistics.slowPaths());
  addToPerfMap(result.report.code, demangle(source_->ir.outline().name));
  source_->statistics.noteCompiled();
  specialisations_.emplace(*this, result.report.shapingWords);
  reliedOn_ = std::move(result.report.reliedOn);
  KernelCode& code = code_.emplace(std::move(result.executable));
  ready_.store(&code, std::memory_order_release);
  return code;
}

std::shared_ptr<Variant> Variant::specialised(jit::KnownWords known) const {
  jit::Assumptions assumptions = assumptions_;
  assumptions.known = std::move(known);
  auto variant = std::make_shared<Variant>(source_, std::move(assumptions));
  variant->compileInBackground();
  return variant;
}

KernelCode* Variant::tryToCompile() {
  try {
    return failed_ ? nullptr : &compile();
  } catch (const std::exception& error) {
    if (!failed_.exchange(true)) {
      report(fmt::format("interpreting {}, which could not be compiled: {}",
                         demangle(source_->ir.outline().name), error.what()));
    }
    return nullptr;
  }
}

Clock::duration Variant::expectedCompileTime() const {
  return kCompileTime * static_cast<s64>(source_->instructions);
}

void Variant::charge(Clock::duration time, u64 clusters) {
  const bool paid = Clock::duration(interpreted_ += time.count()) >= expectedCompileTime();
  const Clock::rep latest = time.count() / static_cast<s64>(clusters),
                   before = latestTime_.exchange(latest);
  // One long time may be that of decoding, or of waiting for a CPU.
  clusterTime_ = paid ? latest : std::min(latest, before);
  foresee({});
}

// The interpreter goes on while the JIT works, so the JIT starts before it has paid for itself.
void Variant::foresee(Clock::duration time) {
  if (2 * (Clock::duration(interpreted_) + time) < expectedCompileTime() || requested_ ||
      requested_.exchange(true)) {
    return;
  }
  compileInBackground();
}

void Variant::compileInBackground() {
  source_->toolchain.background.post([wanted = weak_from_this()] {
    if (const std::shared_ptr<Variant> variant = wanted.lock()) variant->tryToCompile();
  });
}

KernelCode* Variant::codeFor(u64 clusters, Clock::duration guess) {
  if (KernelCode* compiled = code()) return compiled;
  const Clock::duration time = clusterTime_ != 0 ? Clock::duration(clusterTime_) : guess;
  const u64 workers = source_->toolchain.options.threads,
            rounds = (clusters + workers - 1) / workers;
  if (static_cast<double>(rounds) * time >= expectedCompileTime()) {
    const PrintfBuffer::Hold hold;
    return tryToCompile();
  }
  foresee(time * static_cast<s64>(clusters));
  return nullptr;
}

}  // namespace margay::runtime
