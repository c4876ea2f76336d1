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

// Option values by name, as text: the form in which files store them.
using Settings = std::map<std::string, std::string>;

template <class T>
struct Range {
  T min;
  T max;
};

// How an option's value names files or folders.
struct PathSyntax {
  std::vector<std::string> words;  // Values that are not paths, such as "builtin".
  char separator = '\0';           // Between paths, if the value may hold several.
};

struct Option {
  enum class Kind : std::uint8_t { kNumber, kText, kFlag, kList, kArgument };

  std::string name;
  Kind kind;
  std::string accepts;  // "2 to 19", "auto, cpu or cuda", "FILE"
  std::string help;
  std::function<bool(std::string_view)> parse;  // False if the text is not acceptable.
  std::function<std::string()> show;            // The value as files store it.
  std::vector<std::string> choices;             // The words that a shell completes.
  std::optional<PathSyntax> paths;
  std::string zero_word;  // "auto" or "none", if a number takes that word. Files store it as 0.
  std::string group;      // The heading under which the help lists it.

  // The value as a person would type it.
  std::string show_to_user() const;
};

class Options {
  template <class Field>
  struct NumberOf {
    using Type = Field;
  };
  template <class Number>
  struct NumberOf<std::optional<Number>> {
    using Type = Number;
  };

 public:
  void add(std::string name, int& field, Range<int> range, std::string help);
  void add(std::string name, std::int64_t& field, Range<std::int64_t> range, std::string help);
  void add(std::string name, float& field, Range<float> range, std::string help);
  void add(std::string name, double& field, Range<double> range, std::string help);

  // A positive number up to `most`, or the word `auto`, which leaves the choice to kiai. The word
  // empties a field that is a std::optional, and sets any other to 0.
  template <class Field>
  void add_or_auto(std::string name, Field& field, typename NumberOf<Field>::Type most,
                   std::string help) {
    add_or_word("auto", std::move(name), field, most, std::move(help));
  }
  // The same with the word `none`, which turns a limit or a method off.
  template <class Field>
  void add_or_none(std::string name, Field& field, typename NumberOf<Field>::Type most,
                   std::string help) {
    add_or_word("none", std::move(name), field, most, std::move(help));
  }

  // A switch. On a command line, --NAME turns it on and --no-NAME turns it off.
  void add_flag(std::string name, bool& field, std::string help);
  void add_text(std::string name, std::string& field, std::string accepts, std::string help);
  // The same, but the text may be empty.
  void add_optional_text(std::string name, std::string& field, std::string accepts,
                         std::string help);
  // May be given many times.
  void add_list(std::string name, std::vector<std::string>& field, std::string accepts,
                std::string help);
  // Given by position. It is required unless its name is in brackets, as in "[DIR]".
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

  void add(Option option);
  // Marks the value of the option that was added last as one or more paths.
  void holds_paths(PathSyntax syntax) { all_.back().paths = std::move(syntax); }
  // For a command on which one of a shared set of options has no effect.
  void remove(std::string_view name);

  // The help lists the options that are added from now on under this heading.
  void begin_group(std::string heading) { group_ = std::move(heading); }
  // Moves the options that a `Part` declares under another heading.
  template <class Part>
  void regroup(const std::string& heading) {
    Part part;
    Options moved;
    part.declare(moved);
    for (Option& option : all_) {
      if (moved.has(option.name)) option.group = heading;
    }
  }

  // Throws UsageError for an unknown name or an unacceptable value. `_` in a name reads as `-`.
  void set(std::string_view name, std::string_view value) const;
  void set(const Settings& settings) const;

  bool has(std::string_view name) const;
  const Option& find(std::string_view name) const;
  const std::vector<Option>& all() const { return all_; }

  // The current values as a config file.
  std::string to_toml() const;
  // The same for nets and games, which get published: it names files, but not their folders.
  std::string to_public_toml() const;
  // Makes the paths in `settings` mean the same in any working directory.
  Settings with_absolute_paths(Settings settings) const;

 private:
  template <class Field>
  void add_or_word(const char* word, std::string name, Field& field,
                   typename NumberOf<Field>::Type most, std::string help);
  static std::string list_choices(const std::vector<std::string>& names);

  std::vector<Option> all_;
  std::string group_;
};

// The name and the value in "NAME=VALUE". Throws UsageError if there is no equals sign.
std::pair<std::string_view, std::string_view> split_assignment(std::string_view assignment);

// The candidate that `typed` is most likely a slip for, if any is near enough. Case is ignored.
std::optional<std::string> nearest_word(std::string_view typed,
                                        const std::vector<std::string>& candidates);

}  // namespace kiai
