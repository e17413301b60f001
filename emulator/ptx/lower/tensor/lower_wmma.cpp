// wmma, as ptxas compiles it for Hopper: fragments are the operands of one or two Mma ops, and are
// moved by ordinary loads and stores. Programs that index a fragment so find the GPU's elements.
#include <algorithm>

#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/matrix_operands.h"

namespace margay::ptx {
namespace {

using ir::Factor;
using ir::imm32;
using ir::kMmaTile;
using ir::kQuad;
using ir::Op;

constexpr Choice<MatrixShape> kShapes[] = {
    {"m16n16k16", {16, 16, 16}}, {"m8n32k16", {8, 32, 16}}, {"m32n8k16", {32, 8, 16}},
    {"m16n16k8", {16, 16, 8}},   {"m8n8k4", {8, 8, 4}},     {"m8n8k32", {8, 8, 32}},
    {"m8n8k128", {8, 8, 128}},
};

/// Each type of multiplicand has one depth; 0 for those that wmma lacks.
constexpr u32 depthOf(Factor factor) {
  switch (factor) {
    case Factor::B1: return 128;
    case Factor::U4:
    case Factor::S4: return 32;
    case Factor::TF32: return 8;
    case Factor::F64: return 4;
    default: return ir::isFloat(factor) && ir::bitsOf(factor) <= 8 ? 0 : 16;
  }
}

constexpr bool accumulates(MatrixShape shape, ir::Type type) {
  if (shape.k == depthOf(Factor::F16)) return type != ir::Type::F64;
  if (shape.k == depthOf(Factor::TF32)) return type == ir::Type::F32;
  return type == (shape.k == depthOf(Factor::F64) ? ir::Type::F64 : ir::Type::S32);
}

/// A wide product is computed as its transpose, with A and B changing places.
constexpr bool isTransposed(MatrixShape shape) { return shape.n > shape.m; }

enum class Matrix : u8 { A, B, Sums };

/// How a warp holds a matrix. It is cut into groups of lines, each one operand of an Mma, and these
/// into tiles of eight lines. A quad holds a line of each tile, and a lane a run of that line.
class Fragment {
 public:
  struct Coordinates {
    u32 line, position;
  };

  Fragment(Context& context, Matrix matrix, MatrixShape shape, const Element& element)
      : element(element),
        linesAreRows(matrix == Matrix::Sums ? !isTransposed(shape) : matrix == Matrix::A),
        lines(linesAreRows ? shape.m : shape.n),
        length(matrix != Matrix::Sums ? shape.k
               : linesAreRows         ? shape.n
                                      : shape.m),
        groupLines(linesAreRows == isTransposed(shape) ? kMmaTile : std::min(lines, 2 * kMmaTile)),
        packed(ir::perRegister(element.bits())),
        run(matrix == Matrix::Sums ? 2 : packed),
        distinct(lines * length / kWarpSize / packed),
        count(matrix != Matrix::Sums && element.factor == Factor::F16 ? kHalfRegisters : distinct) {
    const bool exists = matrix == Matrix::Sums
                            ? accumulates(shape, element.sum)
                            : element.factor && depthOf(*element.factor) == shape.k;
    if (!exists) context.fail("there is no fragment with this shape and this type");
  }

  u32 groups() const { return lines / groupLines; }
  /// The registers of one group, out of all the fragment's.
  std::span<const ir::Operand> group(const Registers& all, u32 index) const {
    return std::span(all).subspan(size_t{index} * distinct / groups(), distinct / groups());
  }

  /// Where lane 0's part of a register starts.
  Coordinates placeOf(u32 reg) const {
    const u32 tile = reg * packed / run, halves = groupLines / kMmaTile;
    const u32 perGroup = halves * length / (kQuad * run);
    return {tile / perGroup * groupLines + tile % halves * kMmaTile,
            tile % perGroup / halves * kQuad * run + reg * packed % run};
  }

  /// Halves have Volta's number of registers, and repeat to fill them.
  static constexpr u32 kHalfRegisters = 8;

  const Element element;
  const bool linesAreRows;
  const u32 lines, length, groupLines;
  const u32 packed;  ///< The elements in a register.
  const u32 run;
  const u32 distinct, count;  ///< Registers.
};

void checkLayout(Context& context, const Fragment& fragment, Layout layout) {
  if (fragment.element.bits() < 8 && fragment.linesAreRows != (layout == Layout::Row))
    context.fail("with elements of under a byte, A must be '.row' and B '.col'");
}

/// The addresses of a lane's elements of a matrix in memory.
class FragmentMemory {
 public:
  FragmentMemory(Context& context, const Fragment& fragment, size_t addressIndex)
      : builder_(context.builder()), fragment_(fragment), bits_(fragment.element.bits()) {
    constexpr size_t kStrideIndex = 2;
    const Layout layout = takeLayout(context);
    checkLayout(context, fragment, layout);
    alongLines_ = fragment.linesAreRows == (layout == Layout::Row);
    const SpaceQualifier space = takeSpace(context);
    if (space.cluster || (space.space != Space::Generic && space.space != Space::Global &&
                          space.space != Space::Shared))
      context.fail("the state space must be .global or .shared");
    address_ = readAddress(context, context.operand(addressIndex), space);
    type_ = ir::typeOf(address_.base.cls);

    const ir::Operand stride = context.operandCount() > kStrideIndex
                                   ? context.read(kStrideIndex, Type::U32)
                                   : imm32(alongLines_ ? fragment.length : fragment.lines);
    pitch_ = bytesOf(fitted(stride));
    const ir::Operand lane = fitted(builder_.special(ir::Special::LaneId));
    const ir::Operand line = builder_.value(Op::Shr, type_, {lane, imm32(2)});
    const ir::Operand position =
        times(builder_.value(Op::And, type_, {lane, constant(kQuad - 1)}), constant(fragment.run));
    address_.base = plus(plus(address_.base, times(alongLines_ ? line : position, pitch_)),
                         bytesOf(alongLines_ ? position : line));
  }

  ir::Operand load(u32 reg) {
    Registers pieces = newRegisters(builder_, ir::classOf(mods().type), pieceCount());
    for (u32 i = 0; i < pieces.size(); ++i)
      builder_.emit(Op::Load, mods(), {pieces[i]}, at(reg, i));
    return pieces.size() == 1 ? pieces[0] : packFields(builder_, pieces, bits_);
  }

  void store(u32 reg, ir::Operand value) {
    for (u32 i = 0; i < pieceCount(); ++i) {
      Registers srcs = at(reg, i);
      srcs.push_back(pieceCount() == 1 ? value : extractField(builder_, value, i * bits_, bits_));
      builder_.emit(Op::Store, mods(), {}, std::move(srcs));
    }
  }

 private:
  /// A register is one access if its elements are adjacent, and else one for each.
  u32 pieceCount() const { return alongLines_ ? 1 : fragment_.packed; }
  ir::Mods mods() const {
    return {.type = irType(untypedOf(bits_ * fragment_.packed / pieceCount())),
            .space = address_.memory.space,
            .aux = address_.memory.bank};
  }

  Registers at(u32 reg, u32 piece) {
    const auto [line, position] = fragment_.placeOf(reg);
    const u32 major = alongLines_ ? line : position + piece, minor = alongLines_ ? position : line;
    return {major == 0 ? address_.base : plus(address_.base, times(pitch_, constant(major))),
            addConstant(builder_, address_.offset, minor * bits_ / 8)};
  }

  ir::Operand constant(u64 value) const { return ir::Operand::imm(ir::classOf(type_), value); }
  ir::Operand fitted(ir::Operand word) {
    return widen(builder_, word, Type::U32, ir::bitsOf(type_));
  }
  ir::Operand plus(ir::Operand a, ir::Operand b) { return builder_.value(Op::Add, type_, {a, b}); }
  ir::Operand times(ir::Operand a, ir::Operand b) { return builder_.value(Op::Mul, type_, {a, b}); }
  ir::Operand bytesOf(ir::Operand elements) {
    if (bits_ >= 8) return times(elements, constant(bits_ / 8));
    return builder_.value(Op::Shr, type_, {elements, imm32(bits_ == 4 ? 1 : 3)});
  }

  ir::Builder& builder_;
  const Fragment& fragment_;
  u32 bits_;
  bool alongLines_ = false;  ///< Whether a line's elements are adjacent in memory.
  Address address_;
  ir::Type type_ = ir::Type::U64;  ///< Of addresses.
  ir::Operand pitch_;
};

/// A warp makes a wmma access as one, so no lane may still be before it when another is past it.
void syncWarp(Context& context) { context.builder().emit(Op::WarpSync, {}, {}, {kWholeWarp}); }

void lowerLoad(Context& context, MatrixShape shape) {
  static constexpr Choice<Matrix> kMatrices[] = {
      {"a", Matrix::A}, {"b", Matrix::B}, {"c", Matrix::Sums}};
  const Matrix matrix = context.require(kMatrices, "'.a', '.b' or '.c'");
  const Fragment fragment(context, matrix, shape,
                          matrix == Matrix::Sums ? takeSumType(context) : takeFactorType(context));
  syncWarp(context);
  FragmentMemory memory(context, fragment, 1);
  Registers values(fragment.count);
  for (u32 reg = 0; reg < fragment.count; ++reg)
    values[reg] = reg < fragment.distinct ? memory.load(reg) : values[reg - fragment.distinct];
  syncWarp(context);
  writeRegisters(context, 0, fragment.element.registerType, values);
}

Registers readFragment(Context& context, size_t index, const Fragment& fragment) {
  return readRegisters(context, index, fragment.element.registerType, fragment.count);
}

void lowerStore(Context& context, MatrixShape shape) {
  context.require("d");
  const Fragment fragment(context, Matrix::Sums, shape, takeSumType(context));
  syncWarp(context);
  FragmentMemory memory(context, fragment, 0);
  const Registers values = readFragment(context, 1, fragment);
  for (u32 reg = 0; reg < fragment.count; ++reg) memory.store(reg, values[reg]);
  syncWarp(context);
}

/// A product of halves names only the types of D and C.
ProductTypes takeProductTypes(Context& context) {
  const Element d = takeSumType(context);
  if (context.has("f16") || (d.sum != ir::Type::S32 && d.sum != ir::Type::F64 &&
                             !context.has("bf16") && !context.has("tf32"))) {
    // Hopper ignores this modifier, which ISA 6.5 removed.
    constexpr u32 kFirstVersionWithoutSatFinite = 65;
    if (context.target().version < kFirstVersionWithoutSatFinite) context.take("satfinite");
    constexpr Element kHalf{Factor::F16, ir::Type::F16, Type::F16x2};
    return {d, kHalf, kHalf, takeSumType(context)};
  }
  const ProductTypes types{d, takeFactorType(context), takeFactorType(context),
                           takeSumType(context)};
  if (types.a.factor != types.b.factor) context.fail("A and B must have the same type");
  return types;
}

void lowerProduct(Context& context, MatrixShape shape) {
  const ProductTypes types = takeProductTypes(context);
  const Fragment a(context, Matrix::A, shape, types.a), b(context, Matrix::B, shape, types.b);
  const Fragment c(context, Matrix::Sums, shape, types.c);
  checkLayout(context, a, takeLayout(context));
  checkLayout(context, b, takeLayout(context));

  const bool transposed = isTransposed(shape);
  const Fragment &left = transposed ? b : a, &right = transposed ? a : b;
  const Registers lefts = readFragment(context, transposed ? 2 : 1, left);
  const Registers rights = readFragment(context, transposed ? 1 : 2, right);
  const Registers addends = readFragment(context, 3, c);
  // ptxas takes two steps through the depth of a tf32 product, which shows in the rounding.
  const u32 steps = types.a.factor == Factor::TF32 ? 2 : 1;
  const ir::Mods mods = takeProduct(context, {left.groupLines, shape.k / steps}, types);
  const auto form = ir::MmaForm::of(mods);

  Registers results;
  const size_t parts = size_t{left.groups()} * right.groups(), each = addends.size() / parts;
  for (u32 part = 0; part < parts; ++part) {
    const auto first = std::span(addends).subspan(part * each, each);
    Registers sums(first.begin(), first.end());
    const auto x = left.group(lefts, part % left.groups()),
               y = right.group(rights, part % right.groups());
    for (size_t step = 0; step < steps; ++step) {
      sums = emitProduct(context.builder(), mods,
                         {x.subspan(step * form.aCount(), form.aCount()),
                          y.subspan(step * form.bCount(), form.bCount()), sums});
    }
    results.insert(results.end(), sums.begin(), sums.end());
  }
  writeRegisters(context, 0, types.d.registerType, results);
}

void lowerWmma(Context& context) {
  static constexpr Choice<void (*)(Context&, MatrixShape)> kActions[] = {
      {"load", lowerLoad}, {"store", lowerStore}, {"mma", lowerProduct}};
  const auto lower = context.require(kActions, "'.load', '.store' or '.mma'");
  takeSyncAligned(context);
  lower(context, context.require(kShapes, "a shape"));
}

constexpr Opcode kOpcodes[] = {{"wmma", lowerWmma}};

}  // namespace

std::span<const Opcode> wmmaOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
