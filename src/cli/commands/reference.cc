#include <fmt/format.h>

#include <array>

#include "cli/command.h"
#include "cli/manual.h"

namespace kiai::cli {
namespace {

class ReferenceCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_choice("format", writer_, {"markdown", "man", "bash", "zsh", "fish"},
                       "A page to read, or a shell's completions");
  }

  void run(const Invocation& /*invocation*/) override {
    constexpr std::array kWriters{reference_page, man_page, bash_completion, zsh_completion,
                                  fish_completion};
    fmt::print("{}", kWriters[writer_]());
  }

 private:
  int writer_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_reference_command() { return std::make_unique<ReferenceCommand>(); }

}  // namespace kiai::cli
