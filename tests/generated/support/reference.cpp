// Runs generated kernels on the host:  reference KERNELS.so [--words] < LAUNCHES
//
// It ends with a message if a kernel breaks the rules of collectives, which is the generator's
// fault.
#include <dlfcn.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <string>

#include "host_threads.h"
#include "launches.h"

Dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

enum class State { Ready, AtCollective, AtBarrier, Exited };

struct Thread {
  ucontext_t context;
  State state;
  Collective operation;
  u32 mask;
  u64 value;
  Exchange met;
  alignas(16) char stack[1 << 16];
};

struct Call {
  void (*kernel)(const u8*, u8*, Parameters);
  const u8* in;
  u8* out;
  Parameters parameters;
};

Thread threads[1024];
u32 running, barrierVotes;
ucontext_t scheduler;
Call call;

[[noreturn]] void fail(const char* message) {
  std::fprintf(stderr, "reference: %s\n", message);
  std::exit(1);
}

void waitIn(State state) {
  threads[running].state = state;
  swapcontext(&threads[running].context, &scheduler);
}

void runThread() {
  call.kernel(call.in, call.out, call.parameters);
  waitIn(State::Exited);
}

void start(Thread& thread) {
  getcontext(&thread.context);
  thread.context.uc_stack = {thread.stack, 0, sizeof thread.stack};
  makecontext(&thread.context, runThread, 0);
  thread.state = State::Ready;
}

/// Lets the collective at which `first` waits go on, if all of its lanes have come or exited.
bool completeCollective(std::span<Thread> warp, const Thread& first) {
  Exchange met{};
  for (u32 lane = 0; lane < warp.size(); ++lane) {
    const Thread& other = warp[lane];
    if ((first.mask >> lane & 1) == 0 || other.state == State::Exited) continue;
    if (other.state != State::AtCollective || other.mask != first.mask) return false;
    if (other.operation != first.operation) fail("the lanes of a mask are in different operations");
    met.lanes |= 1u << lane;
    met.values[lane] = other.value;
  }
  for (u32 lane = 0; lane < warp.size(); ++lane) {
    if ((met.lanes >> lane & 1) == 0) continue;
    warp[lane].met = met;
    warp[lane].state = State::Ready;
  }
  return true;
}

bool completeCollectives(std::span<Thread> block) {
  bool any = false;
  for (size_t first = 0; first < block.size(); first += kWarpSize) {
    const auto warp = block.subspan(first, std::min<size_t>(kWarpSize, block.size() - first));
    for (const Thread& thread : warp)
      any |= thread.state == State::AtCollective && completeCollective(warp, thread);
  }
  return any;
}

void runBlock(std::span<Thread> block) {
  const auto allAre = [&](State state) {
    return std::ranges::all_of(block, [&](const Thread& thread) { return thread.state == state; });
  };
  std::ranges::for_each(block, start);
  for (;;) {
    for (running = 0; running < block.size(); ++running) {
      if (block[running].state != State::Ready) continue;
      const u32 row = running / blockDim.x;
      threadIdx = {running % blockDim.x, row % blockDim.y, row / blockDim.y};
      swapcontext(&scheduler, &block[running].context);
    }
    if (completeCollectives(block)) continue;
    if (allAre(State::Exited)) return;
    if (!allAre(State::AtBarrier)) fail("the block is deadlocked");
    barrierVotes = std::ranges::count(block, 1, &Thread::value);
    for (Thread& thread : block) thread.state = State::Ready;
  }
}

}  // namespace

u32 laneId() { return running % kWarpSize; }

const Exchange& exchange(Collective operation, u32 mask, u64 value) {
  if ((mask >> laneId() & 1) == 0) fail("a lane is not in its own mask");
  Thread& thread = threads[running];
  thread.operation = operation;
  thread.mask = mask;
  thread.value = value;
  waitIn(State::AtCollective);
  return thread.met;
}

u32 blockBarrier(bool vote) {
  threads[running].value = vote;
  waitIn(State::AtBarrier);
  return barrierVotes;
}

int main(int count, char** words) {
  if (count < 2) fail("it needs a library of kernels");
  void* library = dlopen(words[1], RTLD_NOW);
  if (library == nullptr) fail(dlerror());
  const std::vector<u32> input = makeInput();
  while (const std::optional<Launch> launch = readLaunch()) {
    void* kernel = dlsym(library, ("k" + std::to_string(launch->kernel)).c_str());
    if (kernel == nullptr) fail(dlerror());
    const Parameters parameters = makeParameters(*launch);
    std::vector<u8> out(parameters.regionBytes * kRegions, kUntouched);
    call = {reinterpret_cast<decltype(call.kernel)>(kernel),
            reinterpret_cast<const u8*>(input.data()) + kInputBytes / 2, out.data(), parameters};
    gridDim = {launch->grid[0], launch->grid[1], 1};
    blockDim = {launch->block[0], launch->block[1], launch->block[2]};
    for (u32 block = 0; block < gridDim.x * gridDim.y; ++block) {
      blockIdx = {block % gridDim.x, block / gridDim.x, 0};
      runBlock({threads, blockDim.x * blockDim.y * blockDim.z});
    }
    report(parameters, out, count > 2);
  }
}
