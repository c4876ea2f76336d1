#include "data/compression.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/random.h"

namespace kiai::test {
namespace {

using data::compress;
using data::decompress;

std::string compressible_text() {
  Random random(1);
  std::string text;
  while (text.size() < 1000) text += std::to_string(random.below(50)) + " stones ";
  return text;
}

TEST(Compression, RoundTripsUpToTheLimit) {
  const std::string text = compressible_text();
  EXPECT_LT(compress(text).size(), text.size() / 2);
  EXPECT_EQ(decompress(compress(text), text.size()), text);
  EXPECT_THROW(decompress(compress(text), text.size() - 1), Error);
  EXPECT_EQ(decompress(compress(""), 0), "");
}

TEST(Compression, DetectsEveryTruncation) {
  const std::string frame = compress(compressible_text());
  for (std::size_t size = 0; size < frame.size(); ++size) {
    EXPECT_THROW(decompress(frame.substr(0, size), 1 << 20), Error) << size;
  }
}

TEST(Compression, AFlippedBitNeverGivesOtherContent) {
  const std::string text = compressible_text();
  const std::string frame = compress(text);
  std::size_t refused = 0;
  for (std::size_t bit = 0; bit < 8 * frame.size(); ++bit) {
    std::string damaged = frame;
    damaged[bit / 8] ^= static_cast<char>(1 << (bit % 8));
    try {
      EXPECT_EQ(decompress(damaged, 1 << 20), text) << bit;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 7 * frame.size());
}

}  // namespace
}  // namespace kiai::test
