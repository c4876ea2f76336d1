// The words after a GTP command's name. A word of the wrong kind throws a syntax error.
#pragma once

#include <span>
#include <string_view>

#include "go/types.h"

namespace kiai {

class GtpArguments {
 public:
  // `words` point into one line, in order.
  explicit GtpArguments(std::span<const std::string_view> words) : words_(words) {}

  int size() const { return static_cast<int>(words_.size()); }
  std::string_view word(int index) const { return words_[index]; }
  // The first `count` words, with the spaces between them.
  std::string_view text(int count) const;

  int count(int index) const;  // A whole number from 0.
  double number(int index) const;
  Color color(int index) const;
  Move move(int index, BoardSize size) const;

  [[noreturn]] void reject(int index, std::string_view expected) const;

 private:
  std::span<const std::string_view> words_;
};

}  // namespace kiai
