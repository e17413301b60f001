// xbyak, with the host registers' fixed roles and moves between any two places.
#pragma once

#include <xbyak/xbyak.h>

#include "jit/x86/lir.h"

namespace margay::jit::x86 {

/// Where a value is.
struct Location {
  enum class Kind : u8 { Register, Frame, Context, Immediate };

  Kind kind = Kind::Register;
  File file = File::Scalar;
  u64 value = 0;  ///< The register's number, the offset, or the immediate.

  bool isRegister() const { return kind == Kind::Register; }
  int number() const { return static_cast<int>(value); }
  friend auto operator<=>(const Location&, const Location&) = default;
};

struct Transfer {
  Location to, from;
};

/// The low `size` bytes of a general register.
inline Xbyak::Reg narrowed(int number, u32 size) {
  const Xbyak::Reg64 whole(number);
  return size == 1 ? whole.cvt8() : whole.changeBit(static_cast<int>(size * 8));
}

/// Somewhere to jump to. A long kernel has too many for xbyak's labels, which are in hash tables.
enum class AsmLabel : u32 {};

/// rax, rdx, k0 and vector 15 hold nothing between low-level instructions.
class Assembler : public Xbyak::CodeGenerator {
 public:
  static constexpr int kActiveNumber = Xbyak::Operand::R15;
  static constexpr int kFrameNumber = Xbyak::Operand::RBP;
  static constexpr int kContextNumber = Xbyak::Operand::RBX;
  static constexpr int kSpareVector = 15;

  Assembler(size_t expectedBytes, Target target)
      : Xbyak::CodeGenerator(expectedBytes, Xbyak::AutoGrow, &plainMemory()), target_(target) {
    setDefaultJmpNEAR(true);
  }

  bool hasMasks() const { return target_ == Target::Avx512; }
  u32 vectorBytes() const { return hasMasks() ? 64 : 32; }
  /// The registers that may be allocated, as a set.
  u32 allocatable(File file) const {
    return file == File::Scalar   ? 0x7fc2
           : file == File::Vector ? allocatableVectors(target_)
           : hasMasks()           ? 0xfe
                                  : 0;
  }
  Xbyak::Ymm whole(int vector) const {
    return hasMasks() ? Xbyak::Zmm(vector) : Xbyak::Ymm(vector);
  }
  Xbyak::Xmm half(int vector) const { return hasMasks() ? Xbyak::Ymm(vector) : Xbyak::Xmm(vector); }

  Xbyak::Address inFrame(size_t offset) const { return ptr[rbp + offset]; }
  Xbyak::Address inContext(size_t offset) const { return ptr[rbx + offset]; }
  Xbyak::Address addressOf(const Location& place) const {
    return place.kind == Location::Kind::Frame ? inFrame(place.value) : inContext(place.value);
  }

  /// Leaves the flags alone.
  void transfer(const Location& to, const Location& from);
  /// As if all at once.
  void transferAll(std::vector<Transfer> transfers);

  AsmLabel newAsmLabel();
  void locate(AsmLabel asmLabel) { asmLabels_[static_cast<u32>(asmLabel)] = getSize(); }
  void jumpTo(AsmLabel asmLabel);
  /// The code from `test` on sets the flags. It may be moved, so it must not refer to a label.
  void jumpIf(Condition condition, size_t test, AsmLabel asmLabel);
  void callTo(AsmLabel asmLabel);
  /// Call last, when every label has its place.
  void linkJumps();

 private:
  struct Link {
    size_t end;  ///< Of an instruction whose last four bytes are the distance.
    AsmLabel asmLabel;
  };

  void keepInOneChunk(size_t start, size_t more);
  void link(AsmLabel asmLabel);

  /// The code is position-independent and is copied out, so this buffer is never executable.
  static Xbyak::Allocator& plainMemory() {
    struct Plain : Xbyak::Allocator {
      bool useProtect() const override { return false; }
    };
    static Plain& allocator = *new Plain;  // Compiling may go on while the program exits.
    return allocator;
  }

  Target target_;
  std::vector<size_t> asmLabels_;
  std::vector<Link> links_;
};

}  // namespace margay::jit::x86
