#include "python/rows.h"

#include <mutex>

#include "base/options/options.h"
#include "base/os/system.h"
#include "data/games/chunk_folder.h"
#include "data/import/sgf_games.h"
#include "data/replay/row_reader.h"
#include "go/rules/rules.h"

namespace kiai::python {
namespace {

class BatchReader {
 public:
  BatchReader(const std::vector<std::string>& files, const std::string& codec,
              const Settings& settings, std::uint64_t seed) {
    // One thread shuffles and unpacks, and cannot keep up with more than a few that decode.
    data::RowReaderConfig config{.threads = std::min(usable_cores(), 8), .seed = seed};
    go::BoardSize size;
    data::TargetParams params;
    Options options;
    options.add("batch-size", config.batch, {1, 1 << 20}, "Rows in a batch");
    options.add("shuffle", config.shuffle_rows, {0, 1 << 30}, "Rows to draw from");
    options.add_flag("augment", config.turns_rows, "Turn each row at random");
    options.add("threads", config.threads, {1, 1024}, "Threads that decode games");
    go::declare_board_size(options, size);
    params.declare(options);
    options.set(settings);
    if (settings.contains("size")) config.size = size;
    const std::shared_ptr<const net::Codec> inputs = net::make_codec(codec);
    layout_.emplace(inputs, params, data::targets_for_any(*inputs));
    reader_.emplace(std::vector<Path>(files.begin(), files.end()), *layout_, config);
  }

  py::dict losses() const { return describe_losses(*layout_); }

  py::object next() {
    std::optional<data::RowArrays> rows;
    {
      const py::gil_scoped_release unlocked;
      const std::scoped_lock lock(mutex_);
      rows = reader_->next(check_signals);
    }
    return rows ? py::object(describe_rows(std::move(*rows), *layout_)) : py::none();
  }

 private:
  std::optional<data::RowLayout> layout_;
  std::mutex mutex_;
  std::optional<data::RowReader> reader_;
};

py::list chunk_files_in(const std::string& path) {
  py::list files;
  for (const Path& file : data::list_chunk_files(path)) files.append(py::bytes(file.string()));
  return files;
}

std::vector<std::string> chunk_as_sgf(const std::string& path) {
  const py::gil_scoped_release unlocked;
  const data::Chunk chunk = data::decode_chunk(read_file(path, data::kMaxChunkBytes));
  std::vector<std::string> games;
  for (const data::GameRecord& game : chunk.games) {
    if (data::is_played(game)) games.push_back(data::write_sgf_game(game));
  }
  return games;
}

}  // namespace

py::tuple describe_rows(data::RowArrays rows, const data::RowLayout& layout) {
  py::dict targets;
  py::dict known;
  for (data::TargetArray& array : rows.targets) {
    std::vector<py::ssize_t> shape{rows.count};
    shape.insert(shape.end(), array.shape.begin(), array.shape.end());
    const py::str name(array.target.name);
    targets[name] = array_of(std::move(array.values), shape);
    known[name] = array_of(std::move(array.known), {rows.count});
  }
  return py::make_tuple(array_of(std::move(rows.planes),
                                 {rows.count, layout.planes, rows.size.height, rows.size.width}),
                        array_of(std::move(rows.globals), {rows.count, layout.globals}), targets,
                        known);
}

py::dict describe_losses(const data::RowLayout& layout) {
  using namespace data::loss;
  py::dict losses;
  for (const data::PlacedTarget& target : layout.targets) {
    const auto add = [&](const char* kind, float scale = 1, float delta = 1,
                         std::string_view subject = {}) {
      losses[py::str(target.name)] = py::make_tuple(kind, target.weight, scale, delta, subject);
    };
    if (const auto* huber = std::get_if<Huber>(&target.loss)) {
      add("huber", huber->scale, huber->delta);
    } else if (const auto* error = std::get_if<ErrorOf>(&target.loss)) {
      add("error", error->scale, ErrorOf::kDelta, error->target);
    } else if (std::holds_alternative<PointCrossEntropy>(target.loss)) {
      add("binary-cross-entropy");
    } else {
      add(std::holds_alternative<SquaredTanh>(target.loss) ? "squared-tanh" : "cross-entropy");
    }
  }
  return losses;
}

void bind_rows(py::module_& module) {
  py::class_<BatchReader>(module, "BatchReader")
      .def(py::init<const std::vector<std::string>&, const std::string&, const Settings&,
                    std::uint64_t>())
      .def("losses", &BatchReader::losses)
      .def("next", &BatchReader::next);
  module.def("chunk_files", chunk_files_in);
  module.def("chunk_as_sgf", chunk_as_sgf);
}

}  // namespace kiai::python
