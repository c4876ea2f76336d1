#include <fmt/format.h>

#include <system_error>

#include "base/error.h"
#include "base/io/file_endings.h"
#include "base/io/sha256.h"
#include "base/log.h"
#include "cli/command.h"
#include "go/notation.h"
#include "net/formats/leela/writer.h"
#include "net/formats/onnx/writer.h"
#include "net/model/named_nets.h"
#include "net/store/installed_nets.h"

namespace kiai::cli {
namespace {

class NetConvertCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument(
        "IN", input_,
        "A net's file, a name from `kiai net list`, builtin, builtin:9x9 or builtin:all");
    options.add_argument("OUT", output_, "The net to write, such as net.safetensors");
    options.add_choice(
        "format", format_, {"auto", "kiai", "leela-zero", "onnx"},
        "The format of OUT; auto is onnx for NAME.onnx, leela-zero for NAME.txt, and else kiai");
    options.add({"size", Option::Kind::kText, "2 to 19, or WIDTHxHEIGHT",
                 "The board of an ONNX model; by default the net's only size, or 19",
                 [this](std::string_view text) {
                   size_ = go::parse_board_size(text);
                   return size_ && size_->is_valid();
                 },
                 [this] { return size_ ? go::format_board_size(*size_) : ""; }});
    options.add_flag("force", force_, "Replace OUT if it exists");
  }

  void run(const Invocation& /*invocation*/) override {
    choose_format();
    if (size_ && format_ != Format::kOnnx) {
      throw UsageError("only an ONNX model is tied to a size; add --format onnx, or drop --size");
    }
    input_ = net::locate_net(input_);
    require_free_output();
    net::Net net = net::load_named_net(input_);
    if (net.provenance.contains("source") && !net.provenance.contains("source_sha256") &&
        std::filesystem::is_regular_file(input_)) {
      net.provenance["source_sha256"] = to_hex(sha256(read_file(input_, net::kMaxNetBytes)));
    }
    write_file_atomically(output_, encode(net));
    log_line(fmt::format("Wrote {}", output_));
  }

 private:
  enum class Format : std::uint8_t { kAuto, kKiai, kLeelaZero, kOnnx };

  void choose_format() {
    const std::string name = to_lower(output_);
    if (format_ == Format::kAuto) {
      format_ = name.ends_with(".onnx")  ? Format::kOnnx
                : name.ends_with(".txt") ? Format::kLeelaZero
                                         : Format::kKiai;
    }
    const std::string_view ending = format_ == Format::kOnnx        ? ".onnx"
                                    : format_ == Format::kLeelaZero ? ".txt"
                                                                    : ".safetensors";
    require_fitting_ending(output_, {ending},
                           "kiai writes its own format as NAME.safetensors, Leela Zero's as "
                           "NAME.txt and ONNX as NAME.onnx");
  }

  std::string encode(const net::Net& net) const {
    if (format_ == Format::kLeelaZero) return net::encode_leela_net(net);
    if (format_ != Format::kOnnx) return net::encode_net(net);
    return net::encode_onnx_net(
        net, size_.value_or(net.graph.only_size().value_or(go::BoardSize{19, 19})));
  }

  void require_free_output() const {
    std::error_code missing;
    for (const std::string& written : {output_, output_ + std::string(kUnfinishedSuffix)}) {
      if (std::filesystem::equivalent(input_, written, missing)) {
        throw UsageError(
            fmt::format("writing {} would replace the input; name another file", output_));
      }
    }
    if (!std::filesystem::exists(output_, missing)) return;
    if (!std::filesystem::is_regular_file(output_, missing)) {
      throw UsageError(fmt::format("{} is not a plain file; name the file to write", output_));
    }
    if (!force_)
      throw UsageError(fmt::format("{} exists; name another file, or add --force", output_));
  }

  std::string input_;
  std::string output_;
  Format format_ = Format::kAuto;
  std::optional<go::BoardSize> size_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> make_net_convert_command() {
  return std::make_unique<NetConvertCommand>();
}

}  // namespace kiai::cli
