// Seeded choices, and operands that favour the values at which ops change their behaviour.
#pragma once

#include <initializer_list>

#include "emulator/ir/op.h"

namespace margay::test {

/// SplitMix64, so that a seed means the same with every standard library.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  u64 next() {
    u64 z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  u32 below(size_t count) { return static_cast<u32>(next() % count); }
  bool oneIn(u32 count) { return below(count) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  u64 value(ir::Type type) {
    switch (type) {
      case ir::Type::F16: return floatBits(5, 10);
      case ir::Type::BF16: return floatBits(8, 7);
      case ir::Type::F16x2:
      case ir::Type::BF16x2: {
        const ir::Type element = type == ir::Type::F16x2 ? ir::Type::F16 : ir::Type::BF16;
        const u64 high = value(element);
        return high << 16 | value(element);
      }
      case ir::Type::F32: return floatBits(8, 23);
      case ir::Type::F64: return floatBits(11, 52);
      default: return integerBits(ir::bitsOf(ir::classOf(type)));
    }
  }

 private:
  u64 integerBits(u32 bits) {
    const u64 power = u64{1} << below(bits), raw = next(), small = below(70);
    const u64 magnitude = pick<u64>(
        {0, 1, small, small, power, power - 1, raw, raw, raw & (power - 1), lowBits(bits - 1)});
    return (oneIn(3) ? ~magnitude : magnitude) & lowBits(bits);
  }

  u64 floatBits(u32 exponentBits, u32 fractionBits) {
    const u64 top = lowBits(exponentBits), one = top / 2;
    const u64 exponent = pick<u64>({0, 1, top, top - 1, one, one - 1, one + below(12),
                                    one + 30 + below(4), one - below(26), one - 126, next()});
    const u64 fraction = integerBits(fractionBits);
    return (u64{below(2)} << exponentBits | (exponent & top)) << fractionBits | fraction;
  }

  u64 state_;
};

}  // namespace margay::test
