#include "tools/debug/agent/replay/history.h"

#include <algorithm>
#include <utility>

#include "emulator/machine/fault.h"

namespace margay::tools::debug {

void Journal::save(const machine::Region& region, DevicePtr address, u32 size) {
  owners_.insert(region.owner);
  const u64 first = address - region.base, end = std::min(first + size, region.size);
  Line* line = nullptr;
  for (u64 offset = first; offset < end; ++offset) {
    const u64 index = offset % kLineBytes;
    if (line == nullptr || index == 0) line = &lines_[region.host + (offset - index)];
    if ((line->saved >> index & 1) == 0) line->old[index] = region.host[offset];
    line->saved |= u64{1} << index;
  }
}

void Journal::undo() const {
  for (const auto& [host, line] : lines_) {
    for (u32 index = 0; index < kLineBytes; ++index) {
      if ((line.saved >> index & 1) != 0) host[index] = line.old[index];
    }
  }
}

/// Notes what a service writes.
class ServiceLog::Recorder final : public machine::Caller {
 public:
  Recorder(machine::Caller& caller, Call& call) : caller_(caller), call_(call) {}

  Dim3 threadId() const override { return caller_.threadId(); }
  Dim3 blockId() const override { return caller_.blockId(); }
  void read(DevicePtr address, std::span<std::byte> into) override { caller_.read(address, into); }
  void write(DevicePtr address, std::span<const std::byte> from) override {
    caller_.write(address, from);
    call_.writes.emplace_back(address, std::vector(from.begin(), from.end()));
  }

 private:
  machine::Caller& caller_;
  Call& call_;
};

void ServiceLog::regionFound(const machine::Region& region) {
  if (copying_ && region.writable && !copies_.contains(region.base) &&
      (copiedBytes_ += region.size) <= kMaxCopiedBytes) {
    copies_[region.base] = {region, {region.host, region.host + region.size}};
  }
}

u64 ServiceLog::call(machine::Environment& device, ir::Service service,
                     std::span<const u64> arguments, machine::Caller& caller) {
  const Dim3 block = caller.blockId(), thread = caller.threadId();
  Calls& calls = calls_[{block.x, block.y, block.z, thread.x, thread.y, thread.z}];
  if (std::exchange(calls.pass, pass_) != pass_) calls.done = 0;
  if (calls.done < calls.made.size()) {
    for (const auto& [address, bytes] : calls.made[calls.done].writes) caller.write(address, bytes);
  } else {
    Call call;
    Recorder recorder(caller, call);
    try {
      call.result = device.call(service, arguments, recorder);
    } catch (const machine::Fault& fault) {
      // Only an assertion has had an effect: it has printed its message.
      if (fault.kind() != machine::Fault::Kind::Assert) throw;
      call.fault = std::current_exception();
    }
    calls.made.push_back(std::move(call));
  }
  const Call& call = calls.made[calls.done++];
  if (call.fault) std::rethrow_exception(call.fault);
  return call.result;
}

void ServiceLog::forgetFuture() {
  for (auto& [thread, calls] : calls_) calls.made.resize(calls.pass == pass_ ? calls.done : 0);
}

void ServiceLog::copyRegions(bool on) {
  copying_ = on;
  copiedBytes_ = 0;
  copies_.clear();
}

bool ServiceLog::restoreRegions() {
  if (copiedBytes_ > kMaxCopiedBytes) return false;
  for (const auto& [base, copy] : copies_) std::ranges::copy(copy.second, copy.first.host);
  rewind();
  return true;
}

}  // namespace margay::tools::debug
