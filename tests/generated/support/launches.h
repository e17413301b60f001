// What the reference and the runner share: the launches that they read, the data that they give a
// kernel, and what they print of its output.
#pragma once

#include <cstdio>
#include <cstring>
#include <optional>
#include <random>
#include <vector>

#include "parameters.h"

constexpr u8 kUntouched = 0x5a;

struct Launch {
  u32 kernel;
  u32 grid[2];
  u32 block[3];
  u32 seed;
};

/// The next line of the standard input.
inline std::optional<Launch> readLaunch() {
  Launch launch;
  const int fields =
      std::scanf("%u %u %u %u %u %u %u", &launch.kernel, launch.grid, launch.grid + 1, launch.block,
                 launch.block + 1, launch.block + 2, &launch.seed);
  return fields == 7 ? std::optional(launch) : std::nullopt;
}

/// Random words, among them small ones, ordinary floats, and the edges of both types.
inline std::vector<u32> makeInput() {
  constexpr u32 kEdges[] = {0,          1,          0xffffffff, 0x80000000, 0x7fffffff, 0x7f800000,
                            0xff800000, 0x7fc00001, 0xffc12345, 0x7f800001, 0x3f800000, 0xbf800000,
                            0x00800000, 0x4f000000, 0xff,       0x8000};
  std::mt19937 random;
  std::vector<u32> words(kInputBytes / sizeof(u32));
  for (u32& word : words) {
    word = random();
    switch (random() % 8) {
      case 0: word = kEdges[word % std::size(kEdges)]; break;
      case 1: word %= 64; break;
      case 2: word = (word & 0x87ffffff) | 0x40000000; break;
    }
  }
  return words;
}

inline Parameters makeParameters(const Launch& launch) {
  constexpr u32 kEdges[] = {0, 1, 32, 0xfff5, 0x7fffffe9, 0x7ffffff0, 0xffffffe3, 0xfffffff0};
  std::mt19937 random(launch.seed);
  Parameters p{};
  p.any = random();
  p.edge = kEdges[random() % std::size(kEdges)];
  p.small = random() % 70;
  p.threads = launch.grid[0] * launch.grid[1] * launch.block[0] * launch.block[1] * launch.block[2];
  for (p.powerOfTwo = 1; p.powerOfTwo < p.threads;) p.powerOfTwo *= 2;
  p.regionBytes = p.powerOfTwo * 96 + 1024;
  p.width = 1 + random() % 200;
  p.negative = -s32(random() % 50);
  p.wide = u64{random()} << 32;
  p.wide |= kEdges[random() % std::size(kEdges)];
  for (u8& byte : p.bytes) byte = random();
  return p;
}

inline u64 hashOf(const u8* bytes, size_t count) {
  u64 hash = 0;
  for (size_t at = 0; at < count; at += sizeof(u64)) {
    u64 word;
    std::memcpy(&word, bytes + at, sizeof word);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

/// One line: a hash of what the host can predict, a hash of the raw floats, and with `words` each
/// word of the former that was written, as REGION+OFFSET=VALUE.
inline void report(const Parameters& p, const std::vector<u8>& out, bool words) {
  const u32 exact = p.regionBytes * kFloats;
  std::printf("%016llx %016llx", hashOf(out.data(), exact), hashOf(&out[exact], p.regionBytes));
  for (u32 at = 0; words && at < exact; at += sizeof(u32)) {
    u32 word;
    std::memcpy(&word, &out[at], sizeof word);
    if (word != kUntouched * 0x01010101u)
      std::printf(" %u+%u=%08x", at / p.regionBytes, at % p.regionBytes, word);
  }
  std::printf("\n");
  std::fflush(stdout);
}
