#include "go/records/sgf/tree.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "go/records/sgf/collection.h"

namespace kiai::go {
namespace {

std::string escaped_value(std::string_view text) {
  std::string value;
  for (const char c : text) {
    if (c == ']' || c == '\\') value += '\\';
    value += c;
  }
  return value;
}

// A line break after a backslash only wraps the file's text.
std::string unescaped_value(std::string_view value) {
  std::string text;
  bool is_escaped = false;
  for (const char c : value) {
    if (c == '\r') continue;
    if (is_escaped ? c != '\n' : c != '\\') text += c;
    is_escaped = !is_escaped && c == '\\';
  }
  return text;
}

void write_node(const SgfNode& node, std::string& sgf) {
  sgf += ';';
  std::string_view last_name;
  for (const SgfNode::Property& property : node.properties) {
    if (std::exchange(last_name, property.name) != property.name) sgf += property.name;
    for (const std::string& value : property.values) sgf.append("[").append(value).append("]");
  }
}

}  // namespace

bool SgfNode::has(std::string_view name) const {
  return std::ranges::find(properties, name, &Property::name) != properties.end();
}

std::string SgfNode::text(std::string_view name) const {
  std::string text;
  for (const Property& property : properties) {
    if (property.name != name) continue;
    for (const std::string& value : property.values) {
      text.append(text.empty() ? "" : "\n").append(unescaped_value(value));
    }
  }
  return text;
}

void SgfNode::add(std::string_view name, std::string_view text) {
  auto found = std::ranges::find(properties, name, &Property::name);
  if (found == properties.end()) found = properties.insert(found, Property{std::string(name), {}});
  found->values.push_back(escaped_value(text));
}

void SgfNode::add_comment(std::string_view text) {
  const auto found = std::ranges::find(properties, "C", &Property::name);
  if (found == properties.end()) return add("C", text);
  std::string& comment = found->values.front();
  comment.append(comment.empty() ? "" : "\n\n").append(escaped_value(text));
}

void SgfNode::remove(std::string_view name) {
  std::erase_if(properties, [&](const Property& property) { return property.name == name; });
}

int SgfTree::add_child(int parent) {
  const auto child = static_cast<int>(nodes.size());
  nodes.emplace_back();
  nodes[parent].children.push_back(child);
  return child;
}

int SgfTree::add_move(int parent, Color color, Move move, BoardSize size) {
  const int child = add_child(parent);
  nodes[child].add(color == Color::kBlack ? "B" : "W", sgf_coordinates(move, size));
  return child;
}

std::vector<int> SgfTree::main_line() const {
  std::vector<int> line{0};
  while (!nodes[line.back()].children.empty()) line.push_back(nodes[line.back()].children.front());
  return line;
}

std::vector<int> SgfTree::move_nodes() const {
  std::vector<int> moves;
  for (const int index : main_line()) {
    for (const SgfNode::Property& property : nodes[index].properties) {
      if (property.name != "B" && property.name != "W") continue;
      moves.insert(moves.end(), property.values.size(), index);
    }
  }
  return moves;
}

std::string SgfTree::to_sgf() const {
  constexpr int kOpen = -1;
  constexpr int kClose = -2;
  std::string sgf;
  std::vector<int> pending{kClose, 0, kOpen};
  while (!pending.empty()) {
    const int next = pending.back();
    pending.pop_back();
    if (next < 0) {
      sgf += next == kOpen ? '(' : ')';
      continue;
    }
    const std::size_t last = sgf.size() - 1;
    write_node(nodes[next], sgf);
    // An empty node keeps such a variation from being read as another game.
    if (next > 0 && sgf[last] == '(' && opens_root(std::string_view(sgf).substr(last))) {
      sgf.insert(last + 1, 1, ';');
    }
    const std::vector<int>& children = nodes[next].children;
    if (!children.empty()) sgf += '\n';
    if (children.size() == 1) {
      pending.push_back(children.front());
      continue;
    }
    for (const int child : std::views::reverse(children)) {
      pending.insert(pending.end(), {kClose, child, kOpen});
    }
  }
  return sgf + '\n';
}

std::string sgf_coordinates(Move move, BoardSize size) {
  if (move == kPass) return "";
  return {static_cast<char>('a' + size.x_of(move)), static_cast<char>('a' + size.y_of(move))};
}

}  // namespace kiai::go
