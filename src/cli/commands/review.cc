#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/text/lines.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "cli/commands/player_games.h"
#include "cli/engine_setup.h"
#include "cli/progress_bar.h"
#include "go/records/find_games.h"
#include "net/model/named_nets.h"
#include "review/files.h"
#include "review/reviewer.h"
#include "review/words.h"

namespace kiai::cli {
namespace {

void declare_known_rules(Options& options, go::KnownRules& known) {
  options.add({"rules", Option::Kind::kText, "chinese, japanese, aga or another ruleset",
               "Use these rules, whatever the records say; their komi stays",
               [&known](std::string_view text) {
                 known.rules = go::parse_rules(text);
                 return known.rules.has_value();
               },
               [&known] { return known.rules ? go::format_rules(*known.rules) : ""; }});
  options.add({"komi", Option::Kind::kNumber, fmt::format("{} to {}", -go::kMaxKomi, go::kMaxKomi),
               "Use this komi, whatever the records say",
               [&known](std::string_view text) {
                 known.komi = parse_number<float>(text);
                 return known.komi && std::fabs(*known.komi) <= go::kMaxKomi;
               },
               [&known] { return known.komi ? fmt::format("{}", *known.komi) : ""; }});
}

// On one line, so that a file's name cannot pose as a message.
std::string shown_path(const Path& path) { return printable(terminal_text(path.string())); }

// Before the searches, which may take minutes.
void prepare_folder_of(const Path& result) {
  const Path folder = absolute_path(result).parent_path();
  make_directory(folder);
  if (may_write_to(folder)) return;
  throw Error(fmt::format("cannot write to {}: {}; name another folder with --out", folder.string(),
                          last_system_error()));
}

// One game of one file.
struct ReviewedGame {
  const go::FoundFile* source;
  int number;         // In its file, from 1.
  std::string label;  // For messages.
  go::GameFile record;
  review::ReviewPlace place;
};

class ReviewCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add({"GAMES...", Option::Kind::kArgument, "a file or a folder",
                 "SGF, GIB, NGF or UGF files, and folders to search for them",
                 [this](std::string_view text) { return !sources_.emplace_back(text).empty(); },
                 [] { return std::string(); }});
    options.begin_group("Results");
    options.add_text("out", out_, "DIR", "Where the results go; without it, beside each game");
    options.add_flag("json", json_, "Also write each review as JSON, and print JSON lines");
    options.add("top", top_, {0, 1000},
                "How many of a game's mistakes to print; above 10, the reports list that many too");
    options.add_text("player", player_, "NAME",
                     "Review only this player's games, and sum up their mistakes in index.html");
    options.begin_group("The search");
    settings_.declare(options);
    options.begin_group("Reading the games");
    declare_encoding(options, encoding_);
    declare_known_rules(options, known_);
    setup_.declare_net_and_device(options);
    engine::declare_layout(options, layout_);
  }

  void run(const Invocation& invocation) override {
    const go::GameSearch search = go::find_game_files(sources_);
    if (search.files.empty()) throw Error("there is no game to review");
    setup_.follow_default_net(invocation.given);
    settings_.has_built_in_net = net::is_built_in_net(setup_.net);
    settings_.listed = std::max(settings_.listed, top_);
    LoadedEngine engine(setup_, layout_);
    review::Reviewer reviewer(engine.pool(), settings_);
    log_line(fmt::format("{}; {} visits a position", engine.description(), reviewer.visits()));
    net_ = {net::net_identity(setup_.net), engine.pool().model().name,
            engine.pool().model().codec->traits().has_score};
    if (!player_.empty())
      player_games_.emplace(player_, out_.empty() ? sources_.front() : Path(out_) / "", net_);
    terms_ = fmt::format("kiai " KIAI_VERSION " {} {} {} {} {} {} {} {}", review::kMethodVersion,
                         net_.identity, reviewer.visits(), settings_.listed, settings_.second_looks,
                         settings_.candidates, settings_.line_length, settings_.seed);
    results_.emplace(json_);
    bar_.emplace();
    file_count_ = search.files.size();

    for (const go::FoundFile& source : search.files) open_file(source, reviewer);
    while (!reviewer.is_done()) advance(reviewer);
    bar_.reset();
    if (player_games_) log_line(fmt::format("Wrote {}", shown_path(player_games_->write_page())));
    const std::size_t failures = failed_files_.size() + search.failures;
    if (failures == 0) return;
    throw Error(fmt::format("{} of {} files{} could not be reviewed", failures,
                            file_count_ + search.failures,
                            search.failures > 0 ? " and folders" : ""));
  }

 private:
  // One bad file or game does not stop the rest.
  bool succeeds(const go::FoundFile& source, std::string_view label,
                const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      log_line(fmt::format("{}: {}", label, error.what()));
      failed_files_.insert(&source);
      return false;
    }
  }

  void advance(review::Reviewer& reviewer) {
    reviewer.advance(Seconds(0.1));
    const double files_done = std::max(0.0, files_begun_ - game_share_ * reviewer.games_left());
    const auto current = std::min(static_cast<std::size_t>(files_done) + 1, file_count_);
    bar_->update(std::min(1.0, files_done / static_cast<double>(file_count_)),
                 fmt::format("file {} of {}", current, file_count_));
  }

  void open_file(const go::FoundFile& source, review::Reviewer& reviewer) {
    const std::string name = shown_path(source.path);
    std::optional<go::RecordFile> file;
    succeeds(source, name,
             [&] { file.emplace(read_file(source.path, go::kMaxGameFileBytes), encoding_); });
    if (!file) {
      ++files_begun_;
      return;
    }
    const int count = file->game_count();
    for (int number = 1; number <= count; ++number) {
      while (!reviewer.wants_game()) advance(reviewer);
      game_share_ = 1.0 / count;
      files_begun_ += game_share_;
      const std::string label =
          count == 1 ? name : fmt::format("{}, game {} of {}", name, number, count);
      std::string earlier_report;
      succeeds(source, label, [&] {
        earlier_report =
            open_game({&source, number, label, go::read_game(*file, number - 1, known_)}, reviewer);
      });
      if (!earlier_report.empty()) print(earlier_report);
    }
  }

  // Starts its review, or returns the report of the one that an earlier run has finished.
  std::string open_game(ReviewedGame game, review::Reviewer& reviewer) {
    const go::GameFile& record = game.record;
    if (player_games_ && !player_games_->takes(record)) return "";
    for (const std::string& note : record.notes) log_line(fmt::format("{}: {}", game.label, note));
    const go::Rules& rules = record.game.position().rules();
    const Path stem =
        Path(out_.empty() ? game.source->path : out_ / game.source->name).replace_extension();
    game.place = results_->reserve(
        stem, fmt::format("{} {} {} {} {}", terms_, go::format_rules(rules), rules.komi,
                          fmt::join(record.notes, " "), record.tree.to_sgf()));
    if (game.place.is_done) {
      if (player_games_) player_games_->add(game.place, known_);
      return report(game, game.place.read(json_ ? "json" : "sgf"));
    }

    prepare_folder_of(stem);
    const go::Game moves = record.game;
    const auto on_done = [this, game = std::move(game)](const review::Review& review) mutable {
      std::string text;
      if (succeeds(*game.source, game.label, [&] { text = store(game, review); })) print(text);
    };
    const review::Review& review = reviewer.add(moves, {.on_done = on_done});
    for (const std::string& caveat : review.caveats()) {
      if (told_caveats_.insert(caveat).second) log_line(caveat);
    }
    return "";
  }

  // Returns its report.
  std::string store(ReviewedGame& game, const review::Review& review) {
    go::SgfTree annotated = review::annotated_record(review, game.record);
    library::store_review(library::SavedGame(game.record), review, net_, annotated);
    const review::ReviewTexts texts{annotated.to_sgf(), review::review_html(review, game.record),
                                    json_ ? review::review_json(review, game.record) + '\n' : ""};
    results_->write(game.place, texts);
    if (player_games_) player_games_->add(game.place, known_);
    return report(game, json_ ? texts.json : texts.sgf);
  }

  // `stored` is the review's JSON with --json, and else its SGF.
  std::string report(const ReviewedGame& game, std::string_view stored) const {
    if (json_) {
      using Json = nlohmann::ordered_json;
      const Json mistakes =
          Json::parse(review::mistakes_in_json(stored), nullptr, /*allow_exceptions=*/false);
      if (mistakes.is_discarded()) {
        throw Error(fmt::format("{} is damaged; remove it", shown_path(game.place.file("json"))));
      }
      const Json line{{"file", game.source->path.string()},
                      {"game", game.number},
                      {"sgf", game.place.file("sgf").string()},
                      {"html", game.place.file("html").string()},
                      {"json", game.place.file("json").string()},
                      {"notes", Json::parse(review::notes_json(game.record))},
                      {"mistakes", mistakes}};
      return line.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    const auto moves = std::ranges::count_if(
        game.record.game.steps(),
        [](const go::Game::Step& step) { return std::holds_alternative<go::Game::Play>(step); });
    std::string text = fmt::format("\n{}: {}, {} moves\n", game.label,
                                   review::players_words(game.record.tree), moves);
    const std::vector<std::string_view> mistakes = split_lines(review::mistakes_in_sgf(stored));
    if (mistakes.empty()) text += "  No mistakes found.\n";
    for (int i = 0; i < std::min<int>(top_, mistakes.size()); ++i) {
      text += fmt::format("  {}\n", printable(mistakes[i]));
    }
    return fmt::format("{}  {} {} and {}", text, game.place.is_done ? "Already in" : "Wrote",
                       shown_path(game.place.file("html")), shown_path(game.place.file("sgf")));
  }

  static void print(std::string_view report) {
    ProgressBar::erase();
    fmt::print("{}\n", report);
    if (std::fflush(stdout) != 0) throw Error("cannot write the result: " + last_system_error());
  }

  std::vector<Path> sources_;
  std::string out_;
  bool json_ = false;
  int top_ = 5;
  std::string player_;
  std::string encoding_;
  EngineSetup setup_;
  review::ReviewSettings settings_;
  go::KnownRules known_;
  search::PoolLayout layout_;

  library::AnalysingNet net_;
  std::optional<PlayerGames> player_games_;
  std::string terms_;  // All that decides a review, besides its game.
  std::optional<review::ReviewFiles> results_;
  std::set<std::string> told_caveats_;
  std::set<const go::FoundFile*> failed_files_;
  std::optional<ProgressBar> bar_;
  std::size_t file_count_ = 0;
  double files_begun_ = 0;
  double game_share_ = 1;  // Of its file, for the newest game.
};

}  // namespace

std::unique_ptr<Command> make_review_command() { return std::make_unique<ReviewCommand>(); }

}  // namespace kiai::cli
