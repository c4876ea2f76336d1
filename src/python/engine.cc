// A net on a device, which evaluates and searches many positions at once. Python's threads may
// share it.
#include <atomic>
#include <mutex>

#include "api/embedded_engine.h"
#include "backend/wrappers/cache.h"
#include "base/numeric.h"
#include "base/os/system.h"
#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "python/bindings.h"
#include "python/nets.h"

namespace kiai::python {
namespace {

// What the net says of some positions on one board. Threads may fill different places at once.
struct Evaluations {
  Evaluations(const backend::Model& model, go::BoardSize board, std::int64_t positions)
      : size(board),
        count(positions),
        row_floats(model.net->io().output_floats(board)),
        policy(positions * (board.area() + 1)),
        win_rate(positions),
        lead(positions),
        ownership(positions * board.area()),
        outputs(positions * row_floats) {}

  void set(std::int64_t index, const net::Codec& codec, const go::Position& position,
           std::span<const float> row) {
    const net::Framing framing = net::Framing::of(position, 0);
    go::MoveBuffer buffer;
    const std::span<const go::Move> legal = position.legal_moves(buffer);
    std::vector<float> shares(legal.size());
    codec.policy_logits(row, framing, /*optimism=*/0, legal, shares);
    softmax(shares);
    for (std::size_t i = 0; i < legal.size(); ++i) {
      policy[index * (size.area() + 1) + index_of(legal[i], size)] = shares[i];
    }
    const net::Prediction prediction = codec.prediction(row, framing);
    win_rate[index] = (1 + prediction.value()) / 2;
    lead[index] = prediction.lead;
    codec.ownership(row, framing, std::span(ownership).subspan(index * size.area(), size.area()));
    std::ranges::copy(row, outputs.begin() + index * row_floats);
  }

  // The fields of kiai.Evaluation.
  py::tuple take() {
    return py::make_tuple(array_of(std::move(policy), {count, size.area() + 1}),
                          array_of(std::move(win_rate), {count}),
                          array_of(std::move(lead), {count}),
                          array_of(std::move(ownership), {count, size.height, size.width}),
                          array_of(std::move(outputs), {count, row_floats}));
  }

  go::BoardSize size;
  std::int64_t count;
  int row_floats;
  std::vector<float> policy;
  std::vector<float> win_rate;
  std::vector<float> lead;
  std::vector<float> ownership;
  std::vector<float> outputs;
};

// The fields of kiai.Search.
py::tuple describe_search(search::AnalysisReport report, go::BoardSize size) {
  py::list candidates;
  for (const search::MoveReport& move : report.moves) {
    py::list variation;
    for (const search::VariationStep& step : move.variation) {
      variation.append(index_of(step.move, size));
    }
    candidates.append(py::make_tuple(index_of(move.move, size), move.edge_visits, move.prior,
                                     move.stats.win_rate, move.stats.lead, variation));
  }
  report.root.ownership.resize(size.area());  // A net without ownership gives none.
  return py::make_tuple(
      index_of(report.best_move, size), report.root.visits, report.root.win_rate, report.root.lead,
      array_of(std::move(report.root.ownership), {size.height, size.width}), candidates);
}

class Engine {
 public:
  // Each of `assignments` is NAME=VALUE.
  Engine(const AnyNet& net, const std::vector<std::string>& assignments) : setup_(assignments) {
    const py::gil_scoped_release unlocked;
    device_ = open_device(setup_.backend, {&net, 1});
    if (device_) {
      device_ = backend::with_cache(std::move(device_),
                                    static_cast<std::size_t>(setup_.cache_megabytes) << 20);
    }
    model_ = net.load(device_.get());
  }

  // A thread of the pool may need the interpreter's lock to drop an exception.
  ~Engine() {
    PyThreadState* state = PyEval_SaveThread();
    pool_.reset();
    PyEval_RestoreThread(state);
  }

  std::string backend_name() const { return model_.backend->info().name; }

  py::tuple evaluate(const std::vector<const go::Game*>& games) {
    const std::vector<go::Position> positions = take_positions(games, /*corrects_komi=*/false);
    Evaluations results(model_, common_size(positions), std::ssize(positions));
    {
      const py::gil_scoped_release unlocked;
      evaluate_all(positions, results);
    }
    return results.take();
  }

  py::list search(const std::vector<const go::Game*>& games, std::optional<std::int64_t> visits,
                  std::optional<double> seconds) {
    const std::vector<go::Position> positions =
        take_positions(games, setup_.analysis.komi_correction);
    search::SearchLimits limits;
    limits.visits = visits.value_or(limits.visits);
    limits.seconds = seconds.value_or(limits.seconds);
    if (!pool_) pool_.emplace(model_, setup_.layout);
    std::vector<search::AnalysisReport> reports;
    {
      const py::gil_scoped_release unlocked;
      reports = search_all(positions, limits);
    }
    py::list results;
    for (std::size_t i = 0; i < reports.size(); ++i) {
      results.append(describe_search(std::move(reports[i]), positions[i].size()));
    }
    return results;
  }

 private:
  std::vector<go::Position> take_positions(const std::vector<const go::Game*>& games,
                                           bool corrects_komi) {
    std::vector<go::Position> positions = positions_for(*model_.codec, games);
    for (const go::Position& position : positions) {
      komi_warning_.check(model_.codec->traits(), position.rules().komi, corrects_komi);
    }
    return positions;
  }

  // A new batch costs a GPU some milliseconds, so those of the latest board are kept.
  std::unique_ptr<backend::Batch> borrow_batch(go::BoardSize size, int capacity) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(spare_batches_, [&](const auto& batch) { return batch->shape().size != size; });
    if (spare_batches_.empty()) return model_.make_batch(size, capacity);
    std::unique_ptr<backend::Batch> batch = std::move(spare_batches_.back());
    spare_batches_.pop_back();
    return batch;
  }

  void evaluate_all(std::span<const go::Position> positions, Evaluations& results) {
    const backend::BackendInfo info = model_.backend->info();
    const int usual_threads = info.search_threads.value_or(info.is_gpu ? 4 : usable_cores());
    const int threads = setup_.layout.threads > 0 ? setup_.layout.threads : usual_threads;
    const int usual_batch = info.is_gpu ? 256 : 4;
    const int capacity = setup_.layout.batch > 0 ? setup_.layout.batch : usual_batch;

    std::atomic<std::int64_t> next = 0;
    const auto work = [&](const std::function<bool()>& goes_on) {
      std::unique_ptr<backend::Batch> batch = borrow_batch(results.size, capacity);
      for (std::int64_t first; goes_on() && (first = next.fetch_add(capacity)) < results.count;) {
        const auto part =
            positions.subspan(first, std::min<std::int64_t>(capacity, results.count - first));
        batch->clear();
        go::MoveBuffer buffer;
        for (const go::Position& position : part) {
          model_.codec->encode(position, position.legal_moves(buffer), 0, {}, batch->add());
        }
        batch->submit(model_.net);
        batch->wait();
        for (int i = 0; i < batch->size(); ++i) {
          results.set(first + i, *model_.codec, part[i], batch->output(i));
        }
      }
      const std::scoped_lock lock(mutex_);
      spare_batches_.push_back(std::move(batch));
    };

    ThreadGroup others;
    for (int i = 1; i < threads && i * std::int64_t{capacity} < results.count; ++i) {
      others.start(
          [&](const std::stop_token& stop) { work([&] { return !stop.stop_requested(); }); });
    }
    Stopwatch since_check;
    work([&] {
      others.check();
      if (since_check.seconds() < kSignalPeriod.count()) return true;
      check_signals();
      since_check = {};
      return true;
    });
    others.join();
  }

  // As many run side by side as keep the device busy, and none keeps another's tree.
  std::vector<search::AnalysisReport> search_all(std::span<const go::Position> positions,
                                                 const search::SearchLimits& limits) {
    const std::size_t count = positions.size();
    const std::size_t slots = std::min<std::size_t>(count, pool_->useful_concurrency());
    Channel<std::size_t> ended(count);
    std::vector<std::unique_ptr<search::Analysis>> analyses(count);
    std::vector<search::AnalysisReport> reports(count);
    Stopwatch since_check;
    for (std::size_t started = 0, done = 0; done < count;) {
      if (started < count && started - done < slots) {
        const std::size_t i = started++;
        analyses[i] = std::make_unique<search::Analysis>(*pool_);
        analyses[i]->start(positions[i], setup_.analysis, limits, [&ended, i] { ended.push(i); });
      } else if (const std::optional<std::size_t> i = ended.pop_within(kSignalPeriod)) {
        analyses[*i]->wait();
        reports[*i] = analyses[*i]->report({.ownership = true});
        analyses[*i].reset();
        ++done;
      }
      if (since_check.seconds() < kSignalPeriod.count()) continue;
      check_signals();
      since_check = {};
    }
    return reports;
  }

  api::EmbeddedSetup setup_;
  std::unique_ptr<backend::Backend> device_;  // Null for a function.
  backend::Model model_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<backend::Batch>> spare_batches_;
  // The interpreter's lock guards the making of this, and the warning.
  std::optional<search::AnalysisPool> pool_;
  engine::KomiWarning komi_warning_;
};

}  // namespace

void bind_engine(py::module_& module) {
  py::class_<Engine>(module, "Engine")
      .def(py::init<const AnyNet&, const std::vector<std::string>&>())
      .def("backend", &Engine::backend_name)
      .def("evaluate", &Engine::evaluate)
      .def("search", &Engine::search);
}

}  // namespace kiai::python
