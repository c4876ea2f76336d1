#include "go/sgf_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/utf16.h"
#include "go/notation.h"
#include "go/rectangle.h"
#include "go/sgf_parser.h"
#include "go/sgf_rules.h"

namespace kiai {
namespace {

using Properties = std::span<const SgfProperty>;

std::string complaint(const SgfProperty& property, std::string_view cause) {
  return fmt::format("line {}: {} {:?}: {}", property.line, property.name,
                     property.value.substr(0, 20), cause);
}

// Empty values count as absent.
const SgfProperty* find(Properties properties, std::string_view name) {
  const auto found = std::ranges::find_if(properties, [&](const SgfProperty& property) {
    return property.name == name && !property.value.empty();
  });
  return found == properties.end() ? nullptr : &*found;
}

bool mentions(Properties properties, std::string_view name, std::string_view word) {
  return std::ranges::any_of(properties, [&](const SgfProperty& property) {
    return property.name == name && to_lower(property.value).find(word) != std::string::npos;
  });
}

BoardSize read_size(Properties record) {
  const SgfProperty* property = find(record, "SZ");
  if (property == nullptr) return {19, 19};
  std::string text(property->value);
  std::ranges::replace(text, ':', 'x');
  std::erase(text, ' ');
  if (const auto size = parse_board_size(text)) return *size;
  throw Error(complaint(*property, fmt::format("sides run from {} to {}", kMinSide, kMaxSide)));
}

bool names_chinese_rules(Properties record) {
  const SgfProperty* name = find(record, "RU");
  const std::optional<Rules> rules = name == nullptr ? std::nullopt : parse_sgf_rules(name->value);
  return rules && format_rules(*rules).starts_with("chinese");
}

// Chinese counting states komi in stones, worth two points each, which a quarter gives away. Fox
// writes hundredths; its files lose their AP in other editors, but hardly anyone means such a komi.
float komi_in_points(float komi, Properties record, BoardSize size) {
  const bool is_fox = mentions(record, "AP", "foxwq");
  if (!is_fox && mentions(record, "AP", "kiai")) return komi;
  const float magnitude = std::fabs(komi);
  const bool is_chinese = names_chinese_rules(record);
  const bool has_quarter = std::fmod(magnitude, 0.5F) == 0.25F;
  if (has_quarter && (is_fox || is_chinese)) return std::clamp(2 * komi, -kMaxKomi, kMaxKomi);

  const bool in_hundredths = is_fox || magnitude > std::clamp(size.area(), 99, 250);
  if (!in_hundredths || std::fmod(komi, 25.0F) != 0) return komi;
  const bool in_stones = std::fmod(komi, 50.0F) != 0 || (magnitude <= 400 && is_chinese);
  return komi / (in_stones ? 50.0F : 100.0F);
}

// Several Asian servers write KO, and FF[3] has KI in half points.
float read_komi(Properties record, BoardSize size, float usual) {
  for (const std::string_view name : {"KM", "KO", "KI"}) {
    const SgfProperty* property = find(record, name);
    if (property == nullptr) continue;
    std::string text(property->value);
    std::ranges::replace(text, ',', '.');
    const std::optional<float> komi = parse_number<float>(text);
    if (komi && std::fabs(*komi) <= kMaxKomi) {
      return name == "KI" ? *komi / 2 : komi_in_points(*komi, record, size);
    }
    log_line(complaint(*property, "not a komi, so it is ignored"));
  }
  return usual;
}

Rules read_rules(Properties record, BoardSize size, const Rules& defaults) {
  const SgfProperty* name = find(record, "RU");
  Rules rules = name == nullptr ? defaults : parse_sgf_rules(name->value).value_or(defaults);
  rules.komi = read_komi(record, size, defaults.komi);
  return rules;
}

Point read_point(std::string_view text, BoardSize size) {
  const auto within = [](char letter, int side) { return letter >= 'a' && letter < 'a' + side; };
  if (text.size() != 2 || !within(text[0], size.width) || !within(text[1], size.height)) {
    throw Error(fmt::format("not a point of the {} board; check SZ", format_board_size(size)));
  }
  return size.point(text[0] - 'a', text[1] - 'a');
}

std::optional<Color> mover_of(const SgfProperty& property) {
  return property.name.size() == 1 ? parse_color(property.name) : std::nullopt;
}

std::optional<Color> set_up_color_of(const SgfProperty& property) {
  if (property.name == "AB") return Color::kBlack;
  if (property.name == "AW") return Color::kWhite;
  if (property.name == "AE") return Color::kEmpty;
  return std::nullopt;
}

// Follows a record node by node.
class Replay {
 public:
  Replay(Properties record, BoardSize size, const Rules& rules, int stop_before_move)
      : game_(size, rules), size_(size), stop_before_move_(stop_before_move) {
    const SgfProperty* handicap = find(record, "HA");
    if (handicap != nullptr && parse_number<int>(handicap->value) >= 2)
      first_mover_ = Color::kWhite;
    const auto is_move = [](const SgfProperty& any) { return mover_of(any).has_value(); };
    const auto first = std::ranges::find_if(record, is_move);
    if (first != record.end()) first_mover_ = *mover_of(*first);
  }

  // False once the move to stop before is reached.
  bool follow(Properties node) {
    current_ = &node.front();
    try {
      set_up(node);
      const bool goes_on = play_moves(node);
      if (game_.steps().size() <= kMaxSgfSteps) return goes_on;
      throw Error(fmt::format("a record may have at most {} moves; shorten it", kMaxSgfSteps));
    } catch (const Error& error) {
      throw Error(complaint(*current_, error.what()));
    }
  }

  const Game& game() const { return game_; }

 private:
  void set_up(Properties node) {
    std::vector<Game::Stone> stones;
    std::optional<Color> to_move;
    for (const SgfProperty& property : node) {
      if (property.name == "PL") to_move = parse_color(property.value);
      const std::optional<Color> color = set_up_color_of(property);
      if (!color || property.value.empty()) continue;
      current_ = &property;
      add_rectangle(property.value, *color, stones);
    }
    if (stones.empty() && !to_move) return;
    const Color usual = moves_ == 0 ? first_mover_ : game_.position().to_move();
    game_.set_up(stones, to_move.value_or(usual));
  }

  // `text` is one point, or two opposite corners with a colon between them.
  void add_rectangle(std::string_view text, Color color, std::vector<Game::Stone>& stones) const {
    const std::size_t colon = text.find(':');
    const Point a = read_point(text.substr(0, colon), size_);
    const Point b = colon == std::string_view::npos ? a : read_point(text.substr(colon + 1), size_);
    for (const Point point : rectangle_points(size_, a, b)) stones.push_back({color, point});
    if (stones.size() > kMaxSgfSteps) throw Error("the node sets up the same points over and over");
  }

  bool play_moves(Properties node) {
    for (const SgfProperty& property : node) {
      const std::optional<Color> mover = mover_of(property);
      if (!mover) continue;
      current_ = &property;
      if (++moves_ >= stop_before_move_) {
        game_.set_up({}, *mover);
        return false;
      }
      const bool is_pass =
          property.value.empty() || property.value == "tt" || to_lower(property.value) == "pass";
      game_.play(*mover, is_pass ? kPass : read_point(property.value, size_));
    }
    return true;
  }

  Game game_;
  BoardSize size_;
  int stop_before_move_;
  int moves_ = 0;
  Color first_mover_ = Color::kBlack;     // Whose turn an opening set-up without PL leaves.
  const SgfProperty* current_ = nullptr;  // The one to blame for a failure.
};

}  // namespace

void require_record_size(std::string_view bytes) {
  if (bytes.size() <= kMaxSgfBytes) return;
  throw Error(fmt::format("it is larger than {} MiB; save the game in a file of its own",
                          kMaxSgfBytes >> 20));
}

Game read_sgf(std::string_view text, const Rules& defaults, int stop_before_move) {
  require_record_size(text);
  const std::string narrow = narrow_utf16(text);
  const std::vector<SgfProperty> record = parse_sgf_main_line(narrow);
  if (const SgfProperty* kind = find(record, "GM"); kind != nullptr && kind->value != "1") {
    throw Error(complaint(*kind, "not a game of Go, which is GM[1]"));
  }
  const BoardSize size = read_size(record);
  Replay replay(record, size, read_rules(record, size, defaults), stop_before_move);
  for (auto begin = record.begin(); begin != record.end();) {
    const auto end = std::ranges::upper_bound(record, begin->node, {}, &SgfProperty::node);
    if (!replay.follow({begin, end})) break;
    begin = end;
  }
  return replay.game();
}

}  // namespace kiai
