// Runs of `kiai train` for a learner in Python. The caller's thread is the trainer's, and holds the
// interpreter's lock only while it calls the learner.
#include "train/training.h"

#include <utility>

#include "base/log.h"
#include "base/os/borrowed_interrupts.h"
#include "base/os/system.h"
#include "base/text/text.h"
#include "cli/parser.h"
#include "cli/training/summary.h"
#include "cli/training/train_options.h"
#include "net/formats/native/custom_weights.h"
#include "python/function_backend.h"
#include "python/nets.h"
#include "python/rows.h"

namespace kiai::python {
namespace {

// Calls a kiai.training._Bridge, which checks what the learner returns.
class PythonModel final : public train::CustomModel {
 public:
  explicit PythonModel(py::handle bridge) : bridge_(bridge) {}

  train::CustomTraits traits() const override {
    const py::gil_scoped_acquire lock;
    const auto [name, codec, rate, is_on_gpu] =
        bridge_.attr("traits")().cast<std::tuple<std::string, std::string, float, bool>>();
    return {name, codec, rate, is_on_gpu};
  }

  void step(data::RowArrays batch, const data::RowLayout& layout, const Step& step) override {
    const py::gil_scoped_acquire lock;
    bridge_.attr("step")(describe_rows(std::move(batch), layout), describe_losses(layout),
                         py::make_tuple(step.number, step.learning_rate, step.average_decay));
  }

  data::NamedLosses take_figures() override {
    const py::gil_scoped_acquire lock;
    return bridge_.attr("take_figures")().cast<data::NamedLosses>();
  }

  data::NamedLosses held_out(data::RowArrays rows, const data::RowLayout& layout) override {
    const py::gil_scoped_acquire lock;
    return bridge_.attr("held_out")(describe_rows(std::move(rows), layout), describe_losses(layout))
        .cast<data::NamedLosses>();
  }

  Export export_net(go::BoardSize size) override {
    const py::gil_scoped_acquire lock;
    const py::object exported = bridge_.attr("export")(py::make_tuple(size.width, size.height));
    if (py::isinstance<py::bytes>(exported)) return exported.cast<std::string>();
    return *exported.cast<AnyNet>().ops;
  }

  backend::Model load(const std::string& weights, const backend::Backend& like) override {
    const AnyNet net = net_of(weights);
    return {&function_backend(like.info().is_gpu), net.function, net.codec};
  }

  std::string state() override {
    const py::gil_scoped_acquire lock;
    return bridge_.attr("state")().cast<std::string>();
  }

  void restore(const std::string& state) override {
    const py::gil_scoped_acquire lock;
    bridge_.attr("restore")(py::bytes(state));
  }

  AnyNet net_of(const std::string& weights) const {
    const py::gil_scoped_acquire lock;
    return bridge_.attr("load")(py::bytes(weights)).cast<AnyNet>();
  }

 private:
  py::handle bridge_;
};

// The net, and then the other fields of kiai.Run.
using RunFields = std::tuple<AnyNet, std::int64_t, std::int64_t, std::int64_t, double, double>;

// `words` are arguments of `kiai train`, and `settings` more of its options. If the words ask for
// help, it returns that.
std::variant<std::string, RunFields> train_learner(py::handle bridge,
                                                   std::vector<std::string> words,
                                                   const Settings& settings) {
  const py::gil_scoped_release unlocked;
  words.insert(words.begin(), "train");
  const cli::ParsedLine line = cli::parse_command_line(std::move(words));
  if (!line.declared) return line.answer;
  if (line.given.contains("join")) throw UsageError("a learner cannot join another machine's run");
  cli::TrainOptions chosen;
  Options options;
  chosen.declare(options);
  options.set(settings);
  line.given.apply_to(options);
  const train::RecipeRequest request = chosen.recipe.request();

  PythonModel model(bridge);
  const BorrowedInterrupts interrupts;
  const std::unique_ptr<web_api::WebApp> dashboard = chosen.serve_dashboard("kiai");
  train::TrainingReport report;
  try {
    report = train::train(chosen.directory, request, model);
  } catch (...) {
    end_progress();
    throw;
  }
  log_line(std::string(trim(cli::summary_of(report, chosen.directory))));

  const std::string file = read_file(report.latest_net, net::kMaxNetBytes);
  const std::optional<net::CustomWeights> weights = net::CustomWeights::decode(file);
  const train::RunState& run = report.after;
  return RunFields{weights ? model.net_of(weights->bytes) : net_of_ops(net::decode_net(file)),
                   report.totals.games,
                   run.steps,
                   run.evaluations,
                   run.seconds,
                   run.rating.elo};
}

}  // namespace

void bind_training(py::module_& module) {
  module.def("train", train_learner);
  module.def("interrupt_runs", BorrowedInterrupts::interrupt);
  module.def("usable_cores", usable_cores);
}

}  // namespace kiai::python
