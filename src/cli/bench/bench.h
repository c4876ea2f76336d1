// What the `kiai bench` commands share: their options, and a report that prints as text or JSON.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "backend/factory.h"
#include "backend/model.h"
#include "base/os/system.h"
#include "cli/command.h"
#include "net/model/named_nets.h"

namespace kiai::cli {

class BenchCommand : public Command {
 public:
  void declare(Options& options) override;
  void run(const Invocation& invocation) final;

 protected:
  using Figure = std::variant<std::int64_t, double, std::string>;

  explicit BenchCommand(double default_seconds, std::string default_net = net::kBuiltInNet)
      : net_(std::move(default_net)), seconds_(default_seconds) {}

  virtual void measure(const Invocation& invocation) = 0;
  // False if the back end only makes samples, so that the options that tune it would do nothing.
  virtual bool times_backend() const { return true; }

  void declare_games(Options& options);

  // Also reports the back end and its device.
  std::unique_ptr<backend::Backend> open_backend(int cpu_threads);
  // Also reports the net, and throws if it is for another board.
  net::Net open_net();
  // From `--games`, or games of the built-in net on the CPU, so every back end gets the same ones.
  std::vector<go::Position> sample(int count) const;
  // From the host's memory to the host's memory.
  double evaluations_a_second(const backend::Model& model, std::span<const go::Position> positions,
                              int batch_size, int in_flight) const;
  // The same with the device's queue kept full.
  double device_evaluations_a_second(const backend::Model& model,
                                     std::span<const go::Position> positions, int batch_size) const;
  void report(std::string name, Figure figure);
  // Makes the command fail once its figures are printed.
  void fail(std::string reason) { failure_ = std::move(reason); }

  go::BoardSize size() const { return size_; }
  double seconds() const { return seconds_; }
  const backend::BackendConfig& backend_config() const { return backend_; }
  int threads() const { return threads_ > 0 ? threads_ : usable_cores(); }
  // 0 if the user left it open.
  int threads_asked_for() const { return threads_; }

 private:
  std::unique_ptr<backend::Batch> warm_batch(const backend::Model& model,
                                             std::span<const go::Position> positions,
                                             int batch_size, int in_flight) const;
  void print() const;

  std::string net_;
  std::string games_;
  backend::BackendConfig backend_;
  go::BoardSize size_;
  double seconds_;
  int threads_ = 0;
  bool json_ = false;
  std::vector<std::pair<std::string, Figure>> figures_;
  std::string failure_;
};

}  // namespace kiai::cli
