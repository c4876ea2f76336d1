#include "go/sgf_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "base/error.h"
#include "base/text.h"
#include "go/sgf_encoding.h"

namespace kiai {
namespace {

// No longer name means anything, and each value holds a copy of its name.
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
  Parser(std::string_view text, std::size_t start, SgfEncoding encoding)
      : rest_(text), encoding_(encoding) {
    take(start);
  }

  // The main line takes the first branch everywhere, so it ends at the first `)`.
  std::vector<SgfProperty> main_line() {
    std::vector<SgfProperty> properties;
    int node = -1;
    for (skip_space(); !rest_.empty() && rest_[0] != ')'; skip_space()) {
      if (is_letter(rest_[0])) {
        take_property([&](const std::string& name, int line, std::string_view value) {
          properties.push_back({node, line, name, trim(value)});
        });
      } else if (rest_[0] == ';' || rest_[0] == '(') {
        if (take(1) == ";") ++node;
      } else {
        fail_at_stray_character();
      }
    }
    return properties;
  }

  // A game that lacks its last `)` ends with the text.
  SgfTree tree() {
    constexpr int kNoNode = -1;
    SgfTree tree;
    int node = kNoNode;
    std::vector<int> forks;
    do {
      if (is_letter(rest_[0])) {
        node = std::max(node, 0);
        take_property([&](const std::string& name, int /*line*/, std::string_view value) {
          count_tree_part();
          std::vector<SgfNode::Property>& properties = tree.nodes[node].properties;
          if (name.empty()) return;
          if (properties.empty() || properties.back().name != name) properties.push_back({name});
          properties.back().values.emplace_back(value);
        });
      } else if (skip(';')) {
        count_tree_part();
        node = node == kNoNode ? 0 : tree.add_child(node);
      } else if (skip('(')) {
        forks.push_back(node);
      } else if (skip(')')) {
        node = forks.back();
        forks.pop_back();
      } else {
        fail_at_stray_character();
      }
      skip_space();
    } while (!forks.empty() && !rest_.empty());
    return tree;
  }

  std::string_view rest() const { return rest_; }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("line {}: {}", line_, cause));
  }

  [[noreturn]] void fail_at_stray_character() const {
    fail(fmt::format("{:?} stands outside any value; remove it, or write a ] in text as \\]",
                     rest_.substr(0, 1)));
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

  // Calls `keep` with the name, the line and each value.
  template <class Keep>
  void take_property(Keep keep) {
    const std::string name =
        property_name(take(std::ranges::find_if_not(rest_, is_letter) - rest_.begin()));
    skip_space();
    if (!rest_.starts_with('[')) fail("a property name has no [value] after it; add one");
    for (; rest_.starts_with('['); skip_space()) {
      const int line = line_;
      keep(name, line, take_value());
    }
  }

  std::string_view take_value() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != ']') {
      if (rest_[end] == '\\') ++end;
      end += starts_with_byte_pair(rest_.substr(end), encoding_) ? 2 : 1;
    }
    if (end >= rest_.size()) fail("the record is cut off inside a value; save or copy it again");
    return take(end + 1).substr(1, end - 1);
  }

  std::string_view rest_;
  SgfEncoding encoding_;
  int line_ = 1;
  std::size_t tree_size_ = 0;
};

// A node, or the properties of a root whose `;` a server left out.
bool opens_game(std::string_view text) {
  const std::size_t letters = std::ranges::find_if_not(text, is_upper) - text.begin();
  return text.starts_with(';') || (letters == 2 && text.substr(letters).starts_with('['));
}

// Whatever comes before the game, such as a mail header, is skipped.
std::size_t search_for_game(std::string_view text) {
  for (std::size_t at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
    if (opens_game(trim(text.substr(at + 1, text.find('(', at + 1) - at)))) return at;
  }
  return std::string_view::npos;
}

std::size_t find_game(std::string_view text) {
  const std::size_t start = search_for_game(text);
  if (start != std::string_view::npos) return start;
  throw Error("it holds no game, which would start with \"(;\"; give an SGF file");
}

}  // namespace

// CA is found by searching, because what stands before it cannot be parsed without it.
std::string_view declared_sgf_charset(std::string_view text) {
  const std::size_t at = text.find("CA[");
  return at == std::string_view::npos ? "" : text.substr(at + 3, text.find(']', at) - at - 3);
}

bool holds_sgf_game(std::string_view text) {
  return search_for_game(text) != std::string_view::npos;
}

ParsedSgf parse_sgf_tree(std::string_view text) {
  Parser parser(text, find_game(text), SgfEncoding::kAsciiSafe);
  return {parser.tree(), holds_sgf_game(parser.rest())};
}

std::vector<SgfProperty> parse_sgf_main_line(std::string_view text) {
  using enum SgfEncoding;
  const std::size_t start = find_game(text);
  if (is_utf8(text)) return Parser(text, start, kAsciiSafe).main_line();

  // CA is often missing or wrong, so the first reading that parses wins.
  const SgfEncoding declared = sgf_encoding_named(declared_sgf_charset(text.substr(start)));
  std::exception_ptr first_failure;
  for (const SgfEncoding encoding : {declared, kAsciiSafe, kDoubleByte, kShiftJis}) {
    try {
      return Parser(text, start, encoding).main_line();
    } catch (const Error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

}  // namespace kiai
