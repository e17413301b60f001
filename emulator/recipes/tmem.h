// Recipes for the instructions on tensor memory. They may leave the builder in a new block.
#pragma once

#include <optional>

#include "emulator/ir/tmem.h"
#include "emulator/recipes/transfers.h"

namespace margay::ir::recipes {

Expr requestTmem(Builder& builder, TmemRequest request, Operand amount = imm32(0),
                 Operand address = imm32(0));

std::vector<Operand> loadTmem(Builder& builder, Operand members, TmemMove move, Operand address,
                              u32 count);
void storeTmem(Builder& builder, Operand members, TmemMove move, Operand address,
               std::span<const Operand> values);
/// Gives `lower` in the lanes below 16, and `upper` in the rest.
std::vector<Operand> joinHalves(Builder& builder, std::span<const Operand> lower,
                                std::span<const Operand> upper);

/// The least or the greatest of what a thread has loaded.
struct LoadReduction {
  Type type = Type::U32;
  bool greatest = false, ofMagnitudes = false, propagatesNan = false;
};

Operand reduceLoaded(Builder& builder, const LoadReduction& how, std::span<const Operand> values);

/// The sources of a TmemMma, each of which starts as zero.
class TmemProduct {
 public:
  TmemProduct();

  Operand& operator[](u32 source) { return sources_.at(source); }
  void emit(Builder& builder, TmemMmaForm form) const;

 private:
  std::vector<Operand> sources_;
};

/// Arrives at a barrier, or at the same one in each of some blocks, once the thread's work on
/// tensor memory has ended.
void commitTmem(Builder& builder, const MemoryOperand& barrier, std::optional<Operand> blocks);

}  // namespace margay::ir::recipes
