// Turns a user's file into UTF-8, once, before anything parses it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiai {

struct DecodedText {
  enum class Evidence : std::uint8_t {
    kCertain,  // A byte-order mark, valid UTF-8 or a label.
    kGuess,
    kNone,  // Only the ASCII in the text is right.
  };

  std::string text;  // Without a byte-order mark, and with U+FFFD for bytes that made no sense.
  std::string encoding;
  Evidence evidence = Evidence::kCertain;
  bool has_bad_bytes = false;
};

// Whether this system can decode text that is so labelled.
bool is_known_encoding(std::string_view label);

// By a byte-order mark; else as UTF-8 if it is valid; else by `label`, if that is known; else by
// uchardet's guess. As in browsers, a label stands for its superset: GB2312 for GB18030.
DecodedText decode_text(std::string_view bytes, std::string_view label = {});

}  // namespace kiai
