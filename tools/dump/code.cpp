#include "tools/dump/code.h"

#include "emulator/sass/translate/families.h"

namespace margay::tools::dump {
namespace {

using Kind = sass::Control::Kind;

/// Compilers also jump back from rare paths that they have moved to the end.
bool leadsTo(const Code& code, Loop span) {
  std::vector<bool> reached(span.size());
  reached[0] = true;
  for (u32 index = span.first; index < span.last; ++index) {
    const Statement& statement = code.statements[index];
    if (!reached[index - span.first]) continue;
    if (statement.continues) reached[index + 1 - span.first] = true;
    if (statement.target > index && statement.target <= span.last)
      reached[statement.target - span.first] = true;
  }
  return reached.back();
}

/// Gives the statement its target as an address. `again` is where a CONT leads.
void follow(const sass::Control& control, Statement& statement, u32& again) {
  const bool continuing = control.token == sass::Control::Token::Continue;
  if (control.kind == Kind::Push && continuing) again = static_cast<u32>(control.target);
  if (control.kind == Kind::Pop && continuing) statement.target = again;
  if (control.kind == Kind::Jump) statement.target = static_cast<u32>(control.target);
  statement.continues =
      control.conditional ||
      (control.kind != Kind::Jump && control.kind != Kind::Exit && control.kind != Kind::Return);
}

/// A section ends with a jump to itself, or to the control word before it, and NOPs.
void dropPadding(std::vector<Statement>& statements, size_t lastNops) {
  statements.resize(statements.size() - lastNops);
  if (statements.size() < 2) return;
  const Statement& last = statements.back();
  if (last.target <= last.position && last.target > statements.end()[-2].position)
    statements.pop_back();
}

}  // namespace

void findLoops(Code& code) {
  std::map<u32, u32> lasts;
  for (u32 index = 0; index < code.statements.size(); ++index) {
    const u32 target = code.statements[index].target;
    if (target <= index && leadsTo(code, {target, index})) lasts[target] = index;
  }
  for (const auto& [first, last] : lasts) code.loops.push_back({first, last});
}

Code listSass(const cubin::Cubin& cubin, const cubin::LineTable& lines,
              const cubin::Function& function) {
  const sass::Family& family = sass::familyOf(cubin.architecture);
  const std::span<const std::byte> bytes = cubin.section(function.entry.section).data;
  Code code{std::string(function.name), function.kernel};
  u32 again = ir::kNone;
  size_t lastNops = 0;
  for (u64 offset = 0; offset < bytes.size();) {
    Statement statement{static_cast<u32>(offset), kUnknownWord};
    try {
      const auto fetched = family.decode(cubin.architecture, bytes, 0, offset);
      if (!fetched) break;
      statement = {static_cast<u32>(fetched->address()), family.print(fetched->instruction)};
      follow(family.control(*fetched), statement, again);
      offset = fetched->next;
      lastNops = fetched->instruction.mnemonic == "NOP" ? lastNops + 1 : 0;
    } catch (const CodeError&) {
      lastNops = 0;
      offset += (cubin.architecture >= sass::kFirstVolta ? sizeof(sass::Word) : sizeof(u64));
    }
    const cubin::LineTable::Line line = lines.find({function.entry.section, statement.position});
    if (line.file != ir::kNone) statement.file = lines.files()[line.file];
    statement.line = line.number;
    code.statements.push_back(std::move(statement));
  }
  dropPadding(code.statements, lastNops);
  for (Statement& statement : code.statements) {
    const auto target =
        std::ranges::lower_bound(code.statements, statement.target, {}, &Statement::position);
    statement.target = target != code.statements.end()
                           ? static_cast<u32>(target - code.statements.begin())
                           : ir::kNone;
  }
  findLoops(code);
  return code;
}

std::vector<Code> listImage(const Image& image,
                            const std::function<bool(std::string_view)>& wanted) {
  const std::string bytes = image.unpack();
  std::vector<Code> all;
  if (image.isa == Isa::Ptx) {
    all = listPtx(bytes);
    std::erase_if(all, [&](const Code& code) { return !wanted(code.name); });
    return all;
  }
  const cubin::Cubin cubin = cubin::read(std::as_bytes(std::span(bytes)));
  const cubin::LineTable lines(cubin);
  for (const auto& [entry, function] : cubin.functions) {
    if (entry.offset == 0 && wanted(function.name)) all.push_back(listSass(cubin, lines, function));
  }
  return all;
}

}  // namespace margay::tools::dump
