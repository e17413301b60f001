// What a program does to its own process: float modes, signals, TBB and exit handlers.
//
// The codes at exit are those of an H100 (driver 580.178.04, CUDA 13.0) and of an H200. The rest
// follows from IEEE 754, POSIX and oneTBB's reference: NVIDIA's driver keeps less apart.
#include <cuda.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <thread>

#include "tests/support/cuda/show.h"

__global__ void put(int* where, int value) { *where = value; }

/// Each result differs if it is parsed or folded in the host's mode.
template <int kCopy>
__global__ void constants(unsigned* out) {
  asm("mov.f32 %0, 0.7;" : "=r"(out[0]));
  out[1] = __float_as_uint(__fadd_rn(1.f, 1e-9f));
  asm("mul.rn.f32 %0, 0f00000200, 0f3f000000;" : "=r"(out[2]));
  out[3] = __float_as_uint(__fmul_rn(3e38f, 3e38f));
  if (threadIdx.x + blockIdx.x == 0) printf("%.1f ", 0.21);
}

static void underMode(void (*kernel)(unsigned*), void (*change)()) {
  std::fenv_t before, after;
  unsigned *device = nullptr, out[4] = {};
  std::feclearexcept(FE_ALL_EXCEPT);
  change();
  std::fegetenv(&before);
  MUST(cudaMalloc(&device, sizeof out));
  kernel<<<2048, 256>>>(device);
  MUST(cudaLaunchHostFunc(
      0, [](void*) { std::fesetround(FE_UPWARD); }, nullptr));
  MUST(cudaMemcpy(out, device, sizeof out, cudaMemcpyDefault));
  std::fegetenv(&after);
  std::fesetenv(FE_DFL_ENV);
  const bool kept = before.__mxcsr == after.__mxcsr &&
                    before.__control_word == after.__control_word &&
                    (before.__status_word & 0x3f) == (after.__status_word & 0x3f);
  std::printf("%08x %08x %08x %08x %s\n", out[0], out[1], out[2], out[3], kept ? "kept" : "lost");
}

static void floatModes() {
  underMode(constants<0>, [] { std::fesetround(FE_UPWARD); });
  underMode(constants<1>, [] { _mm_setcsr(_mm_getcsr() | 0x8040); });
  underMode(constants<2>, [] { feenableexcept(FE_ALL_EXCEPT); });
  underMode(constants<3>, [] { std::feraiseexcept(FE_OVERFLOW | FE_INVALID); });
  underMode(constants<4>, [] {});
  feenableexcept(FE_ALL_EXCEPT);
}

__global__ void fill(int* values, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    values[i] = i;
}

/// A signal that the program blocks stays pending, unless another thread has it open.
static void signals() {
  fill<<<64, 256>>>(zeros(1 << 20), 1 << 20);
  MUST(cudaLaunchHostFunc(
      0, [](void*) {}, nullptr));
  MUST(cudaDeviceSynchronize());
  for (int number : {SIGINT, SIGTERM, SIGALRM, SIGUSR1, SIGRTMIN}) {
    sigset_t set, before;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, &before);
    kill(getpid(), number);
    usleep(10000);
    int taken = 0;
    sigwait(&set, &taken);
    std::printf("%d", taken == number && !sigismember(&before, number));
  }
  std::puts("");
}

static void tbbTasks() {
  using Control = tbb::global_control;
  for (const size_t limit : {1, 2, 8}) {
    const Control control(Control::max_allowed_parallelism, limit);
    std::atomic<int> right = 0;
    tbb::parallel_for(0, 16, [&](int) {
      constexpr int kCount = 1 << 18;
      int* values = zeros(kCount);
      fill<<<64, 256, 0, cudaStreamPerThread>>>(values, kCount);
      right += fetch(values + kCount - 1) == kCount - 1;
    });
    std::printf("%d of 16 with %zu\n", right.load(),
                Control::active_value(Control::max_allowed_parallelism));
  }
  tbb::task_scheduler_handle handle(tbb::attach{});
  VALUE(tbb::finalize(handle, std::nothrow));
}

static void probe(const char* when) {
  int *word = nullptr, value = 0, count = 0, version = 0;
  const int allocated = cudaMalloc(&word, sizeof value);
  put<<<1, 1>>>(word, 7);
  const int launched = cudaGetLastError();
  cudaMemcpy(&value, word, sizeof value, cudaMemcpyDefault);
  const int counted = cudaGetDeviceCount(&count), told = cudaDriverGetVersion(&version);
  CUcontext context = nullptr;
  std::printf("%s: runtime %d %d %d %d, driver %d %d, value %d\n", when, allocated, launched,
              counted, told, cuCtxGetCurrent(&context), cuDriverGetVersion(&version), value);
}

struct Probe {
  const char* when;
  ~Probe() {
    if (when != nullptr) probe(when);
  }
};
static Probe global{nullptr};

static void exitOrder() {
  global.when = "global";
  std::atexit([] { probe("earlier handler"); });
  cudaGetLastError();
  // This one comes before all that is built for the first kernel, and yet must be able to use it.
  std::atexit([] {
    probe("later handler");
    underMode(constants<5>, [] {});
  });
  std::thread([] {
    thread_local Probe early{"thread_local"};
    probe("thread");
  }).join();
  static Probe late{"static"};
}

static void firstCallAtExit() {
  std::atexit([] { probe("handler"); });
}

static CUcontext lower, upper;

static void popBoth() {
  CUcontext first = nullptr, second = nullptr;
  cuCtxPopCurrent(&first);
  cuCtxPopCurrent(&second);
  VALUE(first == upper && second == lower);
}

static void contextsAtExit() {
  cuInit(0);
  cuDevicePrimaryCtxRetain(&lower, 0);
#if CUDA_VERSION >= 13000
  cuCtxCreate(&upper, nullptr, 0, 0);
#else
  cuCtxCreate(&upper, 0, 0);
#endif
  std::thread([] {
    thread_local struct Popper {
      ~Popper() { popBoth(); }
    } popper;
    cuCtxPushCurrent(lower);
    cuCtxPushCurrent(upper);
  }).join();
  cuCtxSetCurrent(lower);
  cuCtxPushCurrent(upper);
  std::atexit([] {
    popBoth();
    VALUE(cuCtxDestroy(upper));
  });
}

int main(int, char** arguments) {
  return runSection(arguments,
                    {SECTION(floatModes), SECTION(signals), SECTION(tbbTasks), SECTION(exitOrder),
                     SECTION(firstCallAtExit), SECTION(contextsAtExit)});
}
