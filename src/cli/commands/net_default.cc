#include <fmt/format.h>

#include "base/text/utf8.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "net/store/default_net.h"

namespace kiai::cli {
namespace {

class NetDefaultCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("[NAME]", name_,
                         "A file, a name from `kiai net list`, or builtin. Without one, the "
                         "default is printed");
  }

  void run(const Invocation& /*invocation*/) override {
    if (name_.empty()) return fmt::print("{}\n", printable(net::default_net()));
    choose_default_net(name_);
  }

 private:
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> make_net_default_command() {
  return std::make_unique<NetDefaultCommand>();
}

}  // namespace kiai::cli
