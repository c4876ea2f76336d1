#include "library/store/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "base/blame.h"
#include "base/random.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "library/game/origin.h"

namespace kiai::library {
namespace {

constexpr const char* kTrashFolder = ".trash";
constexpr const char* kOriginalsFolder = ".originals";
constexpr std::size_t kGamesKeptLoaded = 8;
// While many files are added, the folder is not listed again for each.
constexpr double kSecondsBetweenScans = 10;

// Safe on every system, so that the folder can be copied to any.
std::string name_part(std::string_view text, std::string_view otherwise) {
  constexpr std::size_t kMostBytes = 48;
  constexpr std::string_view kUnsafe = R"(/\:*?"<>|.)";
  std::string part;
  const std::string line = one_line(text);
  for (std::string_view rest = line; !rest.empty() && part.size() < kMostBytes;) {
    const std::string_view character = rest.substr(0, std::max(utf8_character_bytes(rest), 1));
    part += kUnsafe.find(character) == std::string_view::npos ? character : "_";
    rest.remove_prefix(character.size());
  }
  return part.empty() ? std::string(otherwise) : part;
}

// The random part keeps a page that still shows a deleted game from changing a later one.
std::string new_name(const go::SgfNode& root) {
  return fmt::format("{} {} vs {} {:06x}.sgf", name_part(root.text("DT").substr(0, 10), "undated"),
                     name_part(root.text("PB"), "Black"), name_part(root.text("PW"), "White"),
                     fresh_seed() >> 40);
}

GameHandle read_saved_game(std::string_view bytes) {
  const go::RecordFile file(bytes);
  if (file.game_count() > 1)
    throw Error("it holds several games; add it as a file, which splits it");
  return std::make_shared<const SavedGame>(adopt_game(file, 0, content_hash(bytes)));
}

void move_file(const Path& from, const Path& to) {
  if (!rename_over(from, to) || !sync_folder(to.parent_path()) ||
      !sync_folder(from.parent_path())) {
    throw Error(fmt::format("cannot move {}: {}", from.string(), last_system_error()));
  }
}

}  // namespace

Index& Library::index() {
  if (!index_) index_.emplace(folder_);
  return *index_;
}

Path Library::file_of(const std::string& id) const {
  if (is_game_name(id) && state_of_file(folder_ / id)) return folder_ / id;
  throw UsageError("that game is not in the library");
}

// It need not exist. A link in its place could lead to files that are not the library's.
Path Library::inner_folder(const char* name) const {
  if (std::error_code unreadable; !std::filesystem::is_symlink(folder_ / name, unreadable))
    return folder_ / name;
  throw Error(fmt::format("{} is a link; make it a plain folder", (folder_ / name).string()));
}

Descriptor Library::lock() const {
  if (std::error_code unreadable; !std::filesystem::is_directory(folder_, unreadable)) {
    make_directory(absolute_path(folder_).parent_path());
    if (!make_private_folder(folder_))
      make_directory(folder_);  // Which says why it cannot be made.
  }
  return lock_folder(folder_);
}

int Library::refresh(Seconds patience) {
  const Stopwatch watch;
  std::vector<std::string> unread = index().scan();
  while (!unread.empty()) {
    const std::string id = std::move(unread.back());
    unread.pop_back();
    const FileState state = state_of_file(folder_ / id).value_or(FileState());
    try {
      const std::string bytes = bytes_of(id);
      index().put(id, state, content_hash(bytes), summarise(*read_saved_game(bytes)));
    } catch (const Error& error) {
      index().put(id, state, "", {.fault = error.what()});
    }
    if (watch.seconds() > patience.count()) break;
  }
  if (unread.empty()) since_refresh_.emplace();
  return static_cast<int>(unread.size());
}

void Library::save_index() {
  if (!index_ || index_->is_saved()) return;
  const Descriptor held = lock();
  index().save();
}

std::string Library::bytes_of(const std::string& id) const {
  return read_file(file_of(id), go::kMaxGameFileBytes);
}

const Library::Loaded& Library::remember(Loaded loaded) {
  std::erase_if(loaded_, [&](const Loaded& other) { return other.id == loaded.id; });
  if (loaded_.size() == kGamesKeptLoaded) loaded_.pop_back();
  return loaded_.emplace_front(std::move(loaded));
}

const Library::Loaded& Library::load(const std::string& id, bool trusts_time) {
  const FileState state = state_of_file(file_of(id)).value_or(FileState());
  const auto known = std::ranges::find(loaded_, id, &Loaded::id);
  if (known != loaded_.end() && known->state == state &&
      (trusts_time || known->bytes == bytes_of(id))) {
    std::rotate(loaded_.begin(), known, known + 1);
    return loaded_.front();
  }
  std::string bytes = bytes_of(id);
  GameHandle game = blame_user([&] { return read_saved_game(bytes); }, "the game cannot be read: ");
  return remember({id, state, std::move(bytes), std::move(game)});
}

GameHandle Library::open(const std::string& id) { return load(id, /*trusts_time=*/true).game; }

// The text is read back first, so nothing is saved that would not open again.
GameHandle Library::write(const std::string& id, std::string text) {
  const auto read_back = [&] {
    go::require_record_size(text);
    return read_saved_game(text);
  };
  GameHandle game = blame_user(read_back, "the game cannot be saved so: ");
  write_file_atomically(folder_ / id, text);
  const FileState state = state_of_file(folder_ / id).value_or(FileState());
  index().put(id, state, content_hash(text), summarise(*game));
  remember({id, state, std::move(text), game});
  return game;
}

GameHandle Library::change(const std::string& id, const std::function<void(Edit&)>& change) {
  const Descriptor held = lock_folder(file_of(id).parent_path());
  const Loaded before = load(id, /*trusts_time=*/false);
  Edit edit(*before.game);
  change(edit);
  if (edit.tree() == before.game->tree()) return before.game;
  // A file that someone put into the folder may not come through a rewrite whole.
  const std::optional<Original> original = read_original(before.game->tree().root());
  if (original && original->hash == content_hash(before.bytes))
    keep_original(before.bytes, original->hash);
  return write(id, edit.tree().to_sgf());
}

void Library::keep_original(std::string_view bytes, const std::string& hash) const {
  const Path file = inner_folder(kOriginalsFolder) / hash;
  if (state_of_file(file)) return;
  make_directory(file.parent_path());
  write_file_atomically(file, bytes);
}

std::string Library::change_encoding(const std::string& id, std::string_view encoding) {
  const std::optional<Original> original = read_original(open(id)->tree().root());
  if (!original || !is_known_encoding(encoding))
    throw UsageError("the game cannot be read in that encoding");
  const Path kept = inner_folder(kOriginalsFolder) / original->hash;
  const std::string bytes =
      state_of_file(kept) ? read_file(kept, go::kMaxGameFileBytes) : bytes_of(id);
  if (content_hash(bytes) != original->hash) {
    throw UsageError("the library does not have the file that this game came from; add that again");
  }
  const auto read_as = [&](std::string_view label) {
    const auto read = [&] {
      const go::RecordFile file(bytes, label);
      if (original->index < 0 || original->index >= file.game_count())
        throw Error("the game is not in it");
      return go::read_game(file, original->index).tree;
    };
    return blame_user(read, "the file cannot be read in that encoding: ");
  };
  const go::SgfTree was = read_as(original->encoding);
  go::SgfTree now = read_as(encoding);
  const Original chosen{original->hash, original->index, std::string(encoding)};
  bool is_replaced = false;
  change(id, [&](Edit& edit) {
    is_replaced = replace_texts(was, now, edit.tree());
    if (is_replaced) write_original(chosen, edit.tree().root());
  });
  if (is_replaced) return id;
  write_original(chosen, now.root());
  const Descriptor held = lock();
  keep_original(bytes, original->hash);
  return add_tree(std::move(now), /*may_repeat=*/false).id;
}

Addition Library::add_tree(go::SgfTree tree, bool may_repeat) {
  const std::string hash = content_hash(tree.to_sgf());
  const std::string* twin = may_repeat ? nullptr : index().find_content(hash);
  if (twin != nullptr && state_of_file(folder_ / *twin)) return {*twin, false};
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  write_arrival({hash, now.time_since_epoch().count()}, tree.root());
  std::string id = new_name(tree.root());
  while (state_of_file(folder_ / id)) id = new_name(tree.root());
  write(id, tree.to_sgf());
  return {id};
}

std::string Library::create(go::SgfTree tree) {
  const Descriptor held = lock();
  return add_tree(std::move(tree), /*may_repeat=*/true).id;
}

AddedFile Library::add(std::string_view bytes, std::string_view encoding, int first,
                       Seconds patience) {
  std::optional<go::RecordFile> file;
  blame_user([&] {
    go::require_record_size(bytes);
    file.emplace(bytes, encoding);
  });
  if (!since_refresh_ || since_refresh_->seconds() > kSecondsBetweenScans) refresh(Seconds::max());
  const std::string hash = content_hash(bytes);
  const int count = file->game_count();
  const Descriptor held = lock();
  const Stopwatch watch;
  AddedFile added;
  for (int number = first; number < count; ++number) {
    if (number > first && watch.seconds() > patience.count()) {
      added.next = number;
      break;
    }
    try {
      go::SgfTree tree = blame_user([&] { return adopt_game(*file, number, hash).tree; });
      if (read_original(tree.root()).value_or(Original()).hash == hash) keep_original(bytes, hash);
      added.games.push_back(add_tree(std::move(tree), /*may_repeat=*/false));
    } catch (const UsageError& error) {
      added.failures.push_back(
          count == 1 ? error.what()
                     : fmt::format("game {} of {}: {}", number + 1, count, error.what()));
    }
  }
  return added;
}

void Library::remove(const std::string& id) {
  const Path file = file_of(id);
  const Descriptor held = lock();
  make_directory(inner_folder(kTrashFolder));
  std::error_code kept;  // If the time cannot be set, the game may only leave the trash sooner.
  std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now(), kept);
  move_file(file, inner_folder(kTrashFolder) / id);
  index().erase(id);
}

void Library::copy_to_trash(const std::string& id) {
  const std::string name = new_name(open(id)->tree().root());
  const Descriptor held = lock();
  make_directory(inner_folder(kTrashFolder));
  write_file_atomically(inner_folder(kTrashFolder) / name, bytes_of(id));
}

void Library::restore(const std::string& id) {
  const Descriptor held = lock();
  const Path removed = inner_folder(kTrashFolder) / id;
  if (!is_game_name(id) || !state_of_file(removed))
    throw UsageError("that game is not in the trash");
  if (state_of_file(folder_ / id)) throw UsageError("the library has another game of that name");
  move_file(removed, folder_ / id);
}

// An original goes with the last game that came from it.
void Library::empty_trash(std::chrono::days age) {
  if (std::error_code absent; !std::filesystem::exists(inner_folder(kTrashFolder), absent)) return;
  const Descriptor held = lock();
  const auto too_old = std::filesystem::file_time_type::clock::now() - age;
  std::error_code failure;
  int deleted = 0;
  int left = 0;
  for (const Path& file :
       std::filesystem::directory_iterator(inner_folder(kTrashFolder), failure)) {
    if (!is_game_name(file.filename().string())) continue;
    const bool is_old = std::filesystem::last_write_time(file, failure) <= too_old && !failure;
    ++(is_old && std::filesystem::remove(file, failure) ? deleted : left);
  }
  if (deleted == 0 || left > 0) return;
  refresh(Seconds::max());
  std::set<std::string> wanted;
  for (const ListedGame* game : games()) wanted.insert(game->summary.original_hash);
  for (const Path& file :
       std::filesystem::directory_iterator(inner_folder(kOriginalsFolder), failure)) {
    if (!wanted.contains(file.filename().string())) std::filesystem::remove(file, failure);
  }
}

}  // namespace kiai::library
