#include "cli/compat/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <optional>

#include "base/error.h"
#include "cli/catalog.h"
#include "cli/compat/flags.h"

namespace kiai::cli {
namespace {

constexpr std::string_view kNothingToTune =
    "kiai needs no tuning: it suits its threads and batches to the machine at each start.\n"
    "On a GPU without CUDA, `kiai tune` may find faster kernels.\n";

std::string katago_version_text() {
  return fmt::format(
      "KataGo v{}\nAnswered by kiai " KIAI_VERSION "\n",
      engine::EngineSettings{.dialect = engine::Dialect::kKataGo}.reported_version());
}

engine::Dialect dialect_of_program(const Path& program) {
  const std::string name = to_lower(program.filename().string());
  if (name.starts_with("katago")) return engine::Dialect::kKataGo;
  const bool is_leela_zero = name.starts_with("leelaz") || name.starts_with("leela-zero");
  return is_leela_zero ? engine::Dialect::kLeelaZero : engine::Dialect::kKiai;
}

// A negative number is not a flag.
bool is_flag_word(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (word[1] == '-' || std::isalpha(static_cast<unsigned char>(word[1])) != 0);
}

// "model" for -model, --model and --model=FILE.
std::string_view flag_name(std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return word.substr(0, word.find('='));
}

// Reads the arguments of one command as one dialect's.
class FlagReader {
 public:
  FlagReader(engine::Dialect dialect, std::string command)
      : dialect_(dialect), command_(std::move(command)), flags_(foreign_flags(dialect, command_)) {
    declare(command_);
  }

  // Whether `word` is a flag of the dialect that we do not have ourselves.
  bool is_foreign(std::string_view word) const {
    if (!is_flag_word(word) || word == "-h" || word == "--help") return false;
    if (word.starts_with("--") && has_option(flag_name(word)) && flag_name(word) != "config") {
      return false;
    }
    if (const ForeignFlag* flag = find_named(word)) return flag->name == flag_name(word);
    // Leela Zero lets a value or more flags follow a letter, but "-visits" is a slip for our
    // option.
    return !word.starts_with("--") && find_letter(word[1]) != nullptr &&
           !has_option(flag_name(word));
  }

  CommandLine read(const std::vector<std::string>& arguments, const Path& program) && {
    for (words_.assign(arguments.begin(), arguments.end()); !words_.empty();) read_word();
    if (settings_.contains("version")) return {.answer = katago_version_text()};
    if (settings_.contains("tune")) return {.answer = std::string(kNothingToTune)};
    if (settings_.contains("benchmark")) declare(command_ = "benchmark");
    if (settings_.contains("help")) return {dialect_, {command_, "--help"}};

    // Leela Zero has no JSON protocol, and so no version that its clients could parse.
    settings_["dialect"] =
        dialect_ == engine::Dialect::kKataGo || command_ == "analysis" ? "katago" : "leelaz";
    for (const auto& [option, file] : default_files(dialect_, command_, program)) {
      const auto names_it = [&](const std::string& word) {
        return is_flag_word(word) && flag_name(word) == option;
      };
      if (std::ranges::none_of(passed_, names_it)) settings_.emplace(option, file);
    }
    CommandLine line{dialect_, {command_}, unused_};
    for (const auto& [option, value] : settings_) {
      if (has_option(option)) line.arguments.push_back(fmt::format("--{}={}", option, value));
    }
    line.arguments.insert(line.arguments.end(), passed_.begin(), passed_.end());
    return line;
  }

 private:
  void declare(std::string_view command) { declared_.emplace(*find_command(command)); }

  bool has_option(std::string_view name) const { return declared_->options.has(name); }

  const ForeignFlag* find_letter(char letter) const {
    const auto found = std::ranges::find(flags_, letter, &ForeignFlag::letter);
    return found == flags_.end() ? nullptr : &*found;
  }

  // KataGo's names follow one dash or two. Leela Zero's follow two, and may be cut short.
  const ForeignFlag* find_named(std::string_view word) const {
    const std::string_view name = flag_name(word);
    const bool is_leela_zero = dialect_ == engine::Dialect::kLeelaZero;
    if (is_leela_zero && !word.starts_with("--")) return nullptr;
    const auto exact = std::ranges::find(flags_, name, &ForeignFlag::name);
    if (exact != flags_.end()) return &*exact;
    const auto extends = [&](const ForeignFlag& flag) { return flag.name.starts_with(name); };
    if (!is_leela_zero || has_option(name) || std::ranges::count_if(flags_, extends) != 1) {
      return nullptr;
    }
    return &*std::ranges::find_if(flags_, extends);
  }

  std::string take_word() {
    std::string word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  void read_word() {
    const std::string word = take_word();
    if (const ForeignFlag* flag = is_flag_word(word) ? find_named(word) : nullptr) {
      const std::size_t equals = word.find('=');
      use(*flag, word, equals == std::string::npos ? "" : word.substr(equals + 1));
    } else if (is_flag_word(word) && word[1] != '-' && find_letter(word[1]) != nullptr) {
      read_letters(word);
    } else {
      passed_.push_back(word);
    }
  }

  // As in -g, -t4 and -gqw FILE.
  void read_letters(const std::string& word) {
    for (std::size_t i = 1; i < word.size(); ++i) {
      const ForeignFlag* flag = find_letter(word[i]);
      if (flag == nullptr)
        throw UsageError(fmt::format("there is no flag -{} in {}", word[i], word));
      use(*flag, std::string{'-', word[i]}, flag->takes_value ? word.substr(i + 1) : "");
      if (flag->takes_value) return;
    }
  }

  void use(const ForeignFlag& flag, const std::string& spelling, std::string value) {
    if (flag.takes_value && value.empty()) {
      if (words_.empty()) throw UsageError(fmt::format("{} needs a value after it", spelling));
      value = take_word();
    }
    if (flag.effect == ForeignFlag::Effect::kUnused) unused_.push_back(spelling);
    if (flag.effect != ForeignFlag::Effect::kSets) return;
    if (flag.convert != nullptr) {
      if (flag.convert(value, settings_)) return;
      throw UsageError(fmt::format("{} cannot be '{}'; give {}", spelling, value, flag.accepts));
    }
    if (flag.option.ends_with("config")) {  // These add up, in order.
      if (!value.empty()) passed_.push_back(fmt::format("--{}={}", flag.option, value));
      return;
    }
    if (flag.takes_value && value.empty()) throw UsageError(spelling + " cannot be empty");
    settings_[std::string(flag.option)] = value.empty() ? flag.implied : value;
  }

  engine::Dialect dialect_;
  std::string command_;
  std::span<const ForeignFlag> flags_;
  std::optional<DeclaredCommand> declared_;
  std::deque<std::string> words_;
  Settings settings_;
  std::vector<std::string> passed_;  // They follow settings_, and so win.
  std::vector<std::string> unused_;
};

}  // namespace

CommandLine translate_command_line(const std::string& program, std::vector<std::string> arguments) {
  const engine::Dialect named = dialect_of_program(program);
  const std::string first = arguments.empty() ? "" : arguments.front();
  if (first == "version" || (named == engine::Dialect::kKataGo && first.ends_with("-version"))) {
    return {.answer = katago_version_text()};
  }
  if (first == "tuner") return {.answer = std::string(kNothingToTune)};

  const bool has_command =
      first == "gtp" || first == "analysis" || first == "benchmark" || first == "genconfig";
  const bool is_bare = first.empty() ? named == engine::Dialect::kLeelaZero : is_flag_word(first);
  if ((!has_command && !is_bare) || first == "--version") return {named, std::move(arguments)};

  const std::string command = has_command ? first : "gtp";
  const std::vector<std::string> rest(arguments.begin() + (has_command ? 1 : 0), arguments.end());
  const auto shows = [&](engine::Dialect dialect) {
    const FlagReader reader(dialect, command);
    return std::ranges::any_of(rest,
                               [&](const std::string& word) { return reader.is_foreign(word); });
  };
  // Flags win over the program's name, as a client may start kiai under another engine's name.
  engine::Dialect dialect = named;
  if (has_command && shows(engine::Dialect::kKataGo)) {
    dialect = engine::Dialect::kKataGo;
  } else if (command != "genconfig" && shows(engine::Dialect::kLeelaZero)) {
    dialect = engine::Dialect::kLeelaZero;
  }
  if (dialect == engine::Dialect::kKiai || (dialect == engine::Dialect::kKataGo && !has_command)) {
    return {dialect, std::move(arguments)};
  }
  return FlagReader(dialect, command).read(rest, program);
}

}  // namespace kiai::cli
