// Leaves the JIT at work in the background, and then does what its argument says.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string>

constexpr unsigned kSteps = 6000;

__host__ __device__ unsigned mix(unsigned x) {
#pragma unroll
  for (unsigned i = 0; i < kSteps; ++i) x = x * x + (x >> 3) + i;
  return x;
}

__global__ void step(unsigned* value) {
  if (blockIdx.x + threadIdx.x == 0) *value = mix(*value);
}

__global__ void await(volatile unsigned* flag) {
  while (*flag == 0) {
  }
}

int main(int, char** argv) {
  const std::string then = argv[1];
  unsigned* words;
  cudaMallocManaged(&words, 8);
  words[0] = words[1] = 0;
  // With one worker, so many warps are too few to wait for the JIT, and enough to start it.
  step<<<200, 32>>>(words);
  cudaDeviceSynchronize();
  unsigned expected = mix(0);
  if (then == "queue") {
    for (int i = 0; i < 3000; ++i) {
      step<<<1, 1>>>(words);
      expected = mix(expected);
    }
  } else if (then == "fork") {
    if (fork() == 0) return 7;
    int status;
    wait(&status);
    printf("child %d\n", WEXITSTATUS(status));
  } else if (then == "signal") {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    kill(getpid(), SIGUSR1);
    printf("signal %d\n", sigwaitinfo(&set, nullptr));
  } else if (then == "deadlock") {
    await<<<1, 1>>>(words + 1);
  }
  const cudaError_t status = cudaDeviceSynchronize();
  printf("%s %s\n", cudaGetErrorName(status), words[0] == expected ? "right" : "wrong");
  return then == "reset" ? cudaDeviceReset() : 0;
}
