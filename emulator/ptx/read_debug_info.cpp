// PTX tells of inlining in its .loc directives, and spells DWARF's sections out as data.
#include "emulator/ptx/read_debug_info.h"

#include <unordered_map>

#include "emulator/debug_info/dwarf.h"
#include "emulator/ptx/parse/expression.h"
#include "emulator/ptx/parse/lexer.h"

namespace margay::debug_info {
namespace {

using ptx::Lexer;
using ptx::Token;

/// Reads up to the next `.target`, since linked modules each have their own sections and labels.
class UnitReader {
 public:
  UnitReader(Lexer& lexer, Info& info) : lexer_(lexer), info_(info) {}

  void run() {
    while (!lexer_.at(Token::Kind::End) && !lexer_.accept(".target")) {
      const Token token = lexer_.next();
      if (token.text == ".loc") readLocation(token.position.line);
      if (token.text == ".file") readFile();
      if (token.text == ".section") readSection();
      if (token.text == ".func" || token.text == ".entry") enter(token.position.line, ir::kNone);
      if (token.kind == Token::Kind::Name && lexer_.at(":"))
        labels_[token.text] = token.position.line;
    }
    const Sections sections = assemble();
    for (const auto& [call, scope] : calls_) {
      const auto& [parent, site, label, offset] = call;
      info_.scopes[scope].name = stringAt(sections.strings, labels_[label] + offset);
      info_.scopes[scope].callFile = files_[site[0]];
    }
    addDwarf(
        sections, [&](u64 /*table*/, u64 number) { return files_[firstFile_ + number - 1]; },
        info_);
  }

 private:
  /// A file, a line and a column.
  using Site = std::array<u64, 3>;
  struct Data {
    std::vector<std::byte> bytes;
    std::map<u64, Reference> names;
  };

  Site readSite() { return {parseInteger(lexer_), parseInteger(lexer_), parseInteger(lexer_)}; }
  u64 readOffset() { return static_cast<u64>(parseOffset(lexer_).value_or(0)); }

  void enter(u32 line, u32 scope) {
    if (info_.scopeAt(line) != scope) info_.innermost[line] = scope;
  }

  /// A call is in whatever function was last said to be at its site.
  void readLocation(u32 line) {
    const Site site = readSite();
    u32 scope = ir::kNone;
    if (lexer_.accept(",")) {
      lexer_.expect("function_name");
      const std::string_view label = lexer_.next().text;
      const u64 offset = readOffset();
      lexer_.expect(",");
      lexer_.expect("inlined_at");
      const Site caller = readSite();
      const u32 parent = scopesAt_.try_emplace(caller, ir::kNone).first->second;
      const auto [call, fresh] =
          calls_.try_emplace({parent, caller, label, offset}, info_.scopes.size());
      if (fresh)
        info_.scopes.push_back({Scope::Kind::Inlined, parent, "", "", static_cast<u32>(caller[1])});
      scope = call->second;
    }
    scopesAt_[site] = scope;
    // An instruction of line 0 keeps the line before, and so its function.
    if (site[1] != 0) enter(line, scope);
  }

  void readFile() {
    const u64 number = parseInteger(lexer_);
    firstFile_ = std::min(firstFile_, number);
    files_[number] = ptx::readPath(lexer_);
  }

  void readSection() {
    Data& data = data_[lexer_.next().text];
    while (!lexer_.at(Token::Kind::End) && !lexer_.accept("{")) lexer_.next();
    for (u32 size = 1; !lexer_.accept("}");) {
      if (lexer_.accept(",")) continue;
      if (lexer_.at(".b8") || lexer_.at(".b16") || lexer_.at(".b32") || lexer_.at(".b64")) {
        const std::string_view width = lexer_.next().text;
        size = width == ".b8" ? 1 : width == ".b16" ? 2 : width == ".b32" ? 4 : 8;
        continue;
      }
      u64 value = 0;
      if (lexer_.at(Token::Kind::Name) || lexer_.at(Token::Kind::Directive)) {
        const std::string_view name = lexer_.next().text;
        if (lexer_.accept(":")) {
          labels_[name] = data.bytes.size();
          continue;
        }
        data.names[data.bytes.size()] = {readOffset(), name};
      } else {
        value = parseInteger(lexer_);
      }
      const auto bytes = std::as_bytes(std::span(&value, 1)).first(size);
      data.bytes.insert(data.bytes.end(), bytes.begin(), bytes.end());
    }
  }

  /// A name is a label's, a section's, which stands for 0, or a variable's.
  Sections assemble() const {
    Sections sections;
    for (const auto& [name, data] : data_) {
      Section* section = sections.find(name);
      if (section == nullptr) continue;
      *section = {data.bytes, data.names};
      for (auto& [offset, reference] : section->references) {
        const auto label = labels_.find(reference.symbol);
        if (label != labels_.end()) reference = {label->second + reference.value};
        if (reference.symbol.starts_with('.')) reference.symbol = {};
      }
    }
    return sections;
  }

  Lexer& lexer_;
  Info& info_;
  std::unordered_map<std::string_view, u64> labels_;  ///< To lines, or to offsets in sections.
  std::map<std::string_view, Data> data_;
  std::map<u64, std::string> files_;
  u64 firstFile_ = ~u64{0};  ///< Linking renumbers files, but not in DWARF's bytes.
  std::map<Site, u32> scopesAt_;
  /// By the caller's scope, its site, and the label and offset of the callee's name.
  std::map<std::tuple<u32, Site, std::string_view, u64>, u32> calls_;
};

}  // namespace

void readPtx(const ptx::Source& source, Info& info) {
  if (source.text.find(".section") == source.text.npos) return;
  for (Lexer lexer(source); !lexer.at(Token::Kind::End);) UnitReader(lexer, info).run();
}

}  // namespace margay::debug_info
