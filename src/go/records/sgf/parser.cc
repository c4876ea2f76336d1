#include "go/records/sgf/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/utf8.h"

namespace kiai::go {
namespace {

// No property has a longer name.
constexpr std::size_t kMaxNameLetters = 15;

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }

// FF[3] pads names with lower-case letters. A short name that has only those was typed by hand.
std::string property_name(std::string_view letters) {
  const bool is_typed = letters.size() <= 2 && std::ranges::none_of(letters, is_upper);
  std::string name;
  for (const char c : letters) {
    if (is_typed) name += static_cast<char>(c - 'a' + 'A');
    if (is_upper(c) && name.size() < kMaxNameLetters) name += c;
  }
  return name;
}

class Parser {
 public:
  explicit Parser(const RecordText& game) : rest_(game.text), line_(game.first_line) {}

  ParsedRecord parse(Variations variations) {
    constexpr int kNoNode = -1;
    SgfTree tree;
    int node = kNoNode;
    std::vector<int> forks;
    do {
      if (is_letter(rest_[0])) {
        node = std::max(node, 0);
        take_property(tree.nodes[node].properties);
      } else if (skip(';')) {
        count_tree_part();
        node = node == kNoNode ? 0 : tree.add_child(node);
      } else if (skip('(')) {
        forks.push_back(node);
      } else if (skip(')')) {
        // The main line takes the first branch everywhere, so it ends at the first `)`.
        if (variations == Variations::kSkip) return {std::move(tree)};
        node = forks.back();
        forks.pop_back();
      } else {
        fail_at_stray_character();
      }
      skip_space();
    } while (!forks.empty() && !rest_.empty());
    return {std::move(tree), !forks.empty()};
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("line {}: {}", line_, cause));
  }

  [[noreturn]] void fail_at_stray_character() const {
    fail(fmt::format("{:?} stands outside any value; remove it, or write a ] in text as \\]",
                     rest_.substr(0, utf8_character_bytes(rest_))));
  }

  void count_tree_part() {
    if (++tree_size_ <= kMaxSgfTreeSize) return;
    fail(fmt::format("a game may have at most {} nodes and values; remove variations",
                     kMaxSgfTreeSize));
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(char c) { return rest_.starts_with(c) && !take(1).empty(); }
  void skip_space() { take(rest_.find_first_not_of(" \t\r\n\v\f")); }

  void take_property(std::vector<SgfNode::Property>& properties) {
    const std::string name =
        property_name(take(std::ranges::find_if_not(rest_, is_letter) - rest_.begin()));
    skip_space();
    if (!rest_.empty() && rest_[0] != '[') fail("a property name has no [value] after it; add one");
    for (; rest_.starts_with('['); skip_space()) {
      count_tree_part();
      const int line = line_;
      const std::string_view value = take_value();
      if (name.empty()) continue;
      if (properties.empty() || properties.back().name != name) {
        properties.push_back({name, {}, line});
      }
      properties.back().values.emplace_back(value);
    }
  }

  std::string_view take_value() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != ']') end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) fail("the record is cut off inside a value; save or copy it again");
    return take(end + 1).substr(1, end - 1);
  }

  std::string_view rest_;
  int line_;
  std::size_t tree_size_ = 0;
};

}  // namespace

ParsedRecord parse_sgf(const RecordText& game, Variations variations) {
  return Parser(game).parse(variations);
}

}  // namespace kiai::go
