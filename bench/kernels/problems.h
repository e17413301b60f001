// What each CUDA kernel and its native twin have in common: sizes, inputs and the measurement.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <random>
#include <vector>

namespace bench {

constexpr int kScanCount = 1 << 23, kScanRun = 256;
constexpr int kBitonicCount = 1 << 20, kBitonicRun = 1024;
constexpr int kMatrixSize = 512;
constexpr int kSortCount = 1 << 22;
constexpr int kImageSize = 2048, kFilterSize = 7;
constexpr int kWarpedSize = 1024, kStreakTaps = 8;
constexpr int kPoints = 1 << 19, kDimensions = 8, kCentres = 32, kSums = kCentres * kDimensions;
constexpr int kPaths = 1 << 17, kPathSteps = 128;

constexpr uint64_t kPathMultiplier = 6364136223846793005U, kPathIncrement = 1442695040888963407U;

/// A rotation, in steps that the texture unit's weights hold exactly.
constexpr float kCosine = 15.0F / 16, kSine = 5.0F / 16;

/// Whole numbers below `limit`. Small ones keep float sums exact in any order.
template <class T>
std::vector<T> wholeNumbers(int count, uint64_t limit) {
  std::mt19937 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() % limit);
  return values;
}

/// Times `work` after one run to warm up, and reports a checksum of `result()`.
template <class Work, class Result>
void measure(benchmark::State& state, Work work, Result result) {
  work();
  for ([[maybe_unused]] auto iteration : state) work();
  std::mt19937 weights(1);  // NOLINT: both twins need the same data.
  double sum = 0;
  for (const auto value : result()) sum += static_cast<double>(value) * (weights() % 1024);
  state.counters["checksum"] = sum;
}

}  // namespace bench

#define KERNEL_BENCHMARK(name) BENCHMARK(name)->UseRealTime()->Unit(benchmark::kMillisecond)
