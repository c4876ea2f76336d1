#include "go/rules.h"

#include "base/options.h"
#include "go/notation.h"

namespace kiai {

void declare_rules(Options& options, Rules& rules) {
  options.add("komi", rules.komi, {-kMaxKomi, kMaxKomi}, "Points added to White's score");
  options.add_choice("ko", rules.ko, {"simple", "positional", "situational"}, "Ko rule");
  options.add_flag("suicide", rules.suicide, "Allow suicide of two or more stones");
}

void declare_board_size(Options& options, BoardSize& size) {
  const auto parse = [&size](std::string_view text) {
    const std::optional<BoardSize> parsed = parse_board_size(text);
    size = parsed.value_or(size);
    return parsed.has_value();
  };
  options.add({"size", Option::Kind::kText, "N or WIDTHxHEIGHT, from 2 to 19", "Board size", parse,
               [&size] { return format_board_size(size); }});
}

}  // namespace kiai
