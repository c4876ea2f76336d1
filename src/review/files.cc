#include "review/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/io/sha256.h"
#include "base/text/text.h"
#include "go/records/find_games.h"

namespace kiai::review {
namespace {

constexpr std::uintmax_t kMaxReviewBytes = 256 << 20;

// A stamp is this, the key, and the checksum of the file without that checksum.
constexpr std::string_view kStampStart = "kiai-stamp-";
constexpr std::size_t kStampDigits = 16;

struct ReviewForm {
  const char* name;
  std::string ReviewTexts::* text;
  std::string_view before_stamp;  // Which every such text has, ahead of anything from the record.
  std::string_view opening;
  std::string_view closing;
};

constexpr std::array kReviewForms{
    ReviewForm{"sgf", &ReviewTexts::sgf, "CA[UTF-8]", "XK[", "]"},
    ReviewForm{"html", &ReviewTexts::html, "<meta charset='utf-8'>", "<!-- ", " -->"},
    ReviewForm{"json", &ReviewTexts::json, R"("kiai-review")", R"(,"stamp":")", "\""}};

std::string short_hash(std::string_view text) {
  return to_hex(sha256(text)).substr(0, kStampDigits);
}

std::string stamped(std::string text, const ReviewForm& form, std::string_view key) {
  const std::size_t at = text.find(form.before_stamp) + form.before_stamp.size();
  const std::string start = fmt::format("{}{}{}", form.opening, kStampStart, key);
  text.insert(at, start + std::string(form.closing));
  const std::string checksum = short_hash(text);
  text.insert(at + start.size(), checksum);
  return text;
}

// Empty unless the file is just as kiai wrote it.
std::string key_of_file(const Path& file) {
  std::string text;
  try {
    std::error_code unreadable;
    if (std::filesystem::is_regular_file(file, unreadable)) text = read_file(file, kMaxReviewBytes);
  } catch (const Error&) {
    return "";
  }
  const std::size_t start = text.find(kStampStart);
  const std::size_t key = start + kStampStart.size();
  if (start == std::string::npos || text.size() < key + 2 * kStampDigits) return "";
  const std::string checksum = text.substr(key + kStampDigits, kStampDigits);
  text.erase(key + kStampDigits, kStampDigits);
  return checksum == short_hash(text) ? text.substr(key, kStampDigits) : "";
}

bool is_taken(const Path& file) {
  std::error_code unreadable;
  return std::filesystem::exists(std::filesystem::symlink_status(file, unreadable));
}

bool is_stored(const ReviewPlace& place, const char* form) { return is_taken(place.file(form)); }

// The key that all the files of a stem share: empty if they share none, and nothing without files.
std::optional<std::string> key_of_stem(const Path& stem) {
  const ReviewPlace place{stem};
  std::optional<std::string> shared;
  for (const ReviewForm& form : kReviewForms) {
    if (!is_stored(place, form.name)) continue;
    const std::string key = key_of_file(place.file(form.name));
    if (shared.value_or(key) != key) return "";
    shared = key;
  }
  return shared;
}

}  // namespace

Path ReviewPlace::file(std::string_view form) const {
  return fmt::format("{}{}{}", stem.string(), go::kReviewMark, form);
}

std::string ReviewPlace::read(std::string_view form) const {
  return read_file(file(form), kMaxReviewBytes);
}

ReviewPlace ReviewFiles::reserve(const Path& stem, std::string_view inputs) {
  return reserve_for_key(stem, short_hash(inputs));
}

void ReviewFiles::write(ReviewPlace& place, const ReviewTexts& texts) {
  // Against another review that runs at the same time. Not every file system has locks.
  const Descriptor lock = lock_folder(absolute_path(place.stem).parent_path());
  const Path stem = place.stem;
  while (key_of_stem(place.stem).value_or(place.key) != place.key) {
    place = reserve_for_key(stem, place.key);
  }
  for (const ReviewForm& form : kReviewForms) {
    const std::string& text = texts.*form.text;
    if (!text.empty()) write_file_atomically(place.file(form.name), stamped(text, form, place.key));
  }
}

// Each folder is listed once, so that many games of one name cost no more than others.
ReviewFiles::Folder& ReviewFiles::folder_of(const Path& stem) {
  const Path path = go::true_path(absolute_path(stem).parent_path());
  const auto [entry, is_new] = folders_.try_emplace(path);
  Folder& folder = entry->second;
  if (!is_new) return folder;
  std::set<std::string> stems;
  std::error_code missing;
  for (const Path& file : std::filesystem::directory_iterator(path, missing)) {
    const std::string name = file.filename().string();
    for (const ReviewForm& form : kReviewForms) {
      const std::string ending = fmt::format("{}{}", go::kReviewMark, form.name);
      if (to_lower(name).ends_with(ending))
        stems.insert(name.substr(0, name.size() - ending.size()));
    }
  }
  for (const std::string& name : stems) folder.stored.emplace(to_lower(name), name);
  return folder;
}

ReviewFiles::Series& ReviewFiles::series_of(Folder& folder, const Path& stem) {
  const std::string name = to_lower(stem.filename().string());
  const auto [entry, is_new] = folder.series.try_emplace(name);
  Series& series = entry->second;
  if (!is_new) return series;
  // Numbered names sort from NAME-1 up to NAME-:, as a colon follows the digits.
  for (const auto& [first, last] :
       {folder.stored.equal_range(name), std::pair{folder.stored.lower_bound(name + "-1"),
                                                   folder.stored.lower_bound(name + "-:")}}) {
    for (auto stored = first; stored != last; ++stored) {
      const std::string key = key_of_stem(stem.parent_path() / stored->second).value_or("");
      series.stems_by_key.emplace(key, stored->second);
    }
  }
  return series;
}

ReviewPlace ReviewFiles::reserve_for_key(const Path& stem, const std::string& key) {
  Folder& folder = folder_of(stem);
  Series& series = series_of(folder, stem);
  auto [earlier, end] = series.stems_by_key.equal_range(key);
  while (earlier != end) {
    const std::string name = earlier->second;
    earlier = series.stems_by_key.erase(earlier);
    if (!folder.reserved.insert(to_lower(name)).second) continue;
    ReviewPlace place{stem.parent_path() / name, key};
    place.is_done = is_stored(place, "sgf") && is_stored(place, "html") &&
                    (!wants_json_ || is_stored(place, "json"));
    return place;
  }
  for (;;) {
    std::string name = stem.filename().string();
    if (++series.last_number > 1) name += fmt::format("-{}", series.last_number);
    if (!folder.stored.contains(to_lower(name)) && folder.reserved.insert(to_lower(name)).second) {
      return {stem.parent_path() / name, key};
    }
  }
}

Path write_player_page(const Path& folder, std::string_view player, const std::string& html) {
  const std::string key = short_hash(to_lower(player));
  const Descriptor lock = lock_folder(absolute_path(folder));
  Path file = folder / "index.html";
  for (int number = 2; is_taken(file) && key_of_file(file) != key; ++number) {
    file = folder / fmt::format("index-{}.html", number);
  }
  const ReviewForm& form = *std::ranges::find(kReviewForms, &ReviewTexts::html, &ReviewForm::text);
  write_file_atomically(file, stamped(html, form, key));
  return file;
}

}  // namespace kiai::review
