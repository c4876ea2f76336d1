// Komi as records state it: in points, stones or hundredths, in figures or in words.
#pragma once

#include <optional>
#include <string>

#include "go/records/sgf/main_line.h"

namespace kiai::go {

struct SgfKomi {
  std::optional<float> points;  // Nothing if the record does not tell.
  // Why `points` is a guess, or why a value was of no use: a phrase to follow "because".
  std::string doubt;
  bool is_in_stones = false;    // As only Chinese counting has it.
  bool is_placeholder = false;  // The game had its rules' usual komi.
};

SgfKomi read_sgf_komi(const SgfMainLine& record);

// "Komi 6.5 is a guess, because the record states none."
std::string guessed_komi_note(float guess, const SgfKomi& komi);

}  // namespace kiai::go
