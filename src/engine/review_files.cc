#include "engine/review_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/log.h"
#include "base/text.h"

namespace kiai {
namespace {

constexpr std::string_view kResultMark = ".kiai.";

bool is_named_as_game(const Path& file) {
  const std::string name = to_lower(file.filename().string());
  if (name.starts_with('.') || name.ends_with(fmt::format("{}sgf", kResultMark))) return false;
  return name.ends_with(".sgf") || name.ends_with(".gib") || name.ends_with(".ngf");
}

std::vector<Path> games_below(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<Path> games;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    std::error_code unreadable;
    if (is_named_as_game(entry) && entry.is_regular_file(unreadable)) games.push_back(entry);
  }
  if (games.empty()) log_line(fmt::format("{} has no .sgf, .gib or .ngf file", folder.string()));
  std::ranges::sort(games);
  return games;
}

// Without links and dots, as far as it exists.
Path true_path(const Path& path) {
  std::error_code failure;
  const Path whole = std::filesystem::absolute(path, failure);
  const Path resolved = std::filesystem::weakly_canonical(whole, failure);
  return failure ? whole : resolved;
}

// Some file systems ignore case.
std::string claim_on(const Path& path) { return to_lower(true_path(path).string()); }

// "club" becomes "club-2" where its results would replace a game or another game's results.
void make_stems_safe(std::vector<ReviewFile>& files) {
  std::set<std::string> claimed;
  for (const ReviewFile& file : files) claimed.insert(claim_on(file.game));
  for (ReviewFile& file : files) {
    const auto is_claimed = [&](const char* form) {
      return claimed.contains(claim_on(file.result(form)));
    };
    const std::string stem = file.stem.string();
    for (int copy = 2; std::ranges::any_of(std::array{"sgf", "html", "json"}, is_claimed); ++copy) {
      file.stem = fmt::format("{}-{}", stem, copy);
    }
    claimed.insert(claim_on(file.result("sgf")));
  }
}

}  // namespace

Path ReviewFile::result(std::string_view form) const {
  return fmt::format("{}{}{}", stem.string(), kResultMark, form);
}

std::vector<ReviewFile> plan_review_files(std::span<const Path> sources,
                                          const std::optional<Path>& out) {
  std::vector<ReviewFile> files;
  std::set<Path> seen;
  const auto add = [&](const Path& game, const Path& name_in_out) {
    if (!seen.insert(true_path(game)).second) return;
    files.push_back({game, Path(out ? *out / name_in_out : game).replace_extension()});
  };
  for (const Path& source : sources) {
    if (std::error_code unreadable; std::filesystem::is_directory(source, unreadable)) {
      for (const Path& game : games_below(source)) add(game, game.lexically_relative(source));
    } else {
      add(source, source.filename());
    }
  }
  make_stems_safe(files);
  return files;
}

}  // namespace kiai
