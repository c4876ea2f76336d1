#include <fmt/format.h>

#include "backend/opencl/opencl_backend.h"
#include "cli/command.h"
#include "engine/named_nets.h"

namespace kiai {
namespace {

class TuneCommand final : public Command {
 public:
  void declare(Options& options) override {
    declare_net(options, net_);
    backend_.declare_gpus(options);
    backend_.declare_precision(options);
  }

  void run(const Invocation& /*invocation*/) override {
    if (backend_.precision == Precision::kInt8) throw UsageError("OpenCL has only fp16 and fp32");
    const Net net = load_named_net(net_);
    const BoardSize size = net.graph.only_size().value_or(BoardSize{kMaxSide, kMaxSide});
    fmt::print("{}", tune_opencl(backend_, net.graph, size));
  }

 private:
  std::string net_ = "random:2x256";
  BackendConfig backend_;
};

}  // namespace

std::unique_ptr<Command> make_tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace kiai
