// The lines of numbers in one of Leela Zero's or SAI's files. They are all read at once, because
// only the last ones tell which of the two it is. Errors give the cause alone.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "net/formats/word_reader.h"

namespace kiai::net {

class WeightLines {
 public:
  explicit WeightLines(WordReader& words) : words_(words) {}

  // Reads to the end of the file.
  void read_all();

  int left() const { return static_cast<int>(lines_.size()); }
  // How many numbers a line has; 0 is the next one.
  std::int64_t length(int ahead);
  // The same divided by `row_length`, of which it must be a multiple.
  int rows(int ahead, std::int64_t row_length);
  // Removes the next line, which must have `count` numbers.
  std::vector<float> take(std::int64_t count);

  // The number in the file of the line that was last looked at.
  std::int64_t place() const { return place_ > 0 ? place_ : words_.line(); }

 private:
  struct Line {
    std::int64_t place;
    std::vector<float> numbers;
  };

  WordReader& words_;
  std::deque<Line> lines_;
  std::int64_t place_ = 0;
};

}  // namespace kiai::net
