// Walks a pattern and gives each of its fields a value.
#include "emulator/sass/decode/table/random_word.h"

namespace margay::sass::table {
namespace {

class Drawer {
 public:
  explicit Drawer(const std::function<u64()>& random) : random_(random) {}

  Word word() const { return word_; }

  void draw(const Pattern& pattern) {
    const Field& field = pattern.value.field;
    switch (pattern.action) {
      case Action::Sequence:
        for (const Pattern& child : pattern.children) draw(child);
        break;
      case Action::Choice:
        if (!pattern.children.empty()) draw(pattern.children[random_() % pattern.children.size()]);
        break;
      case Action::Equal: set(field, pattern.expected); break;
      case Action::PowerOfTwo: set(field, u64{1} << random_() % field.width()); break;
      case Action::NotEqual:
      case Action::Ignore: break;
      default:
        word_ = word_ | (field.place(partValue(pattern)) & ~chosen_);
        chosen_ = chosen_ | field.mask();
    }
  }

 private:
  void set(const Field& field, u64 value) {
    word_ = (word_ & ~field.mask()) | field.place(value);
    chosen_ = chosen_ | field.mask();
  }

  /// Zero and all ones (RZ, PT) are often spelled specially, so each comes up one time in eight.
  u64 partValue(const Pattern& pattern) {
    if (pattern.spellings.empty()) {
      const u64 kind = random_() % 8;
      return kind == 0 ? 0 : kind == 1 ? ~u64{0} : random_();
    }
    std::vector<u64> valid;
    for (u64 value = 0; value < pattern.spellings.size(); ++value) {
      if (pattern.spellings[value].valid) valid.push_back(value);
    }
    return valid.at(random_() % valid.size()) ^ pattern.value.flip;
  }

  const std::function<u64()>& random_;
  Word word_;
  Word chosen_;
};

}  // namespace

Word drawWord(const Pattern& pattern, const std::function<u64()>& random) {
  Drawer drawer(random);
  drawer.draw(pattern);
  return drawer.word();
}

}  // namespace margay::sass::table
