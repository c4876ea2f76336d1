#include "base/io/file_endings.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/text/text.h"

namespace kiai {
namespace {

constexpr std::string_view kKnownEndings =
    // Nets and arrays.
    ".safetensors .onnx .ort .pt .pth .pt2 .ckpt .pkl .pickle .bin .pb .pbtxt .h5 .hdf5 .keras "
    ".tflite .gguf .ggml .npy .npz .mat .mlmodel .mlpackage .engine .plan .trt .msgpack "
    ".caffemodel "
    // Archives.
    ".gz .tgz .bz2 .xz .zst .lz4 .zip .7z .rar .tar "
    // Text and tables.
    ".txt .json .jsonl .toml .yaml .yml .xml .html .htm .md .csv .tsv .xls .xlsx .ods .parquet "
    ".sqlite .db .pdf .doc .docx "
    // Game records.
    ".sgf .gib .ngf .ugf .ugi .pgn "
    // Pictures and programs.
    ".png .jpg .jpeg .gif .svg .py .js .exe .dll .so";

}  // namespace

void require_fitting_ending(std::string_view name, std::initializer_list<std::string_view> fitting,
                            std::string_view advice) {
  const std::string ending = to_lower(name.substr(std::min(name.rfind('.'), name.size())));
  if (std::ranges::count(split_words(kKnownEndings), ending) == 0 ||
      std::ranges::count(fitting, ending) > 0) {
    return;
  }
  throw UsageError(fmt::format("{} would not be a {} file; {}", name, ending, advice));
}

}  // namespace kiai
