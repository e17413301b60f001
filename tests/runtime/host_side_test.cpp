// The parts of the runtime that need no kernel: options, memory, printf's formats and stream order.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/calls/transfer.h"
#include "runtime/device/system.h"
#include "runtime/services/printf_format.h"
#include "tests/runtime/status_of.h"

namespace margay::runtime {
namespace {

constexpr u64 kMib = 1 << 20;

u64 addressOf(const void* pointer) { return reinterpret_cast<u64>(pointer); }

Options parsed(std::string_view flag, std::string_view value) {
  Options options;
  std::ranges::find(settings(), flag, &Setting::flag)->parse(value, options);
  return options;
}

TEST(Options, TakeGoodValuesAndRefuseBadOnes) {
  EXPECT_EQ(parsed("--engine", "interp").engine, Engine::Interp);
  EXPECT_EQ(parsed("--arch", "sm_75").architecture, 75U);
  EXPECT_EQ(parsed("--threads", "3").threads, 3U);
  for (const char* count : {"0", "-1", "2x", "1025", "99999999999"}) {
    EXPECT_THROW(parsed("--threads", count), OptionError) << count;
  }
  EXPECT_THROW(parsed("--arch", "sm_91"), OptionError);
}

TEST(RangeAllocator, AlignsAndMerges) {
  RangeAllocator ranges;
  ranges.give(16, 240);
  EXPECT_EQ(ranges.take(64, 64), 64U);
  EXPECT_EQ(ranges.take(48), 16U);
  EXPECT_EQ(ranges.take(129), std::nullopt);
  ranges.give(16, 48);
  ranges.give(64, 64);
  EXPECT_TRUE(ranges.takeWhole(16, 240));
}

TEST(Memory, AChunkIsARegionUntilItsLastAllocationGoes) {
  AddressSpace space(16 * kMib);
  MemoryBudget budget(space, 16 * kMib);
  Memory memory(space, budget);
  const DevicePtr first = memory.allocate({100}).base;
  const DevicePtr second = memory.allocate({100}).base;
  EXPECT_EQ(second - first, Memory::kAlignment);
  EXPECT_FALSE(memory.findAllocation(first + 100));
  EXPECT_TRUE(memory.release(first));
  EXPECT_FALSE(memory.release(first));
  EXPECT_TRUE(memory.findRegion(first));
  EXPECT_TRUE(memory.release(second));
  EXPECT_FALSE(memory.findRegion(first));
  EXPECT_EQ(memory.freeBytes(), 16 * kMib);
}

TEST(Memory, ExhaustionIsRecoverable) {
  AddressSpace space(16 * kMib);
  MemoryBudget budget(space, 16 * kMib);
  Memory memory(space, budget);
  const DevicePtr most = memory.allocate({15 * kMib}).base;
  EXPECT_EQ(statusOf([&] { memory.allocate({1}); }), Status::MemoryAllocation);
  EXPECT_EQ(statusOf([&] { memory.allocate({~u64{0}}); }), Status::MemoryAllocation);
  memory.release(most);
  EXPECT_EQ(memory.allocate({1}).size, 1U);
}

TEST(Memory, RegistersBytesAndMapsTheirPages) {
  AddressSpace space(16 * kMib);
  MemoryBudget budget(space, 16 * kMib);
  Memory memory(space, budget);
  alignas(4096) std::array<char, 8192> host{};
  memory.registerHost(&host[8], 16, 0, true);
  EXPECT_TRUE(memory.findAllocation(addressOf(&host[23])));
  EXPECT_FALSE(memory.findAllocation(addressOf(&host[24])));
  EXPECT_TRUE(memory.findRegion(addressOf(&host[4095])));
  EXPECT_FALSE(memory.findRegion(addressOf(&host[4096])));
  EXPECT_EQ(statusOf([&] { memory.registerHost(host.data(), 9, 0, true); }),
            Status::HostMemoryAlreadyRegistered);
  EXPECT_EQ(statusOf([&] { memory.registerHost(reinterpret_cast<void*>(64), 8, 0, true); }),
            Status::InvalidValue);
}

TEST(Heap, RunsOutAndRefusesABadFree) {
  AddressSpace space(16 * kMib);
  MemoryBudget budget(space, 16 * kMib);
  Memory memory(space, budget);
  Heap heap(memory);
  heap.setCapacity(64);
  const DevicePtr block = heap.allocate(60);
  EXPECT_EQ(heap.allocate(1), 0U);
  EXPECT_EQ(statusOf([&] { heap.setCapacity(128); }), Status::InvalidValue);
  EXPECT_FALSE(heap.release(block + 16));
  EXPECT_TRUE(heap.release(block));
  EXPECT_EQ(heap.allocate(64), block);
}

struct HostCaller : machine::Caller {
  Dim3 threadId() const override { return {}; }
  Dim3 blockId() const override { return {}; }
  void read(DevicePtr address, std::span<std::byte> into) override {
    std::memcpy(into.data(), reinterpret_cast<const void*>(address), into.size());
  }
  void write(DevicePtr, std::span<const std::byte>) override { FAIL() << "printf only reads"; }
};

template <class Arguments>
std::string print(const std::string& format, const Arguments& arguments) {
  HostCaller caller;
  return formatPrintf(caller, addressOf(format.c_str()), addressOf(&arguments)).text;
}

TEST(Printf, AlignsEachArgument) {
  const struct {
    int letter = 'x';
    double real = 1.5;
    int width = -4, small = 257;
    const char *text = "margay", *nothing = nullptr;
    s64 wide = -1;
  } arguments;
  EXPECT_EQ(print("%c %+.2f [%*hhd] %.3s %s %lx 100%%", arguments),
            "x +1.50 [1   ] mar (null) ffffffffffffffff 100%");
}

TEST(Printf, DistrustsItsFormat) {
  std::array<int, 40> ones{};
  ones.fill(1);
  EXPECT_EQ(print("%n %1$d %", ones), "%n %1$d %");
  EXPECT_EQ(print("%99999999999999d", ones).size(), size_t{kMaxPrintfWidth});
  std::string format;
  for (u32 i = 0; i <= kMaxPrintfArguments; ++i) format += "%d";
  EXPECT_EQ(print(format, ones), std::string(kMaxPrintfArguments, '1') + "%d");
}

/// Holds an idle stream until the result is destroyed.
std::unique_ptr<Completion> hold(Timeline& timeline, const Stream& stream) {
  auto held = std::make_unique<Completion>();
  timeline.submit(stream, [into = held.get()](Completion done) { *into = std::move(done); });
  return held;
}

TEST(Timeline, TheLegacyStreamAndBlockingStreamsWaitForEachOther) {
  Timeline timeline;
  auto held = hold(timeline, Stream::create(true));
  EXPECT_TRUE(timeline.submit(Stream::create(true), {})->finished());
  const WorkRef legacy = timeline.submit(Stream{}, {});
  const WorkRef blocking = timeline.submit(Stream::create(true), {});
  const WorkRef waiter = timeline.submit(Stream::create(false), {}, blocking);
  EXPECT_TRUE(timeline.submit(Stream::create(false), {})->finished());
  EXPECT_FALSE(legacy->finished() || blocking->finished() || waiter->finished());
  held.reset();
  EXPECT_TRUE(legacy->finished() && blocking->finished() && waiter->finished());
  EXPECT_TRUE(timeline.pending().empty());
}

TEST(Transfer, PageableMemoryIsReadAtTheCall) {
  System system({.threads = 2});
  Device& device = system.device(0);
  std::vector<u32> sent(2 * kMib), received(sent.size());
  std::iota(sent.begin(), sent.end(), 0);
  const std::vector<u32> expected = sent;
  const ByteExtent extent{sent.size() * sizeof(u32)};
  const Pitched buffer{device.memory().allocate({extent.width}).base};
  auto held = hold(device.timeline(), {});
  copy({device, {}}, {buffer, {addressOf(sent.data())}, extent}, CallStyle::Asynchronous);
  sent.assign(sent.size(), 0);
  held.reset();
  copy({device, {}}, {{addressOf(received.data())}, buffer, extent}, CallStyle::Asynchronous);
  EXPECT_TRUE(received == expected);
}

TEST(Transfer, RefusesBoxesThatOverflow) {
  System system({.threads = 1});
  Device& device = system.device(0);
  const DevicePtr base = device.memory().allocate({100}).base;
  const auto filling = [&](u64 pitch, ByteExtent extent) {
    return statusOf([&] {
      fill({device, {}}, {{base, pitch}, 0, 1, extent}, CallStyle::Synchronous);
    });
  };
  EXPECT_EQ(filling(30, {10, 4}), Status::Success);
  EXPECT_EQ(filling(30, {11, 4}), Status::InvalidValue);
  EXPECT_EQ(filling(u64{1} << 63, {1, 3}), Status::InvalidValue);
}

}  // namespace
}  // namespace margay::runtime
