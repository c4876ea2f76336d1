// What a record in the library remembers of the file that it came from: what was amiss with that
// file, and how its text was decoded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "go/records/game_file.h"

namespace kiai::library {

// The first digits of its SHA-256.
std::string content_hash(std::string_view bytes);

// When a record came into the library, and its content_hash then.
struct Arrival {
  std::string hash;
  std::int64_t seconds = 0;  // Since 1970.
};

Arrival read_arrival(const go::SgfNode& root);
void write_arrival(const Arrival& arrival, go::SgfNode& root);

// A file that the record cannot stand in for, because its text was not UTF-8 or was damaged. The
// library keeps it.
struct Original {
  std::string hash;
  int index = 0;  // Of the game in it.
  std::string encoding;
  bool is_doubtful = false;
};

std::optional<Original> read_original(const go::SgfNode& root);
void write_original(const Original& original, go::SgfNode& root);

// Reads one game of a file with that content_hash. The result's tree remembers its notes, and any
// Original. Throws as go::read_game does.
go::GameFile adopt_game(const go::RecordFile& file, int index, const std::string& file_hash);

// Sentences on all that is missing from the record or was guessed, at any time.
std::vector<std::string> notes_of(const go::GameFile& file);

// Where `tree` still has a text of `was`, it gets that of `now`, which is the same file in another
// decoding. False if the two differ in more than their texts.
bool replace_texts(const go::SgfTree& was, const go::SgfTree& now, go::SgfTree& tree);

}  // namespace kiai::library
