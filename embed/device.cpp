// Devices and their memory.
#include <fmt/core.h>

#include "embed/state.h"
#include "runtime/calls/allocation.h"
#include "runtime/calls/transfer.h"

namespace margay::api {
namespace {

using runtime::CallStyle;
using runtime::Status;

runtime::Options parseOptions(const std::vector<std::string>& words) {
  runtime::Options options = runtime::Options::fromEnvironment();
  const auto settings = runtime::settings();
  for (const std::string_view word : words) {
    const size_t equals = word.find('=');
    const auto setting =
        std::ranges::find(settings, word.substr(0, equals), &runtime::Setting::flag);
    if (setting == settings.end())
      throw runtime::OptionError(fmt::format("unknown option '{}'", word));
    if (equals == word.npos && setting->valueName != nullptr)
      throw runtime::OptionError(
          fmt::format("{0} needs a value: {0}={1}", word, setting->valueName));
    setting->parse(equals != word.npos ? word.substr(equals + 1) : "1", options);
  }
  return options;
}

runtime::Pitched onHost(const void* pointer) { return {reinterpret_cast<u64>(pointer)}; }

runtime::Pitched within(const Memory::State& memory, size_t bytes, size_t offset) {
  if (offset > memory.bytes || bytes > memory.bytes - offset) {
    fail(Status::InvalidValue, fmt::format("{} bytes at offset {} do not fit in memory of {} bytes",
                                           bytes, offset, memory.bytes));
  }
  return {memory.address + offset, 0, 0, runtime::Side::Device};
}

void copy(runtime::Device& device, const runtime::Pitched& to, const runtime::Pitched& from,
          size_t bytes) {
  guarded("copy memory", [&] {
    runtime::copy({device, {}}, {to, from, {bytes}}, CallStyle::Synchronous);
    device.synchronize();
  });
}

}  // namespace

Device::Device(const std::vector<std::string>& options)
    : state_(guarded("make a device",
                     [&] { return std::make_shared<State>(parseOptions(options)); })) {}

Memory Device::allocateBytes(size_t count, size_t size) const {
  return guarded(fmt::format("allocate {} elements of {} bytes", count, size), [&] {
    runtime::Device& device = state_->device();
    const u64 bytes = runtime::checkedProduct(count, size);
    const DevicePtr address = runtime::allocate(device, {.size = std::max<u64>(bytes, 1)});
    const std::shared_ptr<const void> storage(
        nullptr, [&device, address](const void*) { device.memory().release(address); });
    runtime::fill({device, {}}, {{address}, 0, 1, {bytes}}, CallStyle::Synchronous);
    device.synchronize();
    return Memory(std::make_shared<Memory::State>(Memory::State{state_, address, bytes, storage}));
  });
}

std::uint64_t Memory::address() const { return state_->address; }
size_t Memory::bytes() const { return state_->bytes; }

void Memory::read(void* into, size_t bytes, size_t offset) const {
  copy(state_->owner->device(), onHost(into), within(*state_, bytes, offset), bytes);
}

void Memory::write(const void* from, size_t bytes, size_t offset) const {
  copy(state_->owner->device(), within(*state_, bytes, offset), onHost(from), bytes);
}

}  // namespace margay::api
