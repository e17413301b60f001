#include "emulator/recipes/packed_conversions.h"

#include "emulator/recipes/bits.h"
#include "emulator/recipes/floats.h"
#include "emulator/semantics/float_format.h"

namespace margay::ir::recipes {
namespace {

using semantics::FloatFormat;
using semantics::kF16;
using semantics::kF32;

constexpr u32 kFraction = kF32.fractionBits;
constexpr double kFixedUnits = 64;

constexpr Type kTypes[] = {Type::F32, Type::TF32, Type::F16, Type::BF16, Type::E4M3, Type::E5M2};

bool hasType(Element element) { return element <= Element::E5M2; }
Type irTypeOf(Element element) { return kTypes[static_cast<u8>(element)]; }

FloatFormat formatOf(Element element) {
  if (hasType(element)) return semantics::formatOf(irTypeOf(element));
  return element == Element::E3M2   ? semantics::kE3M2
         : element == Element::E2M3 ? semantics::kE2M3
                                    : semantics::kE2M1;
}

/// As a type that the IR has, exactly.
Expr widened(const Expr& bits, Element element) {
  if (hasType(element)) return bits.as(irTypeOf(element));
  if (element == Element::S2F6)
    return convertNumber((bits << 24).asSigned() >> 24, Type::F32) * (1 / kFixedUnits);
  if (element == Element::E8M0) {
    constexpr FloatFormat kBF16 = semantics::kBF16;
    const Expr number = max(bits << kBF16.fractionBits, kBF16.minNormal() / 2);
    return (bits < 0xff).select(number, kBF16.canonicalNan()).as(Type::BF16);
  }
  // An F16 with the same fields is too small by the difference of the biases.
  const FloatFormat format = formatOf(element);
  const Expr sign = (bits & format.signBit()) << (kF16.width() - format.width());
  const Expr half = sign | (bits & (format.signBit() - 1))
                               << (kF16.fractionBits - format.fractionBits);
  return half.as(Type::F16).convert(Type::F32) *
         static_cast<double>(1 << (kF16.bias() - format.bias()));
}

Expr singleOf(const Expr& value) {
  return value.type() == Type::F32 ? value : convertNumber(value, Type::F32);
}

Expr toFixedPoint(const Expr& single, u16 flags) {
  // The minimum of a NaN and a number is the number.
  const Expr units = max(min(single * kFixedUnits, 127.0), (flags & kRelu) != 0 ? 0.0 : -128.0);
  return convertNumber(units, Type::S32).asUnsigned() & 0xff;
}

/// The sign is ignored.
Expr toExponent(const Expr& magnitude, const Conversion& conversion) {
  const Expr down = magnitude >> kFraction;
  const Expr up =
      (magnitude > kF32.minNormal() / 2).select((magnitude + lowBits(kFraction)) >> kFraction, 0);
  const Expr number = min(conversion.round == Round::Up ? up : down,
                          (conversion.flags & kSatFinite) != 0 ? 0xfe : 0xff);
  return (magnitude <= kF32.infinity()).select(number, 0xff);
}

/// To nearest even, or up where 16 random bits carry when added to those that are dropped.
Expr roundedMagnitude(const Expr& magnitude, FloatFormat format,
                      const std::optional<Expr>& random) {
  const auto least = static_cast<u32>(kF32.bias() - format.bias() + 1);
  const u32 dropped = kFraction - format.fractionBits;
  const Expr own = max(magnitude >> kFraction, 1), exponent = max(own, least);
  const Expr binades = (exponent - least) << format.fractionBits;
  if (random) {
    constexpr u32 kSpare = 8;
    const Expr significand = magnitude - ((own - 1) << kFraction);
    return binades +
           (((significand << kSpare >> (exponent - own + (dropped + kSpare - 16))) + *random) >>
            16);
  }
  // Adding a number whose last place is the result's does the rounding.
  const Expr large = (exponent + dropped) << kFraction;
  return binades + ((magnitude.as(Type::F32) + large).asUnsigned() - large);
}

/// A format that has no NaN gives its greatest number in place of one.
Expr narrowed(const Expr& single, const Conversion& conversion, const std::optional<Expr>& random) {
  if (conversion.to == Element::S2F6) return toFixedPoint(single, conversion.flags);
  const Expr bits = single.asUnsigned(), magnitude = bits & (kF32.signBit() - 1);
  if (conversion.to == Element::E8M0) return toExponent(magnitude, conversion);
  const FloatFormat format = formatOf(conversion.to);
  const bool saturates = hasType(conversion.to) && (conversion.flags & kSatFinite) != 0;
  const Expr bounded = random ? magnitude : min(magnitude, semantics::fromFloat(kF32, 0x1p20F));
  const Expr number = min(roundedMagnitude(bounded, format, random),
                          saturates ? format.maxFinite() : format.infinity());
  const Expr negative =
      (conversion.flags & kRelu) != 0 ? number.like(0) : number | format.signBit();
  return (magnitude <= kF32.infinity())
      .select((bits.asSigned() < 0).select(negative, number), format.canonicalNan());
}

Expr converted(const Expr& bits, const Conversion& conversion, const std::optional<Expr>& random,
               bool higher) {
  if (bits.is(0) && conversion.from != Element::E8M0 && !conversion.scales)
    return bits.asUnsigned();
  Expr value = widened(bits.asUnsigned(), conversion.from);
  if (conversion.scales) {
    const Expr exponent = extractElement(conversion.scales->asUnsigned(), higher ? 1 : 0, 8);
    const Expr scale = singleOf(widened(exponent, Element::E8M0));
    value = conversion.to == Element::S2F6 ? singleOf(value) / scale : singleOf(value) * scale;
  }
  if (hasType(conversion.to) && !random)
    return value.convert(irTypeOf(conversion.to), conversion.round, conversion.flags);
  return narrowed(singleOf(value), conversion, random);
}

/// Two elements of a byte or less share 16 bits, which the higher reads backwards.
Expr randomBitsOf(const Expr& word, Element to, bool higher) {
  if (roomOf(to) == 16) return (word >> (higher ? 16 : 0) << (to == Element::F16 ? 3 : 0)) & 0xffff;
  const Expr shared = roomOf(to) == 8 ? word >> 16 : (word >> 16 & 0xff00) | (word >> 8 & 0xff);
  return higher ? shared.apply(Op::Brev) >> 16 : shared;
}

}  // namespace

Expr convertPacked(const Conversion& conversion, std::span<const Expr> elements,
                   std::optional<Expr> random) {
  Expr packed = elements[0].asUnsigned().like(0);
  for (const Expr& element : elements) {
    const bool higher = &element == elements.data();
    std::optional<Expr> bits;
    if (random) bits = randomBitsOf(*random, conversion.to, higher);
    packed =
        packElements(converted(element, conversion, bits, higher), packed, roomOf(conversion.to));
  }
  return packed;
}

std::vector<Expr> unpackPair(const Expr& pair, Element element) {
  return {extractElement(pair.asUnsigned(), 1, roomOf(element)),
          extractElement(pair.asUnsigned(), 0, roomOf(element))};
}

}  // namespace margay::ir::recipes
