#include "go/records/find_games.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/io/folder_walk.h"
#include "base/log.h"
#include "base/text/text.h"
#include "go/records/record_file.h"

namespace kiai::go {
namespace {

// A file with a record's ending is taken even if it holds no game, so that the damage is reported.
bool is_named_as_record(const Path& file) {
  constexpr auto kEndings =
      std::to_array<std::string_view>({".sgf", ".sgfs", ".mgt", ".gib", ".ngf", ".ugf", ".ugi"});
  return std::ranges::count(kEndings, to_lower(file.extension().string())) > 0;
}

// True also for an editor's backup of a review, and for a review that a crash left unfinished.
bool is_named_as_review(const Path& file) {
  const std::string name = to_lower(file.filename().string());
  return std::ranges::any_of(std::array{"sgf", "html", "json"}, [&](const char* form) {
    return name.find(fmt::format("{}{}", kReviewMark, form)) != std::string::npos;
  });
}

// The names that editors, patch and merge tools give to their backup copies.
bool is_named_as_backup(const Path& file) {
  const std::string name = to_lower(file.filename().string());
  return (name.starts_with('#') && name.ends_with('#')) ||
         std::ranges::any_of(std::array{"~", ".bak", ".orig"},
                             [&](const char* ending) { return name.ends_with(ending); });
}

// A later game of a collection may be a review without making the whole file one.
bool starts_like_review(std::string_view first_bytes) {
  const std::vector<RecordText> games = split_sgf_games(first_bytes);
  return games.size() == 1 && games[0].text.find(kReviewWords) != std::string_view::npos;
}

// Nothing, with errno set, if they cannot be read.
std::optional<std::string> read_first_bytes(const Path& path) {
  std::string bytes(std::size_t{16} << 10, '\0');
  const Descriptor file(path, Access::kRead);
  const std::int64_t count = file ? file.read(bytes) : -1;
  if (count < 0) return std::nullopt;
  bytes.resize(count);
  return bytes;
}

class GameFinder {
 public:
  void add_named_file(const Path& file) {
    // Looking into a pipe would use up its bytes.
    std::error_code unreadable;
    const bool is_regular = std::filesystem::is_regular_file(file, unreadable);
    if (!leaves_out_review(file, is_regular ? read_first_bytes(file).value_or("") : "")) {
      add(file, file.filename());
    }
  }

  void add_folder(const Path& folder, const OtherFormat& is_other) {
    const FolderListing listing = list_files_below(folder);
    for (const std::string& failure : listing.failures) fail(failure);
    int others = 0;
    int backups = 0;
    for (const Path& file : listing.files) {
      if (is_named_as_backup(file)) {
        ++backups;
        continue;
      }
      const std::optional<std::string> start = read_first_bytes(file);
      if (!start) {
        fail(fmt::format("cannot read {}: {}", file.string(), last_system_error()));
      } else if (leaves_out_review(file, *start)) {
        continue;
      } else if (is_named_as_record(file) || starts_like_record(*start) ||
                 (is_other && is_other(file, *start))) {
        add(file, file.lexically_relative(folder));
      } else {
        ++others;
      }
    }
    if (others > 0)
      log_line(fmt::format("Files in {} that hold no game: {}", folder.string(), others));
    if (backups > 0) {
      log_line(fmt::format("Files in {} left out as backups: {}", folder.string(), backups));
    }
  }

  GameSearch finish() {
    if (reviews_ > 0) {
      log_line(fmt::format("Files left out because they are kiai's reviews: {}", reviews_));
    }
    return std::move(search_);
  }

 private:
  bool leaves_out_review(const Path& file, std::string_view first_bytes) {
    const bool is_review = is_named_as_review(file) || starts_like_review(first_bytes);
    reviews_ += is_review ? 1 : 0;
    return is_review;
  }

  void add(const Path& file, Path name) {
    if (seen_.insert(true_path(file)).second) search_.files.push_back({file, std::move(name)});
  }

  void fail(std::string_view message) {
    log_line(message);
    ++search_.failures;
  }

  GameSearch search_;
  std::set<Path> seen_;
  int reviews_ = 0;
};

}  // namespace

GameSearch find_game_files(std::span<const Path> sources, const OtherFormat& is_other) {
  GameFinder finder;
  for (const Path& source : sources) {
    if (std::error_code unreadable; std::filesystem::is_directory(source, unreadable)) {
      finder.add_folder(source, is_other);
    } else if (sources.size() == 1) {
      return {{{source, source.filename()}}};
    } else {
      finder.add_named_file(source);
    }
  }
  return finder.finish();
}

Path true_path(const Path& path) {
  std::error_code failure;
  const Path whole = std::filesystem::absolute(path, failure);
  const Path resolved = std::filesystem::weakly_canonical(whole, failure);
  return failure ? whole : resolved;
}

}  // namespace kiai::go
