#include "cli/commands/player_games.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/error.h"
#include "base/text/utf8.h"
#include "go/records/find_games.h"

namespace kiai::cli {
namespace {

constexpr std::size_t kNamesSuggested = 12;

}  // namespace

PlayerGames::PlayerGames(std::string player, const Path& place, const library::AnalysingNet& net)
    : player_(std::move(player)),
      folder_(std::filesystem::is_directory(place) ? place : place.parent_path()) {
  if (folder_.empty()) folder_ = ".";
  if (!net.has_score)
    throw UsageError(
        "--player counts points, and this net gives no score; name another with --net");
}

bool PlayerGames::takes(const go::GameFile& record) {
  for (const char* property : {"PB", "PW"}) {
    const std::string name = one_line(record.tree.root().text(property));
    if (library::is_same_player(name, one_line(player_))) return true;
    if (!name.empty() && others_.size() < kNamesSuggested) others_.insert(name);
  }
  return false;
}

void PlayerGames::add(const review::ReviewPlace& review, const go::KnownRules& known) {
  const library::SavedGame game(go::read_game(go::RecordFile(review.read("sgf")), 0, known));
  const Path page = go::true_path(review.file("html")).lexically_relative(go::true_path(folder_));
  games_.push_back({page.generic_string(), library::summarise(game)});
}

Path PlayerGames::write_page() const {
  if (games_.empty()) {
    throw Error(fmt::format("no game of {} was reviewed{}{}", one_line(player_),
                            others_.empty() ? "" : "; the games have names such as ",
                            fmt::join(others_, ", ")));
  }
  std::vector<const library::ListedGame*> games;
  games.reserve(games_.size());
  for (const library::ListedGame& game : games_) games.push_back(&game);
  return review::write_player_page(folder_, player_,
                                   library::player_page(library::report_on(player_, games)));
}

}  // namespace kiai::cli
