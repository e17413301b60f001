// The twins of the CUDA kernels, written as a C++ programmer would for OpenMP and a vectoriser.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "bench/kernels/problems.h"

namespace bench {
namespace {

template <class T, class Work>
void measureInto(benchmark::State& state, const std::vector<T>& result, Work work) {
  measure(state, work, [&] { return result; });
}

void scan(benchmark::State& state) {
  const auto in = wholeNumbers<unsigned>(kScanCount, 100);
  std::vector<unsigned> out(kScanCount);
  measureInto(state, out, [&] {
#pragma omp parallel for
    for (int first = 0; first < kScanCount; first += kScanRun)
      std::inclusive_scan(&in[first], &in[first] + kScanRun, &out[first]);
  });
}
KERNEL_BENCHMARK(scan);

void sortRun(unsigned* keys) {
  for (int size = 2; size <= kBitonicRun; size *= 2) {
    for (int stride = size / 2; stride > 0; stride /= 2) {
      for (int first = 0; first < kBitonicRun; first += 2 * stride) {
        const bool rising = (first & size) == 0;
#pragma omp simd
        for (int i = first; i < first + stride; ++i) {
          const unsigned a = keys[i], b = keys[i + stride];
          const unsigned low = std::min(a, b), high = std::max(a, b);
          keys[i] = rising ? low : high;
          keys[i + stride] = rising ? high : low;
        }
      }
    }
  }
}

void bitonic(benchmark::State& state) {
  const auto in = wholeNumbers<unsigned>(kBitonicCount, 1 << 30);
  std::vector<unsigned> out(kBitonicCount);
  measureInto(state, out, [&] {
#pragma omp parallel for
    for (int first = 0; first < kBitonicCount; first += kBitonicRun) {
      std::copy_n(&in[first], kBitonicRun, &out[first]);
      sortRun(&out[first]);
    }
  });
}
KERNEL_BENCHMARK(bitonic);

template <class T>
void square(benchmark::State& state) {
  constexpr int kN = kMatrixSize;
  const auto a = wholeNumbers<T>(kN * kN, 16);
  std::vector<T> c(a.size());
  measureInto(state, c, [&] {
#pragma omp parallel for
    for (int row = 0; row < kN; ++row) {
      T* sums = &c[row * kN];
      std::fill_n(sums, kN, T{0});
      for (int k = 0; k < kN; ++k) {
        const T scale = a[row * kN + k];
#pragma omp simd
        for (int column = 0; column < kN; ++column) sums[column] += scale * a[k * kN + column];
      }
    }
  });
}
KERNEL_BENCHMARK(square<double>)->Name("dgemm");
KERNEL_BENCHMARK(square<float>)->Name("wmma");

void transpose(benchmark::State& state) {
  constexpr int kN = kImageSize, kTile = 32;
  const auto in = wholeNumbers<float>(kN * kN, 256);
  std::vector<float> out(in.size());
  measureInto(state, out, [&] {
#pragma omp parallel for collapse(2)
    for (int top = 0; top < kN; top += kTile) {
      for (int left = 0; left < kN; left += kTile) {
        for (int x = left; x < left + kTile; ++x) {
          for (int y = top; y < top + kTile; ++y) out[x * kN + y] = in[y * kN + x];
        }
      }
    }
  });
}
KERNEL_BENCHMARK(transpose);

void convolution(benchmark::State& state) {
  constexpr int kN = kImageSize, kRadius = kFilterSize / 2;
  const auto in = wholeNumbers<float>(kN * kN, 256);
  const auto filter = wholeNumbers<float>(kFilterSize * kFilterSize, 8);
  std::vector<float> out(in.size());
  measureInto(state, out, [&] {
#pragma omp parallel for
    for (int y = 0; y < kN; ++y) {
      float* sums = &out[y * kN];
      std::fill_n(sums, kN, 0.0F);
      for (int dy = 0; dy < kFilterSize; ++dy) {
        const float* row = &in[std::clamp(y + dy - kRadius, 0, kN - 1) * kN];
        std::array<float, kN + 2 * kRadius> padded;
        std::fill_n(padded.begin(), kRadius, row[0]);
        std::fill_n(std::copy_n(row, kN, padded.begin() + kRadius), kRadius, row[kN - 1]);
#pragma omp simd
        for (int x = 0; x < kN; ++x) {
          for (int dx = 0; dx < kFilterSize; ++dx)
            sums[x] += filter[dy * kFilterSize + dx] * padded[x + dx];
        }
      }
    }
  });
}
KERNEL_BENCHMARK(convolution);

float bilinear(const float* image, float u, float v) {
  constexpr int kN = kWarpedSize;
  const float left = std::floor(u), top = std::floor(v);
  const auto at = [&](int dx, int dy) {
    return image[std::clamp(static_cast<int>(top) + dy, 0, kN - 1) * kN +
                 std::clamp(static_cast<int>(left) + dx, 0, kN - 1)];
  };
  const float upper = at(0, 0) + (u - left) * (at(1, 0) - at(0, 0));
  const float lower = at(0, 1) + (u - left) * (at(1, 1) - at(0, 1));
  return upper + (v - top) * (lower - upper);
}

void texture(benchmark::State& state) {
  constexpr int kN = kWarpedSize;
  const auto in = wholeNumbers<float>(kN * kN, 256);
  std::vector<float> out(in.size());
  measureInto(state, out, [&] {
#pragma omp parallel for
    for (int y = 0; y < kN; ++y) {
#pragma omp simd
      for (int x = 0; x < kN; ++x) {
        const float u = x * kCosine - y * kSine, v = x * kSine + y * kCosine;
        float sum = 0;
        for (int i = 0; i < kStreakTaps; ++i) sum += bilinear(in.data(), u + i, v);
        out[y * kN + x] = sum;
      }
    }
  });
}
KERNEL_BENCHMARK(texture);

int nearestCentre(const float* point, const float* centres) {
  float least = INFINITY;
  int nearest = 0;
  for (int centre = 0; centre < kCentres; ++centre) {
    float distance = 0;
#pragma omp simd reduction(+ : distance)
    for (int d = 0; d < kDimensions; ++d) {
      const float offset = point[d] - centres[centre * kDimensions + d];
      distance += offset * offset;
    }
    if (distance < least) least = distance, nearest = centre;
  }
  return nearest;
}

void assignPoints(const float* points, const float* centres, float* sums) {
  std::fill_n(sums, kSums, 0.0F);
#pragma omp parallel for reduction(+ : sums[:kSums])
  for (int i = 0; i < kPoints; ++i) {
    const float* point = &points[i * kDimensions];
    const int nearest = nearestCentre(point, centres);
    for (int d = 0; d < kDimensions; ++d) sums[nearest * kDimensions + d] += point[d];
  }
}

void kmeans(benchmark::State& state) {
  const auto points = wholeNumbers<float>(kPoints * kDimensions, 16);
  const auto centres = wholeNumbers<float>(kSums, 16);
  std::vector<float> sums(kSums);
  measureInto(state, sums, [&] { assignPoints(points.data(), centres.data(), sums.data()); });
}
KERNEL_BENCHMARK(kmeans);

void montecarlo(benchmark::State& state) {
  constexpr int kTogether = 32;
  std::vector<double> sums(kPaths / kTogether);
  measureInto(state, sums, [&] {
#pragma omp parallel for
    for (int first = 0; first < kPaths; first += kTogether) {
      std::array<uint64_t, kTogether> seeds;
      std::array<double, kTogether> prices;
      std::iota(seeds.begin(), seeds.end(), first);
      prices.fill(1);
      for (int step = 0; step < kPathSteps; ++step) {
#pragma omp simd
        for (int i = 0; i < kTogether; ++i) {
          seeds[i] = seeds[i] * kPathMultiplier + kPathIncrement;
          prices[i] *= 0.9 + 0.2 * std::sqrt(static_cast<double>(seeds[i] >> 11) * 0x1p-53);
        }
      }
      sums[first / kTogether] = std::accumulate(prices.begin(), prices.end(), 0.0);
    }
  });
}
KERNEL_BENCHMARK(montecarlo);

/// A stable sort by one byte of the keys. Each share of them is counted, and then moved.
void sortByByte(const std::vector<unsigned>& in, std::vector<unsigned>& out, int shift) {
  constexpr int kDigits = 256, kShares = 64, kShare = kSortCount / kShares;
  std::vector<std::array<int, kDigits>> places(kShares);
#pragma omp parallel for
  for (int share = 0; share < kShares; ++share) {
    for (unsigned key : std::span(&in[share * kShare], kShare))
      ++places[share][(key >> shift) % kDigits];
  }
  for (int digit = 0, next = 0; digit < kDigits; ++digit) {
    for (auto& share : places) next += std::exchange(share[digit], next);
  }
#pragma omp parallel for
  for (int share = 0; share < kShares; ++share) {
    for (unsigned key : std::span(&in[share * kShare], kShare))
      out[places[share][(key >> shift) % kDigits]++] = key;
  }
}

void radixsort(benchmark::State& state) {
  const auto in = wholeNumbers<unsigned>(kSortCount, uint64_t{1} << 32);
  std::vector<unsigned> between(kSortCount), out(kSortCount);
  measureInto(state, out, [&] {
    sortByByte(in, between, 0);
    sortByByte(between, out, 8);
    sortByByte(out, between, 16);
    sortByByte(between, out, 24);
  });
}
KERNEL_BENCHMARK(radixsort);

}  // namespace
}  // namespace bench
