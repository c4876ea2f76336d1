// One pass over stored games, as batches of arrays. It holds a shuffle buffer and a chunk for each
// thread, however many games there are. One thread calls it, and others decode the coming chunks.
#pragma once

#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <vector>

#include "base/io/files.h"
#include "base/random.h"
#include "data/replay/row_arrays.h"

namespace kiai::data {

struct RowReaderConfig {
  int batch = 256;
  // A batch is drawn from among this many rows, and the chunks come in random order. With 0,
  // everything keeps its order.
  int shuffle_rows = 100'000;
  bool turns_rows = true;             // Each by a random symmetry.
  std::optional<go::BoardSize> size;  // Games on other boards are left out.
  int threads = 1;                    // The batches do not depend on it.
  std::uint64_t seed = 0;
};

// As in training, it leaves out the games under rules that the layout's codec cannot be told, and
// those on boards that it cannot play on.
class RowReader {
 public:
  RowReader(std::vector<Path> chunk_files, RowLayout layout, const RowReaderConfig& config);

  // Each batch has one board, and only a board's last batch may be short. Empty after the last.
  // It calls `between_chunks`, which may throw to end a long wait. Throws, with its name, at a
  // damaged file.
  std::optional<RowArrays> next(const std::function<void()>& between_chunks = [] {});

  std::int64_t buffered_rows() const;

 private:
  // One board's rows. Those before `first` have been dealt.
  struct Pool {
    Rows rows;
    std::int64_t first = 0;

    std::int64_t left() const { return rows.count() - first; }
  };

  void read_ahead();
  void add(Rows rows);
  Pool* draw_pool(int least_rows);
  RowArrays deal(Pool& pool);

  std::vector<Path> files_;
  std::size_t next_file_ = 0;
  RowLayout layout_;
  RowReaderConfig config_;
  Random random_;
  std::vector<Pool> pools_;
  std::deque<std::future<std::vector<Rows>>> coming_;
};

}  // namespace kiai::data
