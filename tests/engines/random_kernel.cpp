#include "tests/engines/random_kernel.h"

#include "emulator/base/address_map.h"
#include "emulator/ir/builder.h"
#include "emulator/ir/passes/passes.h"
#include "tests/support/random_values.h"

namespace margay::test {
namespace {

using ir::BlockId;
using ir::Compare;
using ir::imm32;
using ir::imm64;
using ir::Op;
using ir::Operand;
using ir::RegClass;
using ir::Space;
using ir::Special;
using ir::Type;

/// Threads that wait at different kinds of op would deadlock, so only one kind appears in divergent
/// code. Threads then meet at their nth such op, wherever in the kernel each of them is.
enum class Divergent { Barriers, WholeWarpShuffles, ActiveLaneCollectives };

constexpr u32 kWords = 8, kLongs = 4, kPredicates = 3, kLocalBytes = 128, kSharedPerThread = 32;

class Generator {
 public:
  Generator(u64 seed, ir::Program& program) : random_(seed), b_(program) {
    block = random_.pick<Dim3>({{32},
                                {64},
                                {96},
                                {70},
                                {1},
                                {7},
                                {20},
                                {16, 4},
                                {16, 3},
                                {8, 4, 2},
                                {24, 3},
                                {32, 2},
                                {5, 3, 3},
                                {48, 2}});
    threads_ = static_cast<u32>(block.volume());
    divergent_ = static_cast<Divergent>(random_.below(3));
    program.localBytes = kLocalBytes;
    program.sharedBytes = kReservedSharedBytes + threads_ * kSharedPerThread;
  }

  void generate() {
    prologue();
    statements(0, 6 + random_.below(12));
    u32 offset = 0;
    for (Operand reg : longs_) storeOutput(reg, offset += 8);
    for (Operand reg : words_) storeOutput(reg, offset += 8);
    for (Operand reg : predicates_) storeOutput(b_.select(reg, imm32(1), imm32(2)), offset += 8);
  }

  Dim3 block;

 private:
  struct Jumps {
    BlockId next, done;
  };

  Operand op32(Op op, Operand x, u32 constant) {
    return b_.value(op, Type::U32, {x, imm32(constant)});
  }
  Operand multiplyAdd(Operand x, u32 factor, Operand y) {
    return b_.value(Op::Add, Type::U32, {op32(Op::Mul, x, factor), y});
  }
  Operand parameter(u32 index, Type type = Type::U64) {
    return b_.value(Op::Load, {.type = type, .space = Space::Const}, {imm32(index * 8), imm32(0)});
  }
  Operand element(Operand base, Operand index, u64 size) {
    const Operand wide = b_.extend(Type::U64, random_.pick({Type::U32, Type::S32}), index);
    return b_.value(Op::Add, Type::U64, {base, b_.value(Op::Mul, Type::U64, {wide, imm64(size)})});
  }
  Operand wordReg() { return words_[random_.below(kWords)]; }
  Operand longReg() { return longs_[random_.below(kLongs)]; }
  Operand predicateReg() { return predicates_[random_.below(kPredicates)]; }

  Operand word() {
    switch (random_.below(10)) {
      case 0: return imm32(static_cast<u32>(random_.value(Type::U32)));
      case 1: return imm32(random_.pick<u32>({1, 2, 3, 4, 5, 8, 16, 31, 32}));
      case 2:
        return b_.special(random_.pick({Special::TidX, Special::TidX, Special::TidY, Special::TidZ,
                                        Special::LaneId, Special::WarpId, Special::BlockIdX}));
      case 3: return random_.oneIn(2) ? parameter(3, Type::U32) : thread_;
      default: return wordReg();
    }
  }
  Operand longWord() { return random_.oneIn(4) ? imm64(random_.value(Type::U64)) : longReg(); }

  Operand condition() {
    if (random_.oneIn(4)) return predicateReg();
    const auto how = static_cast<Compare>(1 + random_.below(6));
    const Operand left =
        random_.oneIn(2) ? op32(Op::And, word(), random_.pick<u32>({1, 3, 7, 48})) : word();
    return b_.compare(how, random_.pick({Type::U32, Type::S32}), left,
                      random_.oneIn(2) ? imm32(random_.below(20)) : word());
  }

  void prologue() {
    const Operand row = multiplyAdd(b_.special(Special::TidZ), block.y, b_.special(Special::TidY));
    thread_ = multiplyAdd(row, block.x, b_.special(Special::TidX));
    global_ = multiplyAdd(b_.special(Special::BlockIdX), threads_, thread_);
    for (u32 i = 0; i < kWords; ++i)
      words_.push_back(b_.reg(RegClass::B32, "r" + std::to_string(i)));
    for (u32 i = 0; i < kLongs; ++i)
      longs_.push_back(b_.reg(RegClass::B64, "d" + std::to_string(i)));
    for (u32 i = 0; i < kPredicates; ++i)
      predicates_.push_back(b_.reg(RegClass::Pred, "p" + std::to_string(i)));
    for (Operand reg : words_) b_.assign(reg, word());
    remembered_ = b_.reg(RegClass::B32, "index");
    b_.assign(remembered_, nearlyRegular());
    for (u32 offset = 0; offset < kLocalBytes; offset += 4)
      b_.emit(Op::Store, {.type = Type::U32, .space = Space::Local}, {},
              {imm32(offset), imm32(0), word()});
    for (u32 offset = 0; offset < kSharedPerThread; offset += 4) {
      b_.emit(
          Op::Store, {.type = Type::U32, .space = Space::Shared}, {},
          {op32(Op::Mul, thread_, kSharedPerThread), imm32(kReservedSharedBytes + offset), word()});
    }
    barrier();
  }

  void storeOutput(Operand value, u32 offset) {
    b_.emit(Op::Store, {.type = ir::typeOf(value.cls), .space = Space::Global}, {},
            {element(parameter(1), global_, RandomKernel::kOutputBytes / 2), imm64(offset), value});
  }

  void statements(u32 depth, u32 count) {
    while (count-- > 0) {
      const u32 choice = random_.below(depth < 3 ? 20 : 15);
      if (choice < 7) {
        arithmetic();
      } else if (choice < 11) {
        memory();
      } else if (choice < 14) {
        synchronise(depth);
      } else if (choice == 14) {
        random_.oneIn(2) ? leave() : guardedRun();
      } else if (choice < 18) {
        choose(depth + 1);
      } else {
        repeat(depth + 1);
      }
    }
  }

  void arithmetic() {
    const Op integer = random_.pick({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or,
                                     Op::Xor, Op::Min, Op::Max, Op::MulHi, Op::Div, Op::Rem});
    const Op shift = random_.pick({Op::Shl, Op::Shr}),
             real = random_.pick({Op::FAdd, Op::FMul, Op::FSub, Op::FMin});
    const Type narrow = random_.pick({Type::U32, Type::S32}),
               wide = random_.pick({Type::U64, Type::S64});
    const Operand r = wordReg(), d = longReg(), p = predicateReg();
    const ir::Mods single{.type = Type::F32,
                          .round = random_.oneIn(8) ? ir::Round::Down : ir::Round::Nearest,
                          .flags = random_.oneIn(4) ? ir::kFtz : u16{0}};
    switch (random_.below(18)) {
      case 0: return b_.assign(r, b_.value(shift, narrow, {word(), word()}));
      case 1: return b_.assign(d, b_.value(shift, wide, {longWord(), word()}));
      case 2:
      case 3: return b_.assign(d, b_.value(integer, wide, {longWord(), longWord()}));
      case 4: return b_.assign(d, b_.extend(Type::U64, narrow, word()));
      case 5:
        return b_.assign(r, b_.extend(Type::U32, random_.pick({Type::U32, Type::S16, Type::U8}),
                                      random_.oneIn(2) ? longReg() : word()));
      case 6: return b_.assign(r, b_.value(real, single, {word(), word()}));
      case 7:
        return b_.assign(r, b_.value(Op::FFma, single,
                                     {b_.value(Op::FNeg, Type::F32, {word()}), word(), word()}));
      case 8: return b_.assign(d, b_.value(real, Type::F64, {longWord(), longWord()}));
      case 9: return b_.assign(p, condition());
      case 10:
        return b_.assign(p, b_.value(random_.pick({Op::And, Op::Or, Op::Xor}), Type::Pred,
                                     {condition(), condition()}));
      case 11: return b_.assign(r, b_.value(Op::Select, Type::U32, {condition(), word(), word()}));
      case 12: return random_.oneIn(4) ? b_.assign(remembered_, index()) : b_.assign(r, word());
      case 13: return b_.assign(d, b_.value(Op::Pack, Type::U64, {word(), word()}));
      default: return b_.assign(r, b_.value(integer, narrow, {word(), word()}));
    }
  }

  // ---- Memory ----

  struct Vector {
    Type type;
    u32 count;
    u32 bytes() const { return count * ir::bitsOf(type) / 8; }
  };

  Vector vector() {
    const Type type = random_.pick(
        {Type::U8, Type::S8, Type::U16, Type::S16, Type::U32, Type::U32, Type::S32, Type::U64});
    return {type, random_.pick<u32>({1, 1, 1, 2, 4})};
  }

  void load(Vector v, Space space, Operand address, u64 offset) {
    const bool wide = v.type == Type::U64 || random_.oneIn(8);
    const u32 first = random_.below(kLongs);
    std::vector<Operand> dsts;
    for (u32 i = 0; i < v.count; ++i)
      dsts.push_back(wide ? longs_[(first + i) % kLongs] : words_[first + i]);
    b_.emit(Op::Load, {.type = v.type, .space = space}, dsts,
            {address, Operand::imm(address.cls, offset)});
  }

  void store(Vector v, Space space, Operand address, u64 offset) {
    std::vector<Operand> srcs{address, Operand::imm(address.cls, offset)};
    for (u32 i = 0; i < v.count; ++i)
      srcs.push_back(v.type == Type::U64 || random_.oneIn(8) ? longWord() : word());
    b_.emit(Op::Store, {.type = v.type, .space = space}, {}, srcs);
  }

  /// From 0 to 511, and consecutive or constant in some warps, so that the JIT guesses as much.
  Operand nearlyRegular() {
    const Operand start = b_.value(Op::Add, Type::U32, {thread_, imm32(random_.below(64))});
    const Operand length = op32(Op::Add, op32(Op::And, parameter(3, Type::U32), 127), 1);
    switch (random_.below(5)) {
      case 0: return op32(Op::Min, op32(Op::Max, start, random_.below(40)), random_.below(200));
      case 1: return b_.value(Op::Rem, Type::U32, {start, length});
      case 2: return b_.value(Op::Div, Type::U32, {start, length});
      case 3: return op32(Op::And, start, random_.pick<u32>({63, 0xe0}));
      default: return b_.select(condition(), start, imm32(0));
    }
  }

  /// From 0 to 1023, in any shape.
  Operand index() {
    switch (random_.below(8)) {
      case 5: return nearlyRegular();
      case 6: return b_.value(Op::Add, Type::U32, {nearlyRegular(), nearlyRegular()});
      case 7: return remembered_;
      case 0: return thread_;
      case 1: return b_.value(Op::Sub, Type::U32, {imm32(500), thread_});
      case 2:
        return multiplyAdd(b_.special(Special::TidX), 1 + random_.below(3),
                           op32(Op::And, word(), 255));
      default: return op32(Op::And, word(), 1023);
    }
  }

  /// Accesses a window, directly or through its generic address.
  void accessWindow(bool stores, Vector v, Space space, Operand address, u32 offset) {
    if (random_.oneIn(4)) {
      address = b_.value(Op::Add, Type::U64,
                         {b_.extend(Type::U64, Type::U32, address),
                          imm64(space == Space::Local ? kLocalWindow : kSharedWindow)});
      space = Space::Generic;
    }
    stores ? store(v, space, address, offset) : load(v, space, address, offset);
  }

  /// A few loads through one address, which the JIT may check and fetch together.
  void loadNeighbours(Vector v, Space space, Operand position) {
    const Operand address =
        element(parameter(0), position, v.bytes() * random_.pick<u32>({1, 1, 2, 3}));
    const u32 first = random_.below(4);
    for (u32 i = random_.pick<u32>({1, 1, 2, 4}); i-- > 0;)
      load(v, space, address, v.bytes() * ((first + i) % 4));
  }

  /// A loop that gathers and that lanes leave one by one, so that the JIT finishes it serially.
  void walk() {
    const Operand left = b_.reg(RegClass::B32, "n");
    b_.assign(left, op32(Op::Rem, b_.value(Op::Add, Type::U32, {word(), thread_}), 11));
    const BlockId top = b_.newBlock(), next = b_.newBlock(), done = b_.newBlock();
    b_.jump(top);
    b_.moveTo(top);
    loadNeighbours(vector(), Space::Global, op32(Op::And, wordReg(), 1023));
    loops_.push_back({next, done});
    for (u32 count = random_.below(5); count-- > 0;) random_.oneIn(4) ? leave() : arithmetic();
    loops_.pop_back();
    b_.jump(next);
    countDown(left, top, {next, done});
  }

  void memory() {
    const Vector v = vector();
    const Space global = random_.oneIn(4) ? Space::Generic : Space::Global;
    switch (random_.below(7)) {
      case 0:
      case 1: return loadNeighbours(v, global, index());
      case 2: {
        // Each size has a part of the output to itself, in which threads' elements are consecutive.
        const u32 gridThreads = threads_ * 2,
                  part = gridThreads * (RandomKernel::kOutputBytes / 2 + 2 * v.bytes());
        const Operand place = random_.oneIn(2) ? global_ : op32(Op::Min, global_, gridThreads - 1);
        return store(v, global, element(parameter(1), place, v.bytes()), alignUp(part, v.bytes()));
      }
      case 3: {
        const Operand slot = random_.oneIn(2) ? imm32(random_.below(kLocalBytes)) : word();
        return accessWindow(random_.oneIn(2), v, Space::Local,
                            op32(Op::And, slot, kLocalBytes - v.bytes()), 0);
      }
      case 4:
        return b_.emit(Op::Atomic, {.type = Type::U32, .space = global}, {},
                       {element(parameter(2), index(), 4), imm64(0), word()});
      case 5: return load({Type::U32, 1}, Space::Const, op32(Op::And, word(), 4), 24);
      default: return walk();
    }
  }

  // ---- Threads together ----

  void barrier() { b_.emit(Op::Barrier, {}, {}, {imm32(0), imm32(0)}); }

  void exchange() {
    const Vector v = vector();
    // With divergent barriers, threads write at once from different places, so they must agree on a
    // layout.
    const u32 pitch = divergent_ == Divergent::Barriers ? kSharedPerThread : v.bytes();
    accessWindow(true, v, Space::Shared, op32(Op::Mul, thread_, pitch), kReservedSharedBytes);
    barrier();
    accessWindow(false, v, Space::Shared,
                 op32(Op::Mul, random_.oneIn(3) ? thread_ : op32(Op::Rem, word(), threads_), pitch),
                 kReservedSharedBytes);
    if (random_.oneIn(4)) {
      b_.emit(Op::Barrier, {.aux = static_cast<u32>(ir::BarrierMode::Popc)}, {wordReg()},
              {imm32(0), imm32(0), condition()});
    } else {
      barrier();
    }
  }

  void shuffle(Operand members, u32 mode) {
    const Operand clamp =
        random_.oneIn(6) ? word() : imm32(random_.pick<u32>({0, 0x1f, 0x1f, 0x101f, 0x1800}));
    const Operand lane = random_.oneIn(2) ? imm32(random_.below(32)) : word();
    b_.emit(Op::Shuffle, {.type = Type::U32, .aux = mode}, {wordReg(), predicateReg()},
            {members, word(), lane, clamp});
  }

  void collective(Operand members) {
    switch (random_.below(6)) {
      case 0: return b_.emit(Op::Ballot, {.type = Type::U32}, {wordReg()}, {members, condition()});
      case 1:
        return b_.emit(Op::Match, {.type = Type::U32}, {wordReg()},
                       {members, op32(Op::And, word(), 3)});
      case 2:
        return b_.emit(Op::Redux, {.type = Type::S32, .aux = random_.below(6)}, {wordReg()},
                       {members, word()});
      case 3: return b_.emit(Op::WarpSync, {}, {}, {members});
      default: return shuffle(members, random_.below(4));
    }
  }

  void synchronise(u32 depth) {
    if (divergent_ == Divergent::Barriers) return exchange();
    if (divergent_ == Divergent::WholeWarpShuffles) return shuffle(imm32(kAllLanes), threads_ % 4);
    if (depth != 0) return collective(b_.value(Op::ActiveMask, Type::U32, {}));
    random_.oneIn(2) ? exchange() : collective(imm32(kAllLanes));
  }

  // ---- Control ----

  void leave() {
    if (loops_.empty() && !random_.oneIn(4)) return;
    const BlockId stay = b_.newBlock();
    if (loops_.empty() || random_.oneIn(8)) {
      b_.branch(condition(), b_.newBlock(), stay);
    } else {
      const Jumps loop = loops_[random_.below(loops_.size())];
      b_.branch(condition(), random_.oneIn(2) ? loop.next : loop.done, stay);
    }
    b_.moveTo(stay);
  }

  /// Instructions under one guard, with others between them, as machine code has.
  void guardedRun() {
    const Operand predicate = predicateReg();
    const bool negated = random_.oneIn(2);
    const auto guard = [&] { return negated ? b_.logicalNot(predicate) : predicate; };
    for (u32 count = 2 + random_.below(3); count-- > 0;) {
      const BlockId guarded = b_.newBlock(), next = b_.newBlock();
      b_.branch(guard(), guarded, next);
      b_.moveTo(guarded);
      loadNeighbours(vector(), Space::Global, index());
      b_.jump(next);
      b_.moveTo(next);
      if (random_.oneIn(2)) arithmetic();
      const Operand r = wordReg(), sum = b_.value(Op::Add, Type::U32, {wordReg(), word()});
      b_.assign(r, b_.select(guard(), sum, r));
    }
  }

  void choose(u32 depth) {
    const BlockId first = b_.newBlock(), second = b_.newBlock(), join = b_.newBlock();
    b_.branch(condition(), first, second);
    b_.moveTo(first);
    statements(depth, 1 + random_.below(3));
    b_.jump(random_.oneIn(8) ? second : join);
    b_.moveTo(second);
    statements(depth, random_.below(3));
    b_.jump(join);
    b_.moveTo(join);
  }

  /// Sometimes with a second way in, which makes the loop irreducible.
  void repeat(u32 depth) {
    const Operand left = b_.reg(RegClass::B32, "n");
    b_.assign(left, random_.oneIn(2) ? imm32(1 + random_.below(4)) : op32(Op::And, word(), 3));
    const BlockId top = b_.newBlock(), middle = b_.newBlock();
    const Jumps jumps{b_.newBlock(), b_.newBlock()};
    random_.oneIn(6) ? b_.branch(condition(), middle, top) : b_.jump(top);
    loops_.push_back(jumps);
    for (auto [from, to] : {std::pair{top, middle}, std::pair{middle, jumps.next}}) {
      b_.moveTo(from);
      statements(depth, random_.below(4));
      b_.jump(to);
    }
    loops_.pop_back();
    countDown(left, top, jumps);
  }

  void countDown(Operand left, BlockId top, Jumps jumps) {
    b_.moveTo(jumps.next);
    b_.assign(left, op32(Op::Sub, left, 1));
    b_.branch(b_.compare(Compare::Gt, Type::S32, left, imm32(0)), top, jumps.done);
    b_.moveTo(jumps.done);
  }

  Random random_;
  ir::Builder b_;
  u32 threads_;
  Divergent divergent_;
  Operand thread_, global_, remembered_;
  std::vector<Operand> words_, longs_, predicates_;
  std::vector<Jumps> loops_;
};

}  // namespace

RandomKernel makeRandomKernel(u64 seed) {
  ir::Program program;
  program.name = "random";
  Generator generator(seed, program);
  generator.generate();
  return {ir::prepare(std::move(program)), {2}, generator.block};
}

}  // namespace margay::test
