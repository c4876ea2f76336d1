#include "data/run/chunk_journal.h"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "base/log.h"
#include "data/journal.h"

namespace kiai::data {
namespace {

Error cannot_write_journal(const Path& file) {
  const char* fix = errno == EEXIST ? "" : "; free some disk space and run the command again";
  return Error(fmt::format("cannot write {}: {}{}", file.string(), last_system_error(), fix));
}

}  // namespace

ChunkJournal::ChunkJournal(const OpenFolder& folder, Path name)
    : folder_(folder), name_(std::move(name)) {
  create();
}

ChunkJournal::~ChunkJournal() {
  try {
    if (file_ && bytes_ == 0) remove();
  } catch (const std::exception& error) {
    log_line(error.what());
  }
}

void ChunkJournal::add_last_game(const Chunk& chunk) {
  // Later games may need any layout.
  std::string piece = bytes_ == 0 ? chunk_heading(chunk, GameRecord::kVersion) : "";
  append_record(piece, chunk.games.back(), GameRecord::kVersion);
  if (!append_to_journal(file_, piece)) throw cannot_write_journal(folder_.path() / name_);
  bytes_ += piece.size();
}

// A new file, so that a program which is copying the old one does not mix the two. It comes at
// once, since such a program fails if a name that it has listed is gone.
void ChunkJournal::clear() {
  remove();
  bytes_ = 0;
  create();
}

void ChunkJournal::create() {
  file_ = folder_.open(name_, Access::kCreate);
  if (file_) return;
  const int cause = errno;
  folder_.require_unmoved();
  errno = cause;
  throw cannot_write_journal(folder_.path() / name_);
}

void ChunkJournal::remove() {
  file_ = Descriptor();  // Windows may keep the name of an open file.
  folder_.remove(name_);
}

JournaledChunk read_chunk_journal(const Path& file) {
  const JournalContent content = read_journal(file, kMaxChunkBytes);
  if (content.pieces.empty()) return {.is_damaged = content.is_damaged};
  try {
    return {decode_plain_chunk(content.pieces), content.is_damaged};
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}. To go on without its games, move it away",
                            file.string(), error.what()));
  }
}

}  // namespace kiai::data
