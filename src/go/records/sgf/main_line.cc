#include "go/records/sgf/main_line.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "go/notation.h"
#include "go/records/sgf/rules.h"

namespace kiai::go {

std::optional<Color> SgfProperty::mover() const {
  return name.size() == 1 ? parse_color(name) : std::nullopt;
}

bool SgfProperty::is_pass() const {
  return value.empty() || value == "tt" || to_lower(value) == "pass";
}

std::optional<Color> SgfProperty::set_up_color() const {
  if (value.empty()) return std::nullopt;
  if (name == "AB") return Color::kBlack;
  if (name == "AW") return Color::kWhite;
  if (name == "AE") return Color::kEmpty;
  return std::nullopt;
}

std::string SgfProperty::quoted() const {
  constexpr std::size_t kMostBytes = 30;
  return fmt::format("{} \"{}\"", name, printable(value.substr(0, kMostBytes)));
}

std::string SgfProperty::complaint(std::string_view cause) const {
  return fmt::format("line {}: {}: {}", line, quoted(), cause);
}

SgfMainLine::SgfMainLine(const SgfTree& tree) {
  int node = 0;
  for (const int index : tree.main_line()) {
    for (const SgfNode::Property& property : tree.nodes[index].properties) {
      for (const std::string& value : property.values) {
        properties_.push_back({node, property.line, property.name, trim(value)});
      }
    }
    ++node;
  }
}

const SgfProperty* SgfMainLine::find(std::string_view name) const {
  const auto found = std::ranges::find_if(properties_, [&](const SgfProperty& property) {
    return property.name == name && !property.value.empty();
  });
  return found == properties_.end() ? nullptr : &*found;
}

const SgfProperty* SgfMainLine::first_move() const {
  const auto found = std::ranges::find_if(
      properties_, [](const SgfProperty& property) { return property.mover().has_value(); });
  return found == properties_.end() ? nullptr : &*found;
}

bool SgfMainLine::has_set_up_before_moves() const {
  const SgfProperty* move = first_move();
  return std::ranges::any_of(properties_, [&](const SgfProperty& property) {
    return property.set_up_color() && (move == nullptr || property.node <= move->node);
  });
}

bool SgfMainLine::was_written_by(std::string_view program) const {
  return std::ranges::any_of(properties_, [&](const SgfProperty& property) {
    return property.name == "AP" && to_lower(property.value).find(program) != std::string::npos;
  });
}

BoardSize SgfMainLine::size() const {
  const SgfProperty* property = find("SZ");
  if (property == nullptr) return {19, 19};
  std::string text(property->value);
  std::ranges::replace(text, ':', 'x');
  std::erase(text, ' ');
  if (const auto size = parse_board_size(text)) return *size;
  throw Error(property->complaint(fmt::format("sides run from {} to {}", kMinSide, kMaxSide)));
}

std::optional<Rules> SgfMainLine::rules() const {
  const SgfProperty* name = find("RU");
  return name == nullptr ? std::nullopt : parse_sgf_rules(name->value);
}

int SgfMainLine::handicap() const {
  const SgfProperty* stones = find("HA");
  return stones == nullptr ? 0 : parse_number<int>(stones->value).value_or(0);
}

}  // namespace kiai::go
