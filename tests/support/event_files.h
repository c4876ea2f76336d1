// Reads TensorBoard's event files, with a checksum of its own.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <protozero/pbf_reader.hpp>
#include <set>

#include "base/io/bytes.h"
#include "base/io/files.h"

namespace kiai::test {

// By tag, each step and value in the order of the files.
using Scalars = std::map<std::string, std::vector<std::pair<std::int64_t, float>>>;

inline std::uint32_t masked_crc32c(std::string_view bytes) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x82F63B78);
  }
  return std::rotr(~crc, 15) + 0xA282EAD8;
}

inline void add_scalars_of(protozero::pbf_reader event, Scalars& scalars) {
  if (!event.next(2)) return;
  const std::int64_t step = event.get_int64();
  if (!event.next(5)) return;
  for (protozero::pbf_reader summary = event.get_message(); summary.next(1);) {
    protozero::pbf_reader value = summary.get_message();
    ASSERT_TRUE(value.next(1));
    const std::string tag = value.get_string();
    ASSERT_TRUE(value.next(2));
    scalars[tag].emplace_back(step, value.get_float());
  }
}

// Expects each tag's steps to rise.
inline Scalars scalars_of(const Path& run) {
  Scalars scalars;
  for (const Path& file :
       std::set<Path>(std::filesystem::directory_iterator(run / "tensorboard"), {})) {
    const std::string bytes = read_file(file, 1 << 24);
    for (ByteReader reader(bytes); !reader.rest().empty();) {
      const auto checked = [&](std::size_t count) {
        const std::string_view part = reader.take(count);
        EXPECT_EQ(reader.read<std::uint32_t>(), masked_crc32c(part));
        return part;
      };
      const std::string_view event = checked(ByteReader(checked(8)).read<std::uint64_t>());
      add_scalars_of({event.data(), event.size()}, scalars);
    }
  }
  for (const auto& [tag, series] : scalars) {
    for (std::size_t i = 1; i < series.size(); ++i)
      EXPECT_LT(series[i - 1].first, series[i].first) << tag;
  }
  return scalars;
}

}  // namespace kiai::test
