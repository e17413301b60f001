#include "emulator/ptx/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/ptx/parse/lexer.h"

namespace margay::ptx {
namespace {

enum class Linkage : u8 { Private, External, Weak, Visible };

/// A name at the top level of a module.
struct Entry {
  Token name;
  Linkage linkage = Linkage::Private;
  bool defined = false;
  std::string_view statement;  ///< Empty if it declares other names too.
};

/// What linking needs to know of an input.
struct Unit {
  const Source* source = nullptr;
  bool taken = false;
  std::string_view version;
  std::vector<Entry> entries;
  std::unordered_set<std::string_view> used;
  u64 lastFile = 0;
};

u64 numberOf(const Token& token) {
  std::string_view text = token.text;
  return takeNumber<u32>(text).value_or(0);
}

class Scanner {
 public:
  explicit Scanner(const Source& source) : lexer_(source), unit_{&source} {}

  Unit run() {
    while (!lexer_.at(Token::Kind::End)) {
      const Token first = lexer_.next();
      if (first.text == ".version") {
        unit_.version = lexer_.next().text;
      } else if (first.text == ".file") {
        unit_.lastFile = std::max(unit_.lastFile, numberOf(lexer_.next()));
      } else if (first.text == ".alias") {
        const std::string_view alias = lexer_.next().text;
        for (Entry& entry : unit_.entries) entry.defined |= entry.name.text == alias;
      } else if (first.text == "{") {
        skipGroup(false);
      } else if (const std::optional<Linkage> linkage = linkageOf(first.text)) {
        scanStatement(first, *linkage, lexer_.next().text);
      } else if (isAnyOf(first.text, {".entry", ".func", ".global", ".const", ".shared"})) {
        scanStatement(first, Linkage::Private, first.text);
      }
    }
    return std::move(unit_);
  }

 private:
  static std::optional<Linkage> linkageOf(std::string_view word) {
    if (word == ".extern") return Linkage::External;
    if (word == ".visible") return Linkage::Visible;
    return isAnyOf(word, {".weak", ".common"}) ? std::optional(Linkage::Weak) : std::nullopt;
  }

  void scanStatement(const Token& first, Linkage linkage, std::string_view kind) {
    const bool function = kind == ".entry" || kind == ".func";
    const size_t start = unit_.entries.size();
    bool hasBody = false;
    bool expectsName = true;
    while (!hasBody && !lexer_.at(Token::Kind::End) && !lexer_.accept(";")) {
      const Token token = lexer_.next();
      if (token.text == "{" || token.text == "(") {
        skipGroup(true);
        hasBody = function && token.text == "{";
      } else if (token.text == ",") {
        expectsName = !function;
      } else if (token.text == ".pragma") {
        while (!lexer_.at(Token::Kind::End) && lexer_.next().text != ";") {
        }
      } else if (token.kind == Token::Kind::Name && std::exchange(expectsName, false)) {
        unit_.entries.push_back({token, linkage});
      } else if (token.kind == Token::Kind::Name) {
        unit_.used.insert(token.text);
      }
    }
    // An external shared array is the dynamic shared memory, which nothing defines.
    if (linkage == Linkage::External && kind == ".shared") unit_.entries.resize(start);
    const std::span<Entry> added = std::span(unit_.entries).subspan(start);
    for (Entry& entry : added) entry.defined = function ? hasBody : linkage != Linkage::External;
    if (added.size() == 1) added.front().statement = lexer_.textSince(first);
  }

  /// Passes the bracket that closes the one just read.
  void skipGroup(bool notesNames) {
    for (size_t depth = 1; depth != 0 && !lexer_.at(Token::Kind::End);) {
      const Token token = lexer_.next();
      if (token.kind == Token::Kind::Name && notesNames) unit_.used.insert(token.text);
      if (token.text == "{" || token.text == "(") ++depth;
      if (token.text == "}" || token.text == ")") --depth;
    }
  }

  Lexer lexer_;
  Unit unit_;
};

class Linker {
 public:
  explicit Linker(std::span<const LinkInput> inputs) {
    for (const LinkInput& input : inputs) {
      Unit unit = Scanner(input.source).run();
      if (isDeviceRuntime(unit)) continue;
      units_.push_back(std::move(unit));
      if (!input.onDemand) take(units_.back());
    }
    for (bool grew = true; grew;) {
      grew = false;
      for (Unit& unit : units_) {
        if (unit.taken || !definesMissing(unit)) continue;
        take(unit);
        grew = true;
      }
    }
  }

  Linked write() {
    Linked linked{"", {missing_.begin(), missing_.end()}};
    if (!version_.empty()) linked.text = fmt::format(".version {}\n", version_);
    for (const Unit& unit : units_) {
      if (unit.taken) append(unit, linked.text);
    }
    return linked;
  }

 private:
  static bool exports(const Entry& entry) {
    return entry.defined && entry.linkage != Linkage::Private;
  }

  /// Whether it is libcudadevrt, which needs NVIDIA's driver. Its calls are left to the emulator.
  static bool isDeviceRuntime(const Unit& unit) {
    return std::ranges::any_of(unit.entries, [](const Entry& entry) {
      return exports(entry) && entry.name.text == "cudaCGGetIntrinsicHandle";
    });
  }

  bool definesMissing(const Unit& unit) const {
    return std::ranges::any_of(unit.entries, [&](const Entry& entry) {
      return exports(entry) && missing_.contains(entry.name.text);
    });
  }

  void take(Unit& unit) {
    unit.taken = true;
    version_ = std::max(version_, unit.version);
    for (const Entry& entry : unit.entries) {
      const std::string_view name = entry.name.text;
      if (entry.linkage != Linkage::Private) names_.insert(name);
      if (exports(entry)) {
        define(unit, entry);
      } else if (entry.linkage != Linkage::Private && unit.used.contains(name) &&
                 !definitions_.contains(name) && !inDeviceRuntime(name)) {
        missing_.insert(name);
      }
    }
  }

  void define(const Unit& unit, const Entry& entry) {
    missing_.erase(entry.name.text);
    const Entry*& known = definitions_[entry.name.text];
    if (known != nullptr && entry.linkage == Linkage::Weak) return;
    if (known != nullptr && known->linkage != Linkage::Weak) {
      unit.source->fail(entry.name.position,
                        quoted(entry.name.text) + " is already defined by another input");
    }
    known = &entry;
  }

  std::unordered_map<std::string_view, std::string> renameClashes(const Unit& unit) {
    std::unordered_map<std::string_view, std::string> renamed;
    for (const Entry& entry : unit.entries) {
      const std::string_view name = entry.name.text;
      if (entry.defined && entry.linkage == Linkage::Private && !names_.insert(name).second)
        renamed[name] = fmt::format("{}$linked{}", name, ++renamings_);
    }
    return renamed;
  }

  /// The lengths of the weak definitions that lost, by where they start.
  std::unordered_map<const char*, size_t> overridden(const Unit& unit) const {
    std::unordered_map<const char*, size_t> lengths;
    for (const Entry& entry : unit.entries) {
      if (exports(entry) && definitions_.at(entry.name.text) != &entry)
        lengths[entry.statement.data()] = entry.statement.size();
    }
    return lengths;
  }

  void append(const Unit& unit, std::string& text) {
    const auto renamed = renameClashes(unit);
    const auto dropped = overridden(unit);
    const std::string& source = unit.source->text;
    const char* copied = source.data();
    const auto replace = [&](const char* start, size_t length, std::string_view with) {
      text.append(copied, start).append(with);
      copied = start + length;
    };
    std::string_view previous;
    for (Lexer lexer(*unit.source); !lexer.at(Token::Kind::End);) {
      const Token token = lexer.next();
      const char* start = token.text.data();
      const size_t length = token.text.size();
      if (start < copied) continue;
      if (token.text == ".version" || previous == ".version") {
        replace(start, length, "");
      } else if (token.kind == Token::Kind::Number) {
        if (isAnyOf(previous, {".file", ".loc", "inlined_at"}))
          replace(start, length, std::to_string(numberOf(token) + fileOffset_));
      } else if (const auto loser = dropped.find(start); loser != dropped.end()) {
        replace(start, loser->second, "");
      } else if (const auto name = renamed.find(token.text); name != renamed.end()) {
        // An opcode may be spelt like a name, but has modifiers.
        if (start[length] != '.') replace(start, length, name->second);
      }
      previous = token.text;
    }
    replace(source.data() + source.size(), 0, "\n");
    fileOffset_ += unit.lastFile;
  }

  std::deque<Unit> units_;
  std::string_view version_;
  std::unordered_map<std::string_view, const Entry*> definitions_;
  std::unordered_set<std::string_view> names_;  ///< Those that a private name must not have.
  std::set<std::string_view> missing_;
  u64 fileOffset_ = 0;
  u64 renamings_ = 0;
};

}  // namespace

bool inDeviceRuntime(std::string_view name) {
  return isAnyOf(name, {"vprintf", "malloc", "free", "__assertfail"}) || name.starts_with("cuda") ||
         name.starts_with("__cuda");
}

Linked link(std::span<const LinkInput> inputs) { return Linker(inputs).write(); }

}  // namespace margay::ptx
