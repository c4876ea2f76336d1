#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "cli/progress_bar.h"
#include "engine/json_text.h"
#include "engine/review_files.h"
#include "engine/review_words.h"
#include "engine/reviewer.h"

namespace kiai {
namespace {

// What the user knows better than the records.
struct RulesOverride {
  std::optional<Rules> rules;
  std::optional<float> komi;

  void declare(Options& options) {
    options.add({"rules", Option::Kind::kText, "chinese, japanese, aga or another ruleset",
                 "Rules in place of the records'; their komi stays",
                 [this](std::string_view text) { return (rules = parse_rules(text)).has_value(); },
                 [this] { return rules ? format_rules(*rules) : ""; }});
    options.add({"komi", Option::Kind::kNumber, fmt::format("{} to {}", -kMaxKomi, kMaxKomi),
                 "A komi in place of the records'",
                 [this](std::string_view text) {
                   komi = parse_number<float>(text);
                   return komi && std::fabs(*komi) <= kMaxKomi;
                 },
                 [this] { return komi ? fmt::format("{}", *komi) : ""; }});
  }

  void apply(Game& game) const {
    Rules changed = rules.value_or(game.position().rules());
    changed.komi = komi.value_or(game.position().rules().komi);
    game.set_rules(changed);
  }
};

std::string shown_path(const Path& path) { return printable(path.string()); }

// Before the searches, which may take minutes.
void prepare_folder_of(const Path& result) {
  const Path folder = absolute_path(result).parent_path();
  make_directory(folder);
  if (may_write_to(folder)) return;
  throw Error(fmt::format("cannot write to {}: {}; name another folder with --out", folder.string(),
                          last_system_error()));
}

class ReviewCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add({"GAMES...", Option::Kind::kArgument, "a file or a folder",
                 "SGF, GIB or NGF files, and folders to search for them",
                 [this](std::string_view text) { return !sources_.emplace_back(text).empty(); },
                 [] { return std::string(); }});
    options.add_text("out", out_, "DIR", "Where the results go; without it, beside each game");
    options.add_flag("json", json_, "Also write each review as JSON, and print JSON lines");
    options.add("top", top_, {0, 1000}, "How many of a game's mistakes to print");
    setup_.declare_net_and_device(options);
    settings_.declare(options);
    override_.declare(options);
    declare_layout(options, layout_);
  }

  void run(const Invocation& /*invocation*/) override {
    const std::vector<ReviewFile> files =
        plan_review_files(sources_, out_.empty() ? std::nullopt : std::optional<Path>(out_));
    if (files.empty()) throw Error("there is no game to review");
    settings_.has_built_in_net = is_built_in_net(setup_.net);
    LoadedEngine engine(setup_, layout_);
    Reviewer reviewer(engine.pool(), settings_);
    log_line(fmt::format("{}; {} visits a position", engine.description(), reviewer.visits()));

    ProgressBar bar;
    for (std::size_t opened = 0; opened < files.size() || !reviewer.is_done();) {
      if (opened < files.size() && reviewer.wants_game()) {
        const ReviewFile& file = files[opened++];
        survive_failure(file, [&] { open(file, reviewer); });
      } else {
        reviewer.advance(Seconds(0.1));
      }
      bar.update((opened - reviewer.games_left()) / files.size(),
                 fmt::format("game {} of {}", std::min(ended_ + 1, files.size()), files.size()));
    }
    if (failures_ == 0) return;
    throw Error(fmt::format("{} of {} files could not be reviewed", failures_, files.size()));
  }

 private:
  // One bad file does not stop the rest.
  void survive_failure(const ReviewFile& file, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      log_line(fmt::format("{}: {}", shown_path(file.game), printable(error.what())));
      ++failures_;
      ++ended_;
    }
  }

  void open(const ReviewFile& file, Reviewer& reviewer) {
    GameFile record = read_game_file(read_file(file.game, kMaxGameFileBytes));
    if (record.has_more_games) {
      log_line(fmt::format("{}: only the first of its games is reviewed", shown_path(file.game)));
    }
    override_.apply(record.game);
    prepare_folder_of(file.stem);
    const auto on_done = [this, &file, tree = std::move(record.tree)](const Review& review) {
      survive_failure(file, [&] { finish(file, review, tree); });
    };
    const Review& review = reviewer.add(std::move(record.game), {.on_done = on_done});
    for (const std::string& caveat : review.caveats()) {
      if (told_caveats_.insert(caveat).second) log_line(caveat);
    }
  }

  void finish(const ReviewFile& file, const Review& review, const SgfTree& record) {
    write_file_atomically(file.result("sgf"), annotated_sgf(review, record));
    write_file_atomically(file.result("html"), review_html(review, record));
    if (json_) write_file_atomically(file.result("json"), review_json(review, record) + '\n');
    ProgressBar::erase();
    fmt::print("{}\n", json_ ? json_line(file, review) : summary(file, review, record));
    (void)std::fflush(stdout);
    ++ended_;
  }

  static std::string json_line(const ReviewFile& file, const Review& review) {
    const auto path = [&](const char* form) { return json_quote(file.result(form).string()); };
    return fmt::format(R"({{"file":{},"sgf":{},"html":{},"json":{},"mistakes":{}}})",
                       json_quote(file.game.string()), path("sgf"), path("html"), path("json"),
                       mistakes_json(review));
  }

  std::string summary(const ReviewFile& file, const Review& review, const SgfTree& record) const {
    std::string text = fmt::format("\n{}: {} vs {}, {} moves\n", shown_path(file.game),
                                   player_name(record, Color::kBlack),
                                   player_name(record, Color::kWhite), review.move_count());
    const std::vector<Verdict> mistakes = review.mistakes();
    if (mistakes.empty()) text += "  No mistakes found.\n";
    for (int i = 0; i < std::min<int>(top_, mistakes.size()); ++i) {
      text += fmt::format("  {}\n", mistake_words(review, mistakes[i]));
    }
    return fmt::format("{}  Wrote {} and {}", text, shown_path(file.result("html")),
                       shown_path(file.result("sgf")));
  }

  std::vector<Path> sources_;
  std::string out_;
  bool json_ = false;
  int top_ = 5;
  EngineSetup setup_;
  ReviewSettings settings_;
  RulesOverride override_;
  PoolLayout layout_;

  std::set<std::string> told_caveats_;
  std::size_t ended_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_review_command() { return std::make_unique<ReviewCommand>(); }

}  // namespace kiai
