// All that a volunteer needs, as one word: ADDRESS#TOKEN, or ADDRESS#TOKEN.PIN. An open run
// needs no token: ADDRESS, or ADDRESS#pin=PIN.
#pragma once

#include "http/client.h"

namespace kiai::hosting {

struct Invite {
  http::ServerAddress server;
  std::string token;

  // Throws UsageError, which never quotes the text.
  static Invite parse(std::string_view text);
  std::string text() const;
};

// 128 random bits, in hex.
std::string fresh_secret();

// Hosts store this hash, never the token.
std::string hash_of_token(std::string_view token);

bool is_hex(std::string_view text, std::size_t digits);

}  // namespace kiai::hosting
