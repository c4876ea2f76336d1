#include "app/library_calls.h"

#include <algorithm>

#include "go/records/sgf/writer.h"
#include "library/store/search.h"

namespace kiai::app {
namespace {

constexpr std::size_t kGamesAPage = 50;
constexpr std::size_t kExportBytesACall = 4 << 20;

std::vector<const library::ListedGame*> found_games(library::Library& library,
                                                    const Request& request) {
  constexpr auto kResults =
      std::to_array<std::string_view>({"", "black", "white", "other", "won", "lost"});
  const auto result = std::ranges::find(kResults, request.text("result")) - kResults.begin();
  if (result == std::ssize(kResults)) throw UsageError("that is no kind of result");
  return library::search_games(library.games(),
                               {request.text("words"), request.text("from"), request.text("to"),
                                static_cast<library::GameQuery::Result>(result)});
}

std::size_t first_of(const Request& request) {
  return integer_from(request.arguments.value("first", Json(0)), "the first game", {0, INT32_MAX});
}

Json list_games(library::Library& library, const Request& request) {
  const int unread = library.refresh(kLibraryPatience);
  const std::vector<const library::ListedGame*> found = found_games(library, request);
  Json games = Json::array();
  for (std::size_t i = first_of(request); i < found.size() && games.size() < kGamesAPage; ++i) {
    games.push_back(listed_game_json(*found[i]));
  }
  return {
      {"games", std::move(games)}, {"found", found.size()}, {"all", library.games().size()},
      {"pageSize", kGamesAPage},   {"unread", unread},      {"folder", library.folder().string()}};
}

Json add_games(library::Library& library, const Request& request) {
  const library::AddedFile added =
      library.add(request.bytes, request.text("encoding"), static_cast<int>(first_of(request)),
                  kLibraryPatience);
  Json games = Json::array();
  for (const library::Addition& game : added.games)
    games.push_back({{"id", game.id}, {"isNew", game.is_new}});
  return {{"games", std::move(games)},
          {"failures", added.failures},
          {"next", added.next ? Json(*added.next) : Json()}};
}

// A file need not be UTF-8, so each byte goes as the character of that number.
std::string bytes_as_text(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xc0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
  }
  return text;
}

// The files of as many of `ids` as fit into one answer.
Json export_games(library::Library& library, const Request& request) {
  Json files = Json::array();
  std::size_t bytes = 0;
  for (const Json& id : request["ids"]) {
    if (bytes > kExportBytesACall) break;
    const std::string file = library.bytes_of(id.get<std::string>());
    bytes += file.size();
    files.push_back(bytes_as_text(file));
  }
  return files;
}

}  // namespace

Json listed_game_json(const library::ListedGame& game) {
  const library::GameSummary& summary = game.summary;
  const auto side = [&](int index) {
    return Json{{"name", summary.sides[index].name}, {"rank", summary.sides[index].rank}};
  };
  return {{"id", game.id},
          {"black", side(0)},
          {"white", side(1)},
          {"day", summary.day},
          {"result", summary.result},
          {"event", summary.event},
          {"width", summary.width},
          {"height", summary.height},
          {"moves", summary.moves},
          {"isReviewed", summary.is_reviewed},
          {"isOpenMatch", !summary.match.empty() && summary.result.empty()},
          {"fault", summary.fault}};
}

Calls library_calls(library::Library& library, Findings& findings, Reviews& reviews) {
  Calls calls;
  calls["library/list"] = [&](const Request& request) { return list_games(library, request); };
  calls["library/ids"] = [&](const Request& request) {
    library.refresh(Seconds::max());
    Json ids = Json::array();
    for (const library::ListedGame* game : found_games(library, request)) ids.push_back(game->id);
    return ids;
  };
  calls["library/add"] = [&](const Request& request) { return add_games(library, request); };
  calls["library/new"] = [&](const Request& request) {
    const go::Game empty(size_from(request.arguments), rules_from(request.arguments));
    return Json(library.create(go::RecordFile(go::write_sgf(empty)).read(0).tree));
  };
  calls["library/remove"] = [&](const Request& request) {
    findings.save();
    library.remove(request["id"].get<std::string>());
    reviews.drop(request["id"].get<std::string>());
    return Json();
  };
  calls["library/restore"] = [&](const Request& request) {
    library.restore(request["id"].get<std::string>());
    return Json();
  };
  calls["library/wipe"] = [&](const Request& /*request*/) {
    library.empty_trash(std::chrono::days(0));
    return Json();
  };
  calls["library/export"] = [&](const Request& request) {
    findings.save();
    return export_games(library, request);
  };
  return calls;
}

}  // namespace kiai::app
