// Option declarations. One entry binds a name to a field and states its range and meaning; the
// command line, config files, validation, help and the reference page all work from that entry.
// A field's value when it is declared is its default. Fields must outlive the Options.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"

namespace kiai {

// Option values by name, as text.
using Settings = std::map<std::string, std::string>;

template <class T>
struct Range {
  T min;
  T max;
};

// How an option's value names files or folders.
struct PathSyntax {
  std::vector<std::string> words;  // Values that name none.
  char separator = '\0';           // If it may name several.
};

struct Option {
  enum class Kind : std::uint8_t { kNumber, kText, kFlag, kList, kArgument };

  std::string name;
  Kind kind;
  std::string accepts;  // "2 to 19", "auto, cpu or cuda", "FILE"
  std::string help;
  std::function<bool(std::string_view)> parse;  // False if the text is not acceptable.
  std::function<std::string()> show;
  std::vector<std::string> choices;  // All that it accepts, if that is a few words.
  std::optional<PathSyntax> paths;
};

class Options {
 public:
  void add(std::string name, int& field, Range<int> range, std::string help);
  void add(std::string name, std::int64_t& field, Range<std::int64_t> range, std::string help);
  void add(std::string name, float& field, Range<float> range, std::string help);
  void add(std::string name, double& field, Range<double> range, std::string help);
  void add_flag(std::string name, bool& field, std::string help);
  void add_text(std::string name, std::string& field, std::string accepts, std::string help);
  // The same, but empty text turns it off again.
  void add_optional_text(std::string name, std::string& field, std::string accepts,
                         std::string help);
  // May be given many times.
  void add_list(std::string name, std::vector<std::string>& field, std::string accepts,
                std::string help);
  // Required, and given by position.
  void add_argument(std::string name, std::string& field, std::string help);

  // `names` lists the enumerators, which count from zero, in lower case.
  template <class Enum>
  void add_choice(std::string name, Enum& field, const std::vector<std::string>& names,
                  std::string help) {
    const auto parse = [&field, names](std::string_view text) {
      const auto found = std::ranges::find(names, to_lower(text));
      if (found != names.end()) field = static_cast<Enum>(found - names.begin());
      return found != names.end();
    };
    add({std::move(name), Option::Kind::kText, list_choices(names), std::move(help), parse,
         [&field, names] { return names[static_cast<std::size_t>(field)]; }, names});
  }

  void add(Option option) { all_.push_back(std::move(option)); }
  // Says so of the option that was added last.
  void holds_paths(PathSyntax syntax) { all_.back().paths = std::move(syntax); }

  // Throws UsageError for an unknown name or an unacceptable value. `_` in a name reads as `-`.
  void set(std::string_view name, std::string_view value) const;
  void set(const Settings& settings) const;

  const Option& find(std::string_view name) const;
  const std::vector<Option>& all() const { return all_; }

  // The current values as a config file.
  std::string to_toml() const;
  // For nets and games, which get published: it names files, but not where this machine has them.
  std::string to_public_toml() const;
  // So that they mean the same in any working directory.
  Settings with_absolute_paths(Settings settings) const;

 private:
  static std::string list_choices(const std::vector<std::string>& names);

  std::vector<Option> all_;
};

}  // namespace kiai
