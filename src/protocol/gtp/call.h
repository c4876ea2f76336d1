// One GTP command being run: what it acts on, and the words after its name. Asking for a word that
// is missing or of the wrong kind throws a syntax error.
#pragma once

#include <span>
#include <string_view>

#include "engine/session/session.h"
#include "protocol/gtp/connection.h"

namespace kiai::protocol {

struct GtpCall {
  engine::Session& session;
  GtpConnection& connection;
  std::span<const std::string_view> words;  // They point into one line, in order.

  int size() const { return static_cast<int>(words.size()); }
  // Empty past the end.
  std::string_view word(int index) const { return index < size() ? words[index] : ""; }
  // Words `begin` to `end`, or all, with the spaces between them.
  std::string_view text(int begin, int end) const;
  std::string_view text() const { return text(0, size()); }

  int count(int index) const;  // A whole number from 0.
  double number(int index) const;
  bool flag(int index) const;
  go::Color color(int index) const;
  go::Move move(int index) const;

  [[noreturn]] void reject(int index, std::string_view expected) const;
};

}  // namespace kiai::protocol
