#include "emulator/sass/translate/routines.h"

#include <fmt/core.h>

#include <cstring>
#include <deque>
#include <set>

#include "emulator/sass/translate/services.h"

namespace margay::sass {
namespace {

using Kind = Control::Kind;
using Token = Control::Token;

/// The contents that the older families' stack has had. Each has a number, and 0 is the empty one.
class TokenStacks {
 public:
  struct Top {
    u32 below = 0;
    Token token = Token::Sync;
    u64 target = 0;
    size_t depth = 0;

    friend auto operator<=>(const Top&, const Top&) = default;
  };

  const Top& operator[](u32 stack) const { return tops_[stack]; }

  u32 push(u32 stack, Token token, u64 target) {
    const Top top{stack, token, target, tops_[stack].depth + 1};
    const auto [entry, added] = numbers_.try_emplace(top, static_cast<u32>(tops_.size()));
    if (added) tops_.push_back(top);
    return entry->second;
  }

  /// The part of a stack that has this token on top; 0 if there is none.
  u32 unwind(u32 stack, Token token) const {
    while (stack != 0 && tops_[stack].token != token) stack = tops_[stack].below;
    return stack;
  }

  std::vector<u32> belowEach() const {
    std::vector<u32> below;
    for (const Top& top : tops_) below.push_back(top.below);
    return below;
  }

 private:
  std::vector<Top> tops_{1};
  std::map<Top, u32> numbers_;
};

class Finder {
 public:
  Finder(Code& code, const Family& family) : code_(code), family_(family) {}

  std::vector<Routine> run(const Callee& kernel) {
    routines_.push_back({kernel});
    for (size_t index = 0; index < routines_.size(); ++index) {
      Routine& routine = routines_[index];
      if (index != 0 && isService(routine.function)) continue;
      try {
        routine.nodes = walk(routine.function);
        routine.stackBelow = stacks_.belowEach();
      } catch (const CodeError& error) {
        if (size_ > kMaxKernelSize) throw;
        routine.error = error;
      }
    }
    return {std::make_move_iterator(routines_.begin()), std::make_move_iterator(routines_.end())};
  }

 private:
  std::vector<FlowNode> walk(const Callee& function) {
    if (!function.defined) {
      throw CodeError(CodeError::Kind::Unsupported,
                      fmt::format("the undefined function '{}' is not supported", function.name));
    }
    nodes_.clear();
    stacks_ = {};
    nodeAt_.clear();
    pushes_.clear();
    reach(function.address, 0);
    for (size_t index = 0; index < nodes_.size(); ++index) follow(nodes_[index]);
    return {std::make_move_iterator(nodes_.begin()), std::make_move_iterator(nodes_.end())};
  }

  u32 reach(u64 address, u32 stack) {
    charge();
    auto found = nodeAt_.find({address, stack});
    if (found == nodeAt_.end()) {
      // A word of scheduling data may come first.
      Fetched fetched = code_.fetch(address);
      found = nodeAt_.try_emplace({fetched.address(), stack}, nodes_.size()).first;
      if (found->second == nodes_.size()) {
        const Control control = family_.control(fetched);
        nodes_.push_back({std::move(fetched), control});
        nodes_.back().stack = stack;
      }
    }
    ++nodes_[found->second].predecessors;
    return found->second;
  }

  void follow(FlowNode& node) {
    u32 stack = node.stack;
    const Control& control = node.control;
    bool goesOn = control.conditional;
    switch (control.kind) {
      case Kind::Jump: addTarget(node, control.target, stack); break;
      case Kind::IndirectJump: followIndirectJump(node, stack); break;
      case Kind::Call: followCall(node, stack); break;
      case Kind::IndirectCall: followIndirectCall(node, node.fetched.next, stack); break;
      case Kind::Pop: followPop(node, control.token, stack); break;
      case Kind::Return:
        if (stacks_.unwind(stack, Token::Return) != 0) followPop(node, Token::Return, stack);
        break;
      case Kind::Exit:
      case Kind::Trap:
      case Kind::Breakpoint: break;
      case Kind::Push: stack = node.pushed = push(node, stack); [[fallthrough]];
      default: goesOn = true;
    }
    if (goesOn) node.next = reach(node.fetched.next, stack);
  }

  void addTarget(FlowNode& node, u64 address, u32 stack) {
    node.targets.push_back(reach(address, stack));
    node.targetAddresses.push_back(address);
  }

  void addCallee(FlowNode& node, const Callee& callee) {
    charge();
    const auto [entry, added] = routineAt_.try_emplace(callee.address, routines_.size());
    if (added) routines_.push_back({callee});
    node.callees.push_back(entry->second);
  }

  void followIndirectJump(FlowNode& node, u32 stack) {
    std::vector<u64> targets = code_.jumpTargets(node.fetched);
    const TokenStacks::Top top = stacks_[stack];
    if (top.token == Token::Return && targets.empty()) {
      node.control.kind = Kind::IndirectCall;
      return followIndirectCall(node, top.target, top.below);
    }
    if (targets.empty()) targets = tabulatedTargets(node);
    if (targets.empty()) fail(node, "the targets of this jump are not known");
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    for (const u64 target : targets) addTarget(node, target, stack);
  }

  /// Old compilers do not list the targets of a jump. They are then the words of its table's bank
  /// that lead forwards, to an instruction.
  std::vector<u64> tabulatedTargets(const FlowNode& node) {
    constexpr u32 kLiteralBank = 2, kFermiLiteralBank = 16;
    std::optional<std::vector<std::byte>> bank = code_.readBank(kFermiLiteralBank);
    if (!bank) bank = code_.readBank(kLiteralBank);
    std::vector<u64> targets;
    for (size_t offset = 0; bank && offset + sizeof(u32) <= bank->size(); offset += sizeof(u32)) {
      u32 word = 0;
      std::memcpy(&word, &(*bank)[offset], sizeof word);
      const u64 target = static_cast<u32>(node.control.target + word);
      charge();
      if (target > node.fetched.address() && code_.holdsTarget(node.fetched, target))
        targets.push_back(target);
    }
    return targets;
  }

  /// ptxas also leaves long loops with a call that never returns.
  void followCall(FlowNode& node, u32 stack) {
    const std::optional<Callee> callee = code_.findFunction(node.control.target);
    if (callee) {
      addCallee(node, *callee);
    } else {
      node.control.kind = Kind::Jump;
    }
    addTarget(node, callee ? node.fetched.next : node.control.target, stack);
  }

  void followIndirectCall(FlowNode& node, u64 returnAddress, u32 stack) {
    for (const Callee& callee : code_.pointerTargets(node.fetched, node.control.absolute)) {
      addCallee(node, callee);
    }
    addTarget(node, returnAddress, stack);
  }

  u32 push(FlowNode& node, u32 stack) {
    if (node.control.conditional) fail(node, "a push under a condition is not supported");
    // If one push is twice on the stack, the path between the two can be taken again and again.
    pushes_.insert(node.fetched.address());
    if (stacks_[stack].depth >= pushes_.size())
      fail(node, "the reconvergence stack grows without end");
    node.control.kind = Kind::Next;
    return stacks_.push(stack, node.control.token, node.control.target);
  }

  void followPop(FlowNode& node, Token token, u32 stack) {
    stack = stacks_.unwind(stack, token);
    if (stack == 0) fail(node, "nothing has pushed the address that it pops");
    const TokenStacks::Top top = stacks_[stack];
    node.control.kind = Kind::Jump;
    node.control.token = token;
    node.popped = stack;
    addTarget(node, top.target, token == Token::Continue ? stack : top.below);
  }

  void charge() {
    if (++size_ <= kMaxKernelSize) return;
    throw CodeError(CodeError::Kind::Unsupported,
                    fmt::format("it has more than {} instructions and targets", kMaxKernelSize));
  }

  [[noreturn]] void fail(const FlowNode& node, std::string_view problem) const {
    const Instruction& instruction = node.fetched.instruction;
    throw CodeError(
        CodeError::Kind::Unsupported,
        fmt::format("{} at {:#06x}: {}", family_.print(instruction), instruction.address, problem));
  }

  Code& code_;
  const Family& family_;
  size_t size_ = 0;
  std::deque<Routine> routines_;
  std::map<u64, u32> routineAt_;

  // Of the routine being walked.
  std::deque<FlowNode> nodes_;
  TokenStacks stacks_;
  std::map<std::pair<u64, u32>, u32> nodeAt_;
  std::set<u64> pushes_;  ///< Their addresses.
};

}  // namespace

std::vector<Routine> findRoutines(Code& code, const Family& family, const Callee& kernel) {
  return Finder(code, family).run(kernel);
}

}  // namespace margay::sass
