// A worker's games, from when they end until the run has confirmed them. Each is appended to a
// journal at once, so that a kill loses none; the journal is then sealed into an upload's file.
// Safe from any thread.
#pragma once

#include <list>
#include <mutex>

#include "base/io/files.h"
#include "base/stopwatch.h"
#include "hosting/protocol/upload.h"

namespace kiai::hosting {

class UploadSpool {
 public:
  struct Entry {
    std::string id;
    std::int64_t bytes = 0;
    std::optional<Stopwatch> since_sent;
  };

  // Takes over what an earlier worker left in `folder`, which no other may be using.
  explicit UploadSpool(const Path& folder);

  void add(const UploadLabel& label, const data::GameRecord& game);
  // As one upload.
  void add(const Upload& upload);
  void seal();
  // Moves its sealed uploads here.
  void take_over(UploadSpool& other);

  // The sealed uploads, oldest first.
  std::vector<Entry> entries() const;
  std::int64_t bytes() const;
  std::string read(const std::string& id) const;
  void mark_sent(const std::string& id);
  // False if there is no such upload.
  bool remove(const std::string& id);

 private:
  Path file_of(const std::string& id) const { return folder_ / (id + ".upload"); }
  void store(const std::string& packed);
  void seal_journal();

  const Path folder_;
  const Path journal_path_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  std::int64_t bytes_ = 0;
  Descriptor journal_;
  UploadLabel label_;  // The journal's.
  std::string plain_;  // Its content.
};

}  // namespace kiai::hosting
