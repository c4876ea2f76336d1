// The rules of one game, as a value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "go/types.h"

namespace kiai {
class Options;
}

namespace kiai::go {

enum class KoRule : std::uint8_t {
  kSimple,       // No immediate recapture of a single stone.
  kPositional,   // No earlier board may recur.
  kSituational,  // No earlier board may recur with the same player to move.
};

enum class Scoring : std::uint8_t { kArea, kTerritory };

enum class Tax : std::uint8_t {
  kNone,
  kSeki,  // Points in a seki do not count.
  kAll,   // Nor do two points of each living group.
};

// What White gets for N handicap stones.
enum class HandicapBonus : std::uint8_t { kNone, kN, kNMinusOne };

inline constexpr float kMaxKomi = 1000;
inline constexpr float kButtonPoints = 0.5F;

struct Rules {
  KoRule ko = KoRule::kPositional;
  bool suicide = false;  // Of two or more stones; a lone stone's suicide is never legal.
  float komi = 7;        // Added to White's score. An even score is a draw.
  Scoring scoring = Scoring::kArea;
  Tax tax = Tax::kNone;
  HandicapBonus handicap_bonus = HandicapBonus::kNone;
  bool button = false;         // Half a point for the first to pass.
  bool friendly_pass = false;  // Dead stones need not be captured before passing.

  bool operator==(const Rules&) const = default;

  // Plain rules count the area and nothing else, so a net need not be told them.
  Rules as_plain() const { return {ko, suicide, komi}; }
  bool is_plain() const { return *this == as_plain(); }
};

// "japanese", "New Zealand", "tromp_taylor"..., with that ruleset's usual komi.
std::optional<Rules> named_rules(std::string_view name);
// Ignores komi. Of several names for the same rules, the commonest.
std::optional<std::string_view> name_of_rules(const Rules& rules);

// The name, or else the parts as KataGo spells them in SGF: "koSIMPLEscoreAREAtaxNONEsui0".
std::string format_rules(const Rules& rules);
// Reads either form.
std::optional<Rules> parse_rules(std::string_view text);

// Declares `komi`, `ko` and `suicide`: all that self-play can vary.
void declare_rules(Options& options, Rules& rules);

// In place of declare_rules: declares `rules` and every part, so also `scoring`, `tax`, `button`,
// `handicap-bonus` and `friendly-pass`. A part that is given wins over `rules`, in either order.
void declare_ruleset(Options& options, Rules& rules);

// Declares `size`, which reads 9 or 9x13.
void declare_board_size(Options& options, BoardSize& size);

}  // namespace kiai::go
