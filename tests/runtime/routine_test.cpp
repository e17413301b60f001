// A routine of the test's own: in streams, in graphs, over virtual memory, and under a plugin.
#include "runtime/routine/routine.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/calls/allocation.h"
#include "runtime/calls/launch.h"
#include "runtime/calls/transfer.h"
#include "runtime/graph/graphs.h"
#include "runtime/graph_exec/graph_exec.h"
#include "runtime/routine/values.h"
#include "tests/runtime/status_of.h"

namespace margay::runtime {
namespace {

using Use = Operand::Use;
using Words = std::vector<u32>;

constexpr u64 kCount = 64, kBytes = kCount * sizeof(u32);

/// Sets y to a * x, a word to a piece. If `indirect`, the address of x is at the one given.
class Scale final : public Routine {
 public:
  Scale(u32 a, DevicePtr x, DevicePtr y, bool indirect = false)
      : a_(a),
        indirect_(indirect),
        operands_{{{Use::Read, {x}, {kBytes}}, {Use::Write, {y}, {kBytes}}}} {}

  const char* name() const override { return "scale"; }
  u64 prepare(const Resolver& memory) override {
    if (indirect_) {
      Operand pointer{Use::Read, operands_[0].box, {sizeof(DevicePtr)}};
      memory.resolve({&pointer, 1});
      operands_[0].box.address = *reinterpret_cast<DevicePtr*>(pointer.host);
    }
    memory.resolve(operands_);
    return kCount;
  }
  void run(u64 piece) const override {
    if (a_ == 0) throw std::domain_error("the factor is 0");
    words(1)[piece] = a_ * words(0)[piece];
  }

 private:
  u32* words(size_t operand) const { return reinterpret_cast<u32*>(operands_.at(operand).host); }

  u32 a_;
  bool indirect_;
  std::array<Operand, 2> operands_;
};

Words multiples(u32 factor) {
  Words words(kCount);
  for (u32 index = 0; index < kCount; ++index) words[index] = factor * index;
  return words;
}

class Fixture {
 public:
  explicit Fixture(const Options& options, Plugin* plugin = loadPlugin())
      : system(options, nullptr, {}, plugin) {
    write(x, multiples(1));
  }

  DevicePtr allocate(MemoryKind kind = MemoryKind::Device) {
    return runtime::allocate(device, {kBytes, kind});
  }

  template <class T>
  void write(DevicePtr to, const std::vector<T>& values) {
    copy(stream, {{to}, {reinterpret_cast<u64>(values.data())}, {values.size() * sizeof(T)}},
         CallStyle::Synchronous);
  }

  Words read(DevicePtr from) {
    Words words(kCount);
    copy(stream, {{reinterpret_cast<u64>(words.data())}, {from}, {kBytes}}, CallStyle::Synchronous);
    return words;
  }

  template <class Calls>
  Graph& capture(Calls calls) {
    system.captures().begin(stream, CaptureMode::Global);
    calls();
    return system.graphs().graph(system.captures().end(stream));
  }

  System system;
  Device& device = system.device(0);
  const DeviceStream stream{device, Stream::create(false)};
  const DevicePtr x = allocate(), y = allocate();
};

class Routines : public testing::TestWithParam<Options>, public Fixture {
 protected:
  Routines() : Fixture(GetParam()) {}
};

TEST_P(Routines, RunInStreamOrder) {
  launchRoutine(stream, Scale(2, x, y));
  launchRoutine(stream, Scale(3, y, x));
  EXPECT_EQ(read(x), multiples(6));
}

TEST_P(Routines, FindTheirOperandsWhenTheyRun) {
  const DevicePtr flag = allocate(MemoryKind::Pinned), table = allocate(MemoryKind::Pinned);
  accessValues(stream, {{{ValueAccess::Kind::Equal, 4, flag, 1}}});
  launchRoutine(stream, Scale(5, table, y, true));
  *reinterpret_cast<DevicePtr*>(table) = x;
  std::atomic_ref(*reinterpret_cast<u32*>(flag)) = 1;
  EXPECT_EQ(read(y), multiples(5));
}

TEST_P(Routines, AreCapturedAndReplayed) {
  Graph& graph = capture([&] {
    launchRoutine(stream, Scale(2, x, y));
    copy(stream, {{x}, {y}, {kBytes}}, CallStyle::Asynchronous);
  });
  ASSERT_EQ(graph.nodes().size(), 2U);
  EXPECT_EQ(typeOf(graph.nodes().front()->params.work), NodeType::Kernel);
  EXPECT_NE(describe(graph, false).find("scale"), std::string::npos);
  EXPECT_EQ(read(x), multiples(1));
  GraphExec exec(device, graph, 0);
  for (int round = 0; round < 3; ++round) exec.launch(stream);
  EXPECT_EQ(read(x), multiples(8));
}

TEST_P(Routines, ValueWaitsAndWritesAreCaptured) {
  using enum ValueAccess::Kind;
  const DevicePtr flag = allocate(MemoryKind::Pinned);
  const std::atomic_ref go(*reinterpret_cast<u32*>(flag));
  Graph& graph = capture([&] {
    accessValues(stream, {{{AtLeast, 4, flag, 2}, {Write, 8, x, 0x7'0000'0009}}});
  });
  ASSERT_EQ(graph.nodes().size(), 1U);
  EXPECT_EQ(typeOf(graph.nodes().front()->params.work), NodeType::Values);
  go = ~0U;  // The comparison is cyclic, so this is less than 2.
  GraphExec(device, graph, 0).launch(stream);
  EXPECT_FALSE(device.query(stream.stream));
  go = 3;
  Words expected = multiples(1);
  expected[0] = 9;
  expected[1] = 7;
  EXPECT_EQ(read(x), expected);
}

TEST_P(Routines, SpanMappingsButNotGaps) {
  constexpr u64 kUnit = VirtualMemory::kGranularity;
  VirtualMemory& memory = system.virtualMemory();
  const DevicePtr base = memory.reserve(3 * kUnit, 0);
  for (const DevicePtr at : {base, base + kUnit})
    memory.map(at, kUnit,
               memory.add(std::make_shared<PhysicalMemory>(device.memory(), kUnit,
                                                           PhysicalMemory::Properties{})));
  memory.setAccess(base, 2 * kUnit, 0, Permission::ReadWrite);
  launchRoutine(stream, Scale(4, x, base + kUnit - kBytes / 2));
  EXPECT_EQ(read(base + kUnit - kBytes / 2), multiples(4));
  launchRoutine(stream, Scale(4, x, base + 2 * kUnit - kBytes / 2));
  EXPECT_EQ(statusOf([&] { device.synchronize(); }), Status::IllegalAddress);
  memory.unmap(base, 2 * kUnit);
}

TEST_P(Routines, LeaveTheHostsMemoryAlone) {
  Words pageable(kCount);
  launchRoutine(stream, Scale(2, x, reinterpret_cast<u64>(pageable.data())));
  EXPECT_EQ(statusOf([&] { device.synchronize(); }), Status::IllegalAddress);
  EXPECT_EQ(pageable, Words(kCount));
}

TEST_P(Routines, ThatThrowStopTheDevice) {
  const DevicePtr pinned = allocate(MemoryKind::Pinned);
  launchRoutine(stream, Scale(0, x, y));
  launchRoutine(stream, Scale(2, x, pinned));
  EXPECT_EQ(statusOf([&] { device.synchronize(); }), Status::LaunchFailure);
  EXPECT_EQ(reinterpret_cast<u32*>(pinned)[1], 0U);
}

INSTANTIATE_TEST_SUITE_P(Workers, Routines,
                         testing::Values(Options{.threads = 1}, Options{.threads = 4},
                                         Options{.seed = 7}));

class Recorder final : public Plugin {
 public:
  void routineUses(const char* name, std::span<const Operand> operands) override {
    for (const Operand& operand : operands)
      uses.push_back(fmt::format("{} {} {}", name, operand.writes() ? "writes" : "reads",
                                 operand.box.address));
  }
  std::shared_ptr<HappensBeforeNode> workQueued() override {
    return std::make_shared<HappensBeforeNode>();
  }
  void workReachesHost(HappensBeforeNode& /*work*/) override { ++synchronisations; }

  std::vector<std::string> uses;
  std::atomic<u32> synchronisations = 0;
};

TEST(RoutinePlugins, SeeOperandsAndNoSynchronisation) {
  Recorder recorder;
  Fixture watched({}, &recorder);
  recorder.uses.clear();
  recorder.synchronisations = 0;
  const Fixture other({}, nullptr);
  launchRoutine(other.stream, Scale(2, other.x, other.y));
  launchRoutine(watched.stream, Scale(2, watched.x, watched.y));
  for (const WorkRef& work : watched.device.timeline().pending()) Timeline::wait(work);
  EXPECT_EQ(recorder.uses, (std::vector{fmt::format("scale reads {}", watched.x),
                                        fmt::format("scale writes {}", watched.y)}));
  EXPECT_EQ(recorder.synchronisations, 0U);
  watched.device.synchronize();
  EXPECT_EQ(recorder.synchronisations, 1U);
}

/// Launches a kernel of that name, which branches on a word.
void branchOn(const Fixture& gpu, const std::string& name, DevicePtr word) {
  const std::string ptx =
      ".version 8.0\n.target sm_90\n.address_size 64\n.entry " + name + R"((.param .u64 word) {
    .reg .b64 %at; .reg .b32 %value; .reg .pred %set;
    ld.param.u64 %at, [word];
    ld.global.u32 %value, [%at];
    setp.ne.u32 %set, %value, 0;
    @%set st.global.u32 [%at], 0;
    ret; })";
  const auto binary = std::make_shared<Binary>(std::as_bytes(std::span(ptx)), name);
  const void* argument = &word;
  launch(gpu.stream, gpu.device.load(binary)->kernel(name), {}, &argument);
  gpu.device.synchronize();
}

// CMakeLists.txt runs this under `margay check` too, which must report the kernel `early`, the
// race and the overrun, and not the kernel `late`.
TEST(RoutineMistakes, GoUnnoticedWithoutAChecker) {
  Fixture gpu({.threads = 1});
  branchOn(gpu, "early", gpu.y);
  launchRoutine(gpu.stream, Scale(2, gpu.x, gpu.y));
  launchRoutine({gpu.device, Stream::create(false)}, Scale(2, gpu.x, gpu.y));
  gpu.device.synchronize();
  branchOn(gpu, "late", gpu.y + 2 * sizeof(u32));
  launchRoutine(gpu.stream, Scale(2, gpu.y + sizeof(u32), gpu.x));
  EXPECT_EQ(gpu.read(gpu.x)[0], 4U);
}

}  // namespace
}  // namespace margay::runtime
