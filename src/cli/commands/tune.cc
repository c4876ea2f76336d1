#include <fmt/format.h>

#include "backend/opencl/opencl_backend.h"
#include "cli/command.h"
#include "net/model/named_nets.h"

namespace kiai::cli {
namespace {

class TuneCommand final : public Command {
 public:
  void declare(Options& options) override {
    net::declare_net(options, net_);
    backend_.declare_gpus(options);
    backend_.declare_precision(options);
  }

  void run(const Invocation& /*invocation*/) override {
    if (backend_.precision == backend::Precision::kInt8)
      throw UsageError("OpenCL has only fp16 and fp32");
    const net::Net net = net::load_named_net(net_);
    const go::BoardSize size =
        net.graph.only_size().value_or(go::BoardSize{go::kMaxSide, go::kMaxSide});
    fmt::print("{}", backend::tune_opencl(backend_, net.graph, size));
  }

 private:
  std::string net_ = "random:2x256";
  backend::BackendConfig backend_;
};

}  // namespace

std::unique_ptr<Command> make_tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace kiai::cli
