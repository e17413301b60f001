#include "runtime/routine/values.h"

#include <atomic>
#include <optional>
#include <utility>
#include <vector>

#include "emulator/machine/fault.h"
#include "runtime/device/deadline.h"
#include "runtime/routine/routine.h"
#include "runtime/stream/deadlock_watch.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

constexpr const char* kSubject = "a stream's wait for a value";

/// One access, with the word that it names. As a routine, it writes the word.
class Word final : public Routine {
 public:
  Word(const Memory& memory, const ValueAccess& access) : access_(access) {
    const auto region = memory.findRegion(access.address);
    const auto allocation = memory.findAllocation(access.address);
    if (!region || (allocation && allocation->kind == MemoryKind::Managed))
      throw Error(Status::InvalidValue);
    const u64 offset = access.address - region->base;
    require(access.address % access.bytes == 0 && region->size - offset >= access.bytes &&
            (region->writable || !writes()));
    operand_ = {Operand::Use::Write,
                {access.address},
                {access.bytes},
                region->host + offset,
                region->owner};
  }

  DevicePtr address() const { return access_.address; }
  bool writes() const { return access_.kind == ValueAccess::Kind::Write; }
  /// Registered memory may be shared with what Margay cannot see.
  bool mayBeShared() const { return operand_.owner == nullptr; }

  bool holds() const {
    // A narrow word is compared in the upper half, where its sign is.
    const u64 seen = isWide() ? as<u64>().load() : u64{as<u32>().load()} << 32;
    const u64 value = isWide() ? access_.value : access_.value << 32;
    switch (access_.kind) {
      case ValueAccess::Kind::AtLeast: return static_cast<s64>(seen - value) >= 0;
      case ValueAccess::Kind::Equal: return seen == value;
      case ValueAccess::Kind::And: return (seen & value) != 0;
      default: return ~(seen | value) >> (isWide() ? 0 : 32) != 0;
    }
  }

  const char* name() const override { return "fill"; }
  u64 prepare(const Resolver& memory) override {
    memory.resolve({&operand_, 1});
    return 1;
  }
  void run(u64 /*piece*/) const override {
    isWide() ? as<u64>().store(access_.value) : as<u32>().store(static_cast<u32>(access_.value));
  }
  bool isBrief() const override { return true; }

 private:
  bool isWide() const { return access_.bytes == sizeof(u64); }
  template <class T>
  std::atomic_ref<T> as() const {
    return std::atomic_ref(*reinterpret_cast<T*>(operand_.host));
  }

  ValueAccess access_;
  Operand operand_;
};

/// The accesses of a ValueWork, while they are made one after another.
class WordSequence {
 public:
  WordSequence(Device& device, const ValueWork& work) : device_(device) {
    for (const ValueAccess& access : work.accesses) {
      // Their order already makes earlier writes visible.
      if (access.kind != ValueAccess::Kind::Barrier) words_.emplace_back(device.memory(), access);
    }
  }

  /// Goes on as far as it can, and returns whether it has ended.
  bool poll() {
    // The first poll comes before there is a task, and the watch counts on one for each spinner.
    const bool hasTask = std::exchange(polled_, true);
    for (; next_ < words_.size(); ++next_) {
      Word& word = words_[next_];
      if (word.writes()) {
        startRoutine(device_, word);
      } else if (word.holds()) {
        if (Plugin* plugin = device_.plugin()) plugin->valueSeen(word.address());
      } else if (!isHopeless(word, hasTask)) {
        return false;
      }
      spinner_.reset();
      deadline_.reset();
    }
    return true;
  }

 private:
  bool isHopeless(const Word& word, bool hasTask) {
    const auto waiter = [&] { return machine::Waiter{.name = kSubject, .polled = word.address()}; };
    if (!deadline_) deadline_ = Deadline::of(device_, kSubject);
    if (deadline_ && deadline_->expired()) {
      deadline_->enforce(kSubject, {{waiter()}});
      return true;
    }
    if (word.mayBeShared() || !hasTask) return false;
    try {
      if (!spinner_) spinner_.emplace(waiter());
      spinner_->lap();
      return false;
    } catch (const machine::Fault& fault) {
      device_.system().stopHung(device_, fault.what());
      return true;
    }
  }

  Device& device_;
  std::vector<Word> words_;
  size_t next_ = 0;
  bool polled_ = false;
  // These are of the wait that it is at.
  std::shared_ptr<Deadline> deadline_;
  std::optional<Spinner> spinner_;
};

}  // namespace

Starter valueStarter(Device& device, const ValueWork& work) {
  const auto sequence = std::make_shared<WordSequence>(device, work);
  return pollStarter(device.workers(), device.stickyError().cancelled(),
                     [sequence] { return sequence->poll(); });
}

void accessValues(const DeviceStream& stream, const ValueWork& work) {
  Starter starter = valueStarter(stream.device, work);
  enqueue(stream, work, [&] { return std::move(starter); });
}

}  // namespace margay::runtime
