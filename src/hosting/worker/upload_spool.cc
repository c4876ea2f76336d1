#include "hosting/worker/upload_spool.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/compression.h"
#include "data/journal.h"

namespace kiai::hosting {
namespace {

// With one more game it is still within the limits.
constexpr std::size_t kFullJournalBytes = 512 << 10;

}  // namespace

UploadSpool::UploadSpool(const Path& folder) : folder_(folder), journal_path_(folder / "journal") {
  namespace fs = std::filesystem;
  make_directory(folder);
  std::multimap<fs::file_time_type, Path> left;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    if (file.path().extension() == ".upload") left.emplace(file.last_write_time(), file);
  }
  for (const auto& [time, file] : left) {
    const bool is_sound = fs::file_size(file) <= kMaxPackedUploadBytes &&
                          upload_id(read_file(file, kMaxPackedUploadBytes)) == file.stem();
    if (!is_sound) {
      fs::rename(file, Path(file).replace_extension(".damaged"));
      continue;
    }
    const auto bytes = static_cast<std::int64_t>(fs::file_size(file));
    entries_.push_back({file.stem().string(), bytes});
    bytes_ += bytes;
  }
  if (!fs::exists(journal_path_)) return;
  // If it was sealed just before a crash, this makes the same upload again.
  plain_ = data::read_journal(journal_path_, kMaxUnpackedUploadBytes).pieces;
  seal_journal();
}

void UploadSpool::add(const UploadLabel& label, const data::GameRecord& game) {
  const std::scoped_lock lock(mutex_);
  if (label != label_) seal_journal();
  const std::size_t written = plain_.size();
  if (written == 0) {
    journal_ = Descriptor(journal_path_, Access::kReplace);
    plain_ = upload_heading(label_ = label, game);
  }
  append_to_upload(plain_, game);
  if (!data::append_to_journal(journal_, std::string_view(plain_).substr(written))) {
    throw Error(fmt::format("cannot write {}: {}; free some space, or name another --dir",
                            journal_path_.string(), last_system_error()));
  }
  if (plain_.size() >= kFullJournalBytes) seal_journal();
}

void UploadSpool::add(const Upload& upload) {
  const std::scoped_lock lock(mutex_);
  store(pack_upload(upload));
}

void UploadSpool::take_over(UploadSpool& other) {
  for (const Entry& entry : other.entries()) {
    const std::scoped_lock lock(mutex_);
    store(other.read(entry.id));
    other.remove(entry.id);
  }
}

void UploadSpool::seal() {
  const std::scoped_lock lock(mutex_);
  seal_journal();
}

void UploadSpool::seal_journal() {
  if (plain_.empty()) return;
  store(data::compress(plain_));
  plain_.clear();
  journal_ = Descriptor();  // Windows may keep the name of an open file.
  std::filesystem::remove(journal_path_);
}

void UploadSpool::store(const std::string& packed) {
  const std::string id = upload_id(packed);
  if (std::filesystem::exists(file_of(id))) return;
  write_file_atomically(file_of(id), packed);
  bytes_ += entries_.emplace_back(Entry{id, std::ssize(packed)}).bytes;
}

std::vector<UploadSpool::Entry> UploadSpool::entries() const {
  const std::scoped_lock lock(mutex_);
  return {entries_.begin(), entries_.end()};
}

std::int64_t UploadSpool::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

std::string UploadSpool::read(const std::string& id) const {
  return read_file(file_of(id), kMaxPackedUploadBytes);
}

void UploadSpool::mark_sent(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = std::ranges::find(entries_, id, &Entry::id); entry != entries_.end())
    entry->since_sent.emplace();
}

bool UploadSpool::remove(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(entries_, id, &Entry::id);
  if (entry == entries_.end()) return false;
  std::filesystem::remove(file_of(id));
  bytes_ -= entry->bytes;
  entries_.erase(entry);
  return true;
}

}  // namespace kiai::hosting
