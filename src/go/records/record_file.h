// A file of games as a user brings it: SGF, GIB, NGF or UGF, known by its content, in any encoding.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/decoding.h"
#include "go/records/sgf/parser.h"

namespace kiai::go {

struct Record {
  SgfTree tree;                    // With CA[UTF-8].
  std::vector<std::string> notes;  // Sentences on what is missing from it, or was added.
};

class RecordFile {
 public:
  // `encoding`, unless it is empty, stands in for the one that the file names. Throws if there is
  // no game.
  explicit RecordFile(std::string_view bytes, std::string_view encoding = {});
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;

  const DecodedText& decoded() const { return decoded_; }
  int game_count() const { return static_cast<int>(games_.size()); }

  // Throws with the line and the cause.
  Record read(int index, Variations variations = Variations::kKeep) const;

 private:
  DecodedText decoded_;
  ParsedRecord (*read_server_record_)(const RecordText&) = nullptr;  // Null for SGF.
  std::vector<RecordText> games_;                                    // They point into the text.
};

// Whether a file that starts so is a record. It is stricter than RecordFile, because a folder
// holds files of all kinds.
bool starts_like_record(std::string_view first_bytes);

}  // namespace kiai::go
